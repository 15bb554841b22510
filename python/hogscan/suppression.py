"""Greedy suppression of overlapping boxes. cpp/src/suppression.cpp gives the same results."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hogscan._core import Error
from hogscan.boxes import Floats, areas, iou, shared_areas

Indices = NDArray[np.intp]

_SIMILAR_IOU = 0.5
_WEIGHT_PER_SCORE = 2.0
# Up to this many boxes, NumPy's calls cost more than the comparisons that strips would save.
_FEW_BOXES = 1000
_BOXES_PER_STRIP = 512
_NEGATE_STARTS = np.array([[-1.0], [-1.0], [1.0], [1.0]])


def _covers(a: Floats, b: Floats, overlap: float) -> NDArray[np.bool_]:
    return shared_areas(a, b) > overlap * np.minimum(areas(a), areas(b))


def _owners_among_few(boxes: Floats, overlap: float) -> Indices:
    """`_covers` for one kept box after another, in as few NumPy calls as it can be."""
    # With the starts negated, one minimum gives all four edges of an intersection.
    edges = np.ascontiguousarray(boxes.T) * _NEGATE_STARTS
    limits = overlap * areas(boxes)
    owners = np.full(len(boxes), -1, np.intp)
    unowned = np.ones(len(boxes), bool)
    index = 0
    while unowned[index]:
        inner = np.minimum(edges, edges[:, index, None])
        width, height = np.maximum(inner[:2] + inner[2:], 0)
        covered = width * height > np.minimum(limits, limits[index])
        covered[index] = True
        covered &= unowned
        owners[covered] = index
        unowned ^= covered
        index = int(unowned.argmax())
    return owners


def _owners_from_strips(boxes: Floats, overlap: float) -> Indices:
    """Compares each kept box only with the open ones in the vertical strips that it touches."""
    left, right = boxes[:, 0].min(), boxes[:, 2].max()
    usual_width = float(np.median(boxes[:, 2] - boxes[:, 0]))
    width = max((right - left) * _BOXES_PER_STRIP / len(boxes), 2 * usual_width, 1e-9)
    first, last = ((boxes[:, [0, 2]] - left) // width).astype(np.intp).T
    strips = [np.flatnonzero((first <= i) & (last >= i)) for i in range(last.max() + 1)]
    owners = np.full(len(boxes), -1, np.intp)
    for index in range(len(boxes)):
        if owners[index] >= 0:
            continue
        owners[index] = index
        for strip in range(first[index], last[index] + 1):
            near = strips[strip] = strips[strip][owners[strips[strip]] < 0]
            owners[near[_covers(boxes[index], boxes.take(near, axis=0), overlap)]] = index
    return owners


def _averaged(boxes: Floats, scores: Floats, owners: Indices, kept: Indices) -> Floats:
    weights = np.exp(_WEIGHT_PER_SCORE * (scores - scores[owners]))
    weights *= iou(boxes, boxes[owners]) >= _SIMILAR_IOU
    weights[kept] = 1
    sums = np.array([np.bincount(owners, edge * weights)[kept] for edge in boxes.T])
    means: Floats = (sums / np.bincount(owners, weights)[kept]).T
    return means


def suppress_sorted(
    boxes: Floats, scores: Floats, overlap: float, averaging: bool = False
) -> tuple[Indices, Floats]:
    """The indices and final boxes of what is kept, from boxes in falling order of score."""
    everything = np.arange(len(boxes))
    if len(boxes) < 2 or overlap >= 1:
        return everything, boxes
    exact = boxes.astype(np.float64)
    find_owners = _owners_among_few if len(boxes) <= _FEW_BOXES else _owners_from_strips
    owners = find_owners(exact, overlap)
    kept = everything[owners == everything]
    if averaging:
        return kept, _averaged(exact, scores.astype(np.float64), owners, kept)
    return kept, boxes[kept]


def suppress(boxes: ArrayLike, scores: ArrayLike, overlap: float = 0.5) -> Indices:
    """The indices of the boxes to keep, strongest first.

    A box is dropped if it shares more than `overlap` of the smaller box with a stronger kept one.
    """
    corners, values = np.asarray(boxes, np.float64), np.asarray(scores, np.float64)
    if values.ndim != 1 or (corners.shape != (len(values), 4) and corners.size + values.size):
        raise Error(f"boxes must be (N, 4) and scores (N,), not {corners.shape} and {values.shape}")
    if not (np.isfinite(corners).all() and np.isfinite(values).all()):
        raise Error("boxes and scores must be finite")
    if not 0 <= overlap <= 1:
        raise Error(f"overlap must be from 0 to 1, not {overlap}")
    order = np.argsort(-values, kind="stable")
    return order[suppress_sorted(corners[order], values[order], overlap)[0]]
