"""Scanning a large JPEG from a reduced decoding, where the scan would shrink it anyway."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hogscan._core import Error
from hogscan.boxes import Size
from hogscan.detections import Detections
from hogscan.detector import Detector
from hogscan.io.images import Pixels
from hogscan.io.picture_files import read_reduced
from hogscan.options import options_to_core

# A picture up to full HD gains little, and so gives the very boxes that `detect` gives.
_LARGEST_WHOLE = 1920 * 1200


def _allowed_reduction(detector: Detector, options: dict[str, Any], size: Size) -> int:
    """The largest that leaves the first level, and the patch of the smallest object, all detail."""
    if size[0] * size[1] <= _LARGEST_WHOLE or options.get("exact") or options.get("region"):
        return 1
    try:
        grids = detector.core.layout(size, options_to_core(options))
    except Error:  # The scan will report it. Here it would pass for a fault of the file.
        return 1
    scale = float(grids["first"]["scale"].min(initial=8))
    model = detector.core.model
    smallest = scale * min(template.size for template in model.templates)
    for network in model.verifier.networks if model.verifier else ():
        patch = network.patch
        scale = min(scale, smallest * (1 + 2 * patch.context) / patch.size[1])
    return max(int(scale), 1)


def scan_file(
    detector: Detector, path: Path, options: Mapping[str, Any]
) -> tuple[Detections, Pixels | None]:
    """Also the picture's pixels, if they were decoded whole."""
    allowed = partial(_allowed_reduction, detector, dict(options))
    pixels, reduction, header = read_reduced(path, allowed)
    found = detector.detect(pixels, **options, reduction=reduction)
    if header is None:
        return found, pixels
    # The last stored pixel may pass the picture's border, on whichever side it lies once upright.
    size = np.array(header.upright_size)
    shift = -size % reduction * header.reversed_axes
    boxes = (found.boxes - np.tile(shift, 2)).clip(0, np.tile(size, 2)).astype(np.float32)
    return replace(found, boxes=boxes), None
