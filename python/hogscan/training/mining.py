"""Negative windows from one scene. These functions run in workers, so their arguments pickle."""

import numpy as np
from numpy.typing import NDArray

from hogscan import _core
from hogscan.boxes import Floats, areas, iou, shared_areas
from hogscan.detector import Detector, boxes_of
from hogscan.io.images import as_pixels
from hogscan.labels.scene import Scene
from hogscan.training.svm import Features

Windows = NDArray[np.void]
Mined = tuple[Windows, Features]

_MARGIN = -1.0
_MOST_OVERLAP_WITH_OBJECTS = 0.3
# Windows that overlap more than this teach the same thing.
_DUPLICATE_IOU = 0.6
_CANDIDATES_PER_KEPT = 200


def _is_background(boxes: Floats, scene: Scene) -> NDArray[np.bool_]:
    # Label by label: all pairs at once would take gigabytes in a crowded picture.
    clear = np.ones(len(boxes), bool)
    for box in scene.boxes:
        clear &= iou(boxes, box[None]) < _MOST_OVERLAP_WITH_OBJECTS
    for region in scene.ignored:
        smaller = np.minimum(areas(boxes), 2 * areas(region[None]))
        clear &= shared_areas(boxes, region[None]) <= _MOST_OVERLAP_WITH_OBJECTS * smaller
    return clear


def random_negatives(detector: Detector, count: int, job: tuple[Scene, int]) -> Mined:
    """Up to `count` windows per template, spread over scales and places. A job has a seed."""
    scene, seed = job
    random = np.random.default_rng(seed)
    pixels = as_pixels(scene.image)
    size = np.array(pixels.shape[1::-1])
    chosen = [np.empty(0, _core.WINDOW)]
    for index, template in enumerate(detector.templates):
        largest = (size / template.window).min()
        if largest < 0.25:
            continue
        smallest = min((detector.settings.min_size or 0) / template.size, largest)
        # Small scales hold most of a scan's windows.
        scales = smallest * (largest / smallest) ** (random.random(count) ** 2)
        room = (size / scales[:, None] + 0.5).astype(int) - template.window
        corners = random.integers(0, room + 1)
        windows = np.zeros(count, _core.WINDOW)
        windows["scale"], windows["template_index"] = scales, index
        windows["x"], windows["y"] = corners.T
        boxes = (np.tile(corners, 2) + template.object_box) * scales[:, None]
        chosen.append(np.unique(windows[_is_background(boxes, scene)]))
    windows = np.concatenate(chosen).astype(_core.WINDOW)
    return windows, detector.core.features(pixels, windows, _core.Options(threads=1))


def _distinct(boxes: Floats, count: int) -> list[int]:
    kept: list[int] = []
    remaining = np.arange(len(boxes))
    while len(remaining) and len(kept) < count:
        kept.append(remaining[0])
        remaining = remaining[iou(boxes[remaining[0]], boxes[remaining]) < _DUPLICATE_IOU]
    return kept


def hard_negatives(detector: Detector, count: int, scene: Scene) -> Mined:
    """Up to `count` of the strongest background windows inside each template's margin."""
    pixels = as_pixels(scene.image)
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
