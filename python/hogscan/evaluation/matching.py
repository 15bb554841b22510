"""Which detections of one picture are right."""

import numpy as np
from numpy.typing import NDArray

from hogscan import boxes as geometry
from hogscan.boxes import Floats
from hogscan.detections import Detections
from hogscan.labels.scene import Scene

TRUE, FALSE, IGNORED = 1, 0, -1
Outcomes = NDArray[np.int8]


def _standardised(boxes: Floats, aspect: float | None) -> Floats:
    boxes = np.array(boxes, np.float64).reshape(-1, 4)
    if aspect is not None:
        middle, width = geometry.centres(boxes)[:, 0], aspect * geometry.sides(boxes)[:, 1]
        boxes[:, 0], boxes[:, 2] = middle - width / 2, middle + width / 2
    return boxes


def claims(
    found: Detections, scene: Scene, iou: float = 0.5, aspect: float | None = None
) -> tuple[Outcomes, NDArray[np.intp]]:
    """The outcome of each detection, and the detection that found each object (-1 for none).

    Strongest first, a detection claims the free object that it overlaps most, if by `iou` or more.
    Failing that, it is ignored if that share of it lies in one ignore region. `aspect` first gives
    detections and objects that ratio of width to height.
    """
    boxes, objects = _standardised(found.boxes, aspect), _standardised(scene.boxes, aspect)
    outcomes = np.full(len(boxes), FALSE, np.int8)
    for region in _standardised(scene.ignored, None):
        outcomes[geometry.shared_areas(boxes, region) >= iou * geometry.areas(boxes)] = IGNORED
    near = np.zeros(len(boxes), bool)
    for box in objects:
        near |= geometry.iou(boxes, box) >= iou
    claimed = np.full(len(objects), -1)
    order = np.argsort(-np.asarray(found.scores), kind="stable")
    for index in order[near[order]]:
        overlaps = np.where(claimed < 0, geometry.iou(boxes[index], objects), -1)
        if overlaps.max() >= iou:
            outcomes[index], claimed[overlaps.argmax()] = TRUE, index
    return outcomes, claimed


def match(
    found: Detections, scene: Scene, iou: float = 0.5, aspect: float | None = None
) -> Outcomes:
    """For each detection: 1 if true, 0 if false, -1 if ignored. `claims` has the rules."""
    return claims(found, scene, iou, aspect)[0]
