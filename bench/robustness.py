"""How many detections survive other light, and how many cut objects are found."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from PIL import Image

import hogscan
from common import rgb_of
from hogscan.boxes import areas, iou, shared_areas, sides
from hogscan.labels import Scene

CHANGES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "A third of the light": lambda image: image / 3,
    "Grey": lambda image: np.asarray(Image.fromarray(image).convert("L")),
    "Orange tint": lambda image: image * np.float32([1, 0.75, 0.45]),
    "Haze": lambda image: 0.4 * image + 0.6 * 220,
}
OUTSIDE = 0.3


def survivors(detector: hogscan.Detector, scenes: Sequence[Scene]) -> list[float]:
    """For each change, the share of default detections that have a match at IoU 0.5 after it."""
    kept, total = np.zeros(len(CHANGES)), 0
    for image in map(rgb_of, scenes):
        before = detector.detect(image).boxes
        total += len(before)
        for index, change in enumerate(CHANGES.values() if len(before) else ()):
            after = detector.detect(change(image).round().astype(np.uint8)).boxes
            kept[index] += (iou(before[:, None], after).max(axis=1, initial=0) >= 0.5).sum()
    return list(kept / total)


def _cuts(image: np.ndarray, box: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The picture with each of its borders in turn moved into the box, and what is left of that."""
    for edge in range(4):
        part = np.array([0, 0, *image.shape[1::-1]])
        part[edge] = round(box[edge] + (1 if edge < 2 else -1) * OUTSIDE * sides(box)[edge % 2])
        left = box.clip(np.tile(part[:2], 2), np.tile(part[2:], 2)) - np.tile(part[:2], 2)
        yield image[part[1] : part[3], part[0] : part[2]], left


def found_at_border(detector: hogscan.Detector, scenes: Sequence[Scene]) -> float:
    """Of each picture's largest object, cut on each side in turn, the share found at IoU 0.4."""
    found = []
    for scene in scenes:
        if len(scene.boxes):
            image, box = rgb_of(scene), scene.boxes[areas(scene.boxes).argmax()]
            if shared_areas(box, np.array([0, 0, *image.shape[1::-1]])) > 0.95 * areas(box):
                found += [
                    iou(detector.detect(part).boxes, left).max(initial=0) >= 0.4
                    for part, left in _cuts(image, box)
                ]
    return float(np.mean(found))
