"""Splitting pictures into parts, so that none is tested on a copy of what was learned."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hogscan.boxes import Floats, iou
from hogscan.training.survey import Survey

FOLDS = 4
# The correlation of thumbnails that survives resizing, compression and a change of exposure.
_COPY_CORRELATION = 0.99
_SAME_BOX_IOU = 0.7
_ROWS_AT_ONCE = 256


def _unit_rows(thumbnails: NDArray[np.uint8]) -> Floats:
    rows = thumbnails.reshape(len(thumbnails), -1).astype(np.float32)
    rows -= rows.mean(axis=1, keepdims=True)
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1))


def _are_same_objects(a: Floats, b: Floats, mirrored: bool) -> bool:
    """Of boxes in parts of their picture. A fixed camera's frames differ only in these."""
    if len(a) != len(b):
        return False
    if mirrored:
        b = b[:, [2, 1, 0, 3]] * (-1, 1, -1, 1) + (1, 0, 1, 0)
    return all(iou(box, b).max() >= _SAME_BOX_IOU for box in a)


def originals_of(pictures: Sequence[Survey], boxes: Sequence[Floats] | None = None) -> list[int]:
    """For each picture, the first one of which it is a copy, mirrored or not, or else itself."""
    originals = list(range(len(pictures)))
    if not pictures:
        return originals
    thumbnails = np.array([picture.thumbnail for picture in pictures])
    rows, mirror_images = _unit_rows(thumbnails), _unit_rows(thumbnails[:, :, ::-1])
    places = [
        np.empty((0, 4)) if boxes is None else boxes[index] / np.tile(picture.size, 2)
        for index, picture in enumerate(pictures)
    ]
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        end = start + _ROWS_AT_ONCE
        correlations = np.dstack([own[start:end] @ rows[:end].T for own in (rows, mirror_images)])
        for index, alike in enumerate(correlations >= _COPY_CORRELATION, start):
            for earlier, mirrored in np.argwhere(alike[:index]).tolist():
                if _are_same_objects(places[earlier], places[index], bool(mirrored)):
                    originals[index] = originals[earlier]
                    break
    return originals


def folds_of(originals: Sequence[int]) -> list[int]:
    """Runs of neighbours, which often show the same thing. A copy goes with its original."""
    distinct, ranks = np.unique(originals, return_inverse=True)
    return [rank * min(FOLDS, len(distinct)) // len(distinct) for rank in ranks.tolist()]
