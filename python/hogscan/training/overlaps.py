"""How far boxes may overlap: enough that nearly no labelled object would suppress another."""

from collections.abc import Sequence

import numpy as np

from hogscan.boxes import Floats, areas, iou, shared_areas
from hogscan.labels.scene import Scene


def _worst(scenes: Sequence[Scene], *, alike: bool) -> Floats:
    """For each object, the most that it shares with one other: of the smaller, and of the union."""
    worst = []
    for scene in scenes:
        classes = np.array(scene.classes or [""] * len(scene.boxes))
        for index, box in enumerate(scene.boxes):
            is_other = (classes == classes[index]) == alike
            is_other[index] = False
            others = scene.boxes[is_other]
            shares = shared_areas(box, others) / np.minimum(areas(box), areas(others))
            worst.append((shares.max(initial=0), iou(box, others).max(initial=0)))
    return np.array(worst)


def _above(values: Floats, quantile: float, least: float, most: float) -> float:
    return round(float(np.clip(np.quantile(values, quantile) + 0.1, least, most)), 2)


def within_class(scenes: Sequence[Scene], most: float) -> float:
    """The setting `overlap`."""
    return _above(_worst(scenes, alike=True)[:, 0], 0.95, most - 0.35, most)


def iou_within_class(scenes: Sequence[Scene]) -> float:
    """A verifier's last `merge_iou`."""
    return _above(_worst(scenes, alike=True)[:, 1], 0.95, 0.4, 0.55)


def between_classes(scenes: Sequence[Scene]) -> dict[str, float]:
    """As settings. Few labels count here, since those may be all of one rare class."""
    shares, ious = _worst(scenes, alike=False).T
    return {"class_overlap": _above(shares, 0.99, 0.6, 1), "class_iou": _above(ious, 0.99, 0.4, 1)}
