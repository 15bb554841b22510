"""Splitting pictures into parts, so that none is tested on a copy of what was learned."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from hogscan.boxes import Floats, iou
from hogscan.training.survey import Survey

FOLDS = 4
# The correlation of thumbnails that survives resizing, compression and a change of exposure.
_COPY_CORRELATION = 0.99
_SAME_BOX_IOU = 0.7
_ROWS_AT_ONCE = 64
#: The quarter turns and their mirror images: whether to transpose, then to flip x and y.
_TURNS = list(product((False, True), repeat=3))


def _unit_rows(thumbnails: NDArray[np.uint8]) -> Floats:
    rows = thumbnails.reshape(len(thumbnails), -1).astype(np.float32)
    rows -= rows.mean(axis=1, keepdims=True)
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1))


def _turned_boxes(boxes: Floats, transposed: bool, flip_x: bool, flip_y: bool) -> Floats:
    """Of boxes in parts of their picture."""
    corners = boxes.reshape(-1, 2, 2)[:, :, :: -1 if transposed else 1]
    return np.sort(np.where((flip_x, flip_y), 1 - corners, corners), axis=1).reshape(-1, 4)


def _turned(
    thumbnails: NDArray[np.uint8], transposed: bool, flip_x: bool, flip_y: bool
) -> NDArray[np.uint8]:
    thumbnails = thumbnails.swapaxes(1, 2) if transposed else thumbnails
    return thumbnails[:, :: -1 if flip_y else 1, :: -1 if flip_x else 1]


def _are_same_objects(a: Floats, b: Floats) -> bool:
    """A fixed camera's frames differ only in these."""
    return len(a) == len(b) and all(iou(box, b).max() >= _SAME_BOX_IOU for box in a)


def originals_of(pictures: Sequence[Survey], boxes: Sequence[Floats] | None = None) -> list[int]:
    """For each picture, the first one of which it is a copy, however turned, or else itself."""
    originals = list(range(len(pictures)))
    if not pictures:
        return originals
    thumbnails = np.array([picture.thumbnail for picture in pictures])
    rows = _unit_rows(thumbnails)
    places = [
        np.empty((0, 4)) if boxes is None else boxes[index] / np.tile(picture.size, 2)
        for index, picture in enumerate(pictures)
    ]
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        end = start + _ROWS_AT_ONCE
        turned = np.stack([_unit_rows(_turned(thumbnails[start:end], *turn)) for turn in _TURNS], 1)
        are_alike = turned.reshape(-1, rows.shape[1]) @ rows[:end].T >= _COPY_CORRELATION
        for index, alike in enumerate(are_alike.reshape(len(turned), len(_TURNS), -1), start):
            if not alike[:, :index].any():
                continue
            for earlier, turn in np.argwhere(alike[:, :index].T).tolist():
                if _are_same_objects(places[earlier], _turned_boxes(places[index], *_TURNS[turn])):
                    originals[index] = originals[earlier]
                    break
    return originals


def folds_of(originals: Sequence[int]) -> list[int]:
    """Runs of neighbours, which often show the same thing. A copy goes with its original."""
    distinct, ranks = np.unique(originals, return_inverse=True)
    return [rank * min(FOLDS, len(distinct)) // len(distinct) for rank in ranks.tolist()]
