"""Greedy suppression of overlapping boxes.

This is the definition, and serves `hogscan.suppress`. Scans use its twin in the core,
cpp/src/scan/suppression.cpp, and a test holds the two equal. A verifier's `support` and the rule
between classes are in the core alone.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hogscan._core import Error
from hogscan.boxes import Floats, areas, iou, shared_areas

Indices = NDArray[np.intp]

_SIMILAR_IOU = 0.5
_CHILDREN = 32
# NumPy compares this many boxes in about the time that it takes to make the call.
_MOST_ROOTS = 1024


@dataclass(frozen=True)
class Rule:
    """When a box is dropped for a stronger one. A limit of 1 is never passed."""

    #: Of their intersection over the smaller box, and over their union.
    overlap: float = 1
    iou: float = 1
    #: A kept box becomes the mean of itself and the similar boxes that it dropped, each weighing
    #: exp(this * its score). 0 leaves it as it is.
    weight_per_score: float = 0

    def drops(self, shared: Floats, area: Floats, other_areas: Floats) -> NDArray[np.bool_]:
        by_smaller = shared > self.overlap * np.minimum(area, other_areas)
        by_union = shared * (1 + self.iou) > self.iou * (area + other_areas)
        return by_smaller & (self.overlap < 1) | by_union & (self.iou < 1)


def _neighbours_together(boxes: Floats, indices: Indices) -> Indices:
    """The order of a k-d tree over the four edges, split at powers of two."""
    if len(indices) <= _CHILDREN:
        return indices
    own = boxes[indices]
    half = 1 << (len(indices) - 1).bit_length() - 1
    order = indices[np.argpartition(own[:, np.ptp(own, axis=0).argmax()], half)]
    return np.concatenate([_neighbours_together(boxes, part) for part in np.split(order, [half])])


class _BoxTree:
    """Finds what a box suppresses without looking at all the others.

    A node is a row of x0, y0, x1, y1 and an area: the bounds and the least area of the boxes under
    it. If a box does not cover enough of that, it covers none of them.
    """

    def __init__(self, boxes: Floats) -> None:
        self._order = np.arange(len(boxes))
        if len(boxes) > _MOST_ROOTS:
            self._order = _neighbours_together(boxes, self._order)
        self._layers = [np.column_stack([boxes, areas(boxes)])[self._order]]
        while len(below := self._layers[0]) > _MOST_ROOTS:
            starts = np.arange(0, len(below), _CHILDREN)
            nodes = np.minimum.reduceat(below, starts)
            nodes[:, 2:4] = np.maximum.reduceat(below[:, 2:4], starts)
            self._layers.insert(0, nodes)

    def covered_by(self, box: Floats, rule: Rule) -> Indices:
        chosen = np.arange(len(self._layers[0]))
        for depth, layer in enumerate(self._layers):
            if depth:
                chosen = (chosen[:, None] * _CHILDREN + np.arange(_CHILDREN)).ravel()
                chosen = chosen[chosen < len(layer)]
            nodes = layer.take(chosen, axis=0)
            chosen = chosen[rule.drops(shared_areas(box, nodes), areas(box), nodes[:, 4])]
        return self._order[chosen]


def _owners(boxes: Floats, rule: Rule) -> Indices:
    """For each box, the strongest kept one that suppresses it, or else itself."""
    tree, owners = _BoxTree(boxes), np.full(len(boxes), -1, np.intp)
    for index in range(len(boxes)):
        if owners[index] < 0:
            owners[index] = index
            covered = tree.covered_by(boxes[index], rule)
            owners[covered[owners[covered] < 0]] = index
    return owners


def _averaged(boxes: Floats, log_weights: Floats, owners: Indices, kept: Indices) -> Floats:
    weights = np.exp(log_weights - log_weights[owners])
    weights *= iou(boxes, boxes[owners]) >= _SIMILAR_IOU
    weights[kept] = 1
    sums = np.array([np.bincount(owners, edge * weights)[kept] for edge in boxes.T])
    means: Floats = (sums / np.bincount(owners, weights)[kept]).T
    return means


def suppress_sorted(boxes: Floats, scores: Floats, rule: Rule) -> tuple[Indices, Floats]:
    """The indices and final boxes of what is kept, from boxes in falling order of score."""
    everything = np.arange(len(boxes))
    if len(boxes) < 2 or min(rule.overlap, rule.iou) >= 1:
        return everything, boxes
    exact = boxes.astype(np.float64)
    owners = _owners(exact, rule)
    kept = everything[owners == everything]
    if rule.weight_per_score:
        return kept, _averaged(
            exact, rule.weight_per_score * scores.astype(np.float64), owners, kept
        )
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
    return order[suppress_sorted(corners[order], values[order], Rule(overlap))[0]]
