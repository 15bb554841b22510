"""Average precision as COCO defines it: at 101 recalls, of each picture's best 100 detections."""

from collections.abc import Sequence

import numpy as np

from hogscan.boxes import Floats
from hogscan.detections import Detections
from hogscan.evaluation.matching import IGNORED, TRUE, match
from hogscan.labels.scene import Scene

_IOUS = np.linspace(0.5, 0.95, 10)
_RECALLS = np.linspace(0, 1, 101)
_MOST_PER_PICTURE = 100


def coco_precisions(pictures: Sequence[tuple[Detections, Scene]], aspect: float | None) -> Floats:
    """Of one class, at each IoU."""
    best = [
        (found[np.argsort(-found.scores, kind="stable")[:_MOST_PER_PICTURE]], scene)
        for found, scene in pictures
    ]
    order = np.argsort(-np.concatenate([found.scores for found, _ in best]), kind="stable")
    objects = sum(len(scene.boxes) for _, scene in best)
    precisions = []
    for iou in _IOUS.tolist():
        outcomes = np.concatenate([match(found, scene, iou, aspect) for found, scene in best])[
            order
        ]
        true = np.cumsum(outcomes[outcomes != IGNORED] == TRUE)
        envelope = np.maximum.accumulate((true / np.arange(1, len(true) + 1))[::-1])[::-1]
        precisions.append(np.append(envelope, 0)[np.searchsorted(true / objects, _RECALLS)].mean())
    return np.array(precisions)
