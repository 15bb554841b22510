"""Negative windows from one scene. These functions run in workers, so their arguments pickle."""

import math

import numpy as np
from numpy.typing import NDArray

from hogscan import _core
from hogscan.boxes import Floats, areas, iou, shared_areas
from hogscan.detections import boxes_of
from hogscan.detector import Detector
from hogscan.io.images import Pixels, as_bytes, as_pixels
from hogscan.labels.scene import Scene
from hogscan.training.lighting import SHARE_RELIT, relit, sees_light
from hogscan.training.svm import Features

Windows = NDArray[np.void]
Mined = tuple[Windows, Features]

_MARGIN = -1.0
_MOST_OVERLAP_WITH_OBJECTS = 0.3
# Windows that overlap more than this teach the same thing.
_DUPLICATE_IOU = 0.6
_CANDIDATES_PER_KEPT = 200
_LIKELY_SHARE = 0.03


def _is_background(boxes: Floats, scene: Scene) -> NDArray[np.bool_]:
    # Label by label: all pairs at once would take gigabytes in a crowded picture.
    clear = np.ones(len(boxes), bool)
    for box in scene.boxes:
        clear &= iou(boxes, box[None]) < _MOST_OVERLAP_WITH_OBJECTS
    for region in scene.ignored:
        smaller = np.minimum(areas(boxes), 2 * areas(region[None]))
        clear &= shared_areas(boxes, region[None]) <= _MOST_OVERLAP_WITH_OBJECTS * smaller
    return clear


def _pixels_of(detector: Detector, scene: Scene, random: np.random.Generator) -> Pixels:
    if sees_light(detector.descriptor) and random.random() < SHARE_RELIT:
        return as_pixels(relit(as_bytes(scene.image), random))
    return as_pixels(scene.image)


def random_negatives(detector: Detector, count: int, job: tuple[Scene, int]) -> Mined:
    """Up to `count` windows per template, spread over scales and places. A job has a seed."""
    scene, seed = job
    random = np.random.default_rng(seed)
    pixels = _pixels_of(detector, scene, random)
    # Padding would give a picture that is hardly larger than a window mostly invented pixels.
    grids = detector.core.layout((pixels.shape[1], pixels.shape[0]), _core.Options(padding=0))
    stride = detector.settings.stride or 1
    chosen = [np.empty(0, _core.WINDOW)]
    for index in np.unique(grids["first"]["template_index"]):
        own = grids[grids["first"]["template_index"] == index]
        # The first levels hold most of a scan's windows.
        picked = own[(len(own) * random.random(count) ** 2).astype(int)]
        windows = picked["first"].copy()
        windows["x"] += random.integers((picked["count"]["width"] - 1) * stride + 1)
        windows["y"] += random.integers((picked["count"]["height"] - 1) * stride + 1)
        is_clear = _is_background(boxes_of(detector.core.boxes_of(windows)), scene)
        chosen.append(np.unique(windows[is_clear]))
    windows = np.concatenate(chosen).astype(_core.WINDOW)
    return windows, detector.core.features(pixels, windows, _core.Options(threads=1))


def _distinct(boxes: Floats, count: int) -> list[int]:
    kept: list[int] = []
    remaining = np.arange(len(boxes))
    while len(remaining) and len(kept) < count:
        kept.append(remaining[0])
        remaining = remaining[iou(boxes[remaining[0]], boxes[remaining]) < _DUPLICATE_IOU]
    return kept


def hard_negatives(detector: Detector, count: int, job: tuple[Scene, int]) -> Mined:
    """Up to `count` of the strongest background windows inside each template's margin."""
    scene, seed = job
    pixels = _pixels_of(detector, scene, np.random.default_rng(seed))
    templates = len(detector.templates)
    strongest = _CANDIDATES_PER_KEPT * (count + len(scene.boxes)) * templates
    options = _core.Options(threshold=_MARGIN, threads=1, strongest=min(strongest, 100_000))
    found = detector.core.candidates(pixels, options)
    found = found[_is_background(boxes_of(found), scene)]
    chosen = []
    for index in range(templates):
        own = np.flatnonzero(found["window"]["template_index"] == index)[: 50 * count]
        chosen += own[_distinct(boxes_of(found)[own], count)].tolist()
    windows = found["window"][chosen]
    return windows, detector.core.features(pixels, windows, options)


def likely_proposals(detector: Detector, count: int, job: tuple[Scene, int]) -> Mined:
    """Up to `count` per template, drawn evenly from the best 3% or so of the background windows.

    A verifier takes care of the very best, and templates that fought those would miss objects.
    """
    scene, seed = job
    random = np.random.default_rng(seed)
    pixels = _pixels_of(detector, scene, random)
    counts = detector.core.layout((pixels.shape[1], pixels.shape[0]), _core.Options())["count"]
    strongest = math.ceil(_LIKELY_SHARE * (counts["width"].astype(float) @ counts["height"]))
    options = _core.Options(threshold=_MARGIN, threads=1, strongest=min(strongest, 100_000))
    found = detector.core.candidates(pixels, options)
    found = found[random.permutation(len(found))[: 2 * count * len(detector.templates)]]
    windows = found["window"][_is_background(boxes_of(found), scene)][
        : count * len(detector.templates)
    ]
    return windows, detector.core.features(pixels, windows, options)
