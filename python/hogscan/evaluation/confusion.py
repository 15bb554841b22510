"""Which class each object was taken for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hogscan.detections import Detections
from hogscan.evaluation.matching import FALSE, TRUE, claims
from hogscan.labels.scene import Scene


@dataclass(frozen=True, eq=False)
class Confusion:
    """`counts[i, j]` objects of `labels[i]` were found as `labels[j]`, at the thresholds.

    The last column counts misses, and the last row detections of no object.
    """

    labels: list[str]
    counts: NDArray[np.int64]


def confusion_of(
    labels: list[str],
    pictures: Sequence[tuple[Detections, Scene]],
    iou: float,
    aspect: float | None,
) -> Confusion:
    """A detection claims an object of its own class if it can, and else one that is left."""
    counts = np.zeros((len(labels) + 1,) * 2, np.int64)
    for found, scene in pictures:
        named = np.array(
            [labels.index(name) for name in ([] if found.labels is None else found.labels)], int
        )
        truths = np.array([labels.index(name) for name in scene.classes], int)
        is_free, is_unsettled = np.ones(len(truths), bool), np.ones(len(named), bool)
        for index in np.unique(named):
            own = np.flatnonzero(named == index)
            outcomes, claimed = claims(found[own], scene.of_classes([labels[index]]), iou, aspect)
            counts[index, index] += (outcomes == TRUE).sum()
            is_unsettled[own], is_free[truths == index] = outcomes == FALSE, claimed < 0
        named, truths = named[is_unsettled], truths[is_free]
        left = Scene(scene.image, np.reshape(scene.boxes, (-1, 4))[is_free])
        outcomes, claimed = claims(found[is_unsettled], left, iou, aspect)
        np.add.at(counts, (truths, np.append(named, len(labels))[claimed]), 1)
        np.add.at(counts[-1], named[outcomes == FALSE], 1)
    return Confusion(labels, counts)
