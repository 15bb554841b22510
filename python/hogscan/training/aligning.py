"""Moving labels to where a first model sees their objects. Lined up, they give a sharper one."""

import numpy as np

from hogscan import _core
from hogscan.boxes import Floats, centres, sides
from hogscan.detections import boxes_of
from hogscan.detector import Detector
from hogscan.io.images import Pixels, as_pixels

_MOST_SHIFT_IN_CELLS = 0.56
_MOST_ZOOM = 1.09


def aligned(detector: Detector, pixels: Pixels, box: Floats) -> Floats:
    """`box`, moved and scaled a little, to the best window nearby of a one-template detector."""
    [template], cell = detector.templates, detector.descriptor.step[0]
    scale = sides(box)[1] / template.size
    zooms = _MOST_ZOOM ** np.linspace(-1, 1, 5)
    reach = (np.array(template.window) * _MOST_ZOOM / 2 + 2 * cell) * scale
    options = _core.Options(
        threshold=-10,
        min_size=sides(box)[1] * zooms[0],
        max_size=sides(box)[1] * zooms[-1],
        scale_step=zooms[1] / zooms[0],
        region=(*(centres(box) - reach), *(centres(box) + reach)),
        stride=max(cell // 4, 1),
        padding=0,
        threads=1,
    )
    found = boxes_of(detector.core.candidates(as_pixels(pixels), options))
    is_near = (abs(centres(found) - centres(box)) <= _MOST_SHIFT_IN_CELLS * cell * scale).all(
        axis=1
    )
    if not is_near.any():
        return box
    best = found[is_near.argmax()]
    half = sides(box) * sides(best)[1] / sides(box)[1] / 2
    return np.concatenate([centres(best) - half, centres(best) + half])
