"""From labels in any format to checked scenes of one class."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from hogscan._core import Error
from hogscan.boxes import Floats, Size, sides
from hogscan.io.files import PathLike
from hogscan.io.images import ImageLike
from hogscan.labels.entries import Entry, Mark, NotFound, class_name
from hogscan.labels.formats import read_entries
from hogscan.labels.locating import normalised
from hogscan.labels.picture_sizes import MOST_LISTED, picture_sizes
from hogscan.labels.scene import Scene
from hogscan.labels.splits import SPLIT_NAMES

SMALLEST_SIDE = 4
_UNNAMED = "object"
# Fractions of a picture's size are rounded, so a side of 4 px may come back as 3.9999.
_ROUNDING = 0.01
_LOGGER = logging.getLogger("hogscan")


@dataclass(frozen=True, eq=False)
class LabelSet:
    """The pictures, with the boxes of the class `label`."""

    scenes: list[Scene]
    label: str


def _merged(entries: Sequence[Entry]) -> list[Entry]:
    """One entry per file: two would each take the other's objects for background."""
    merged: dict[object, Entry] = {}
    for entry in entries:
        key = normalised(entry.image) if isinstance(entry.image, Path) else entry
        first = merged.setdefault(key, entry)
        if first is not entry:
            known = {(mark.box, mark.label) for mark in first.marks}
            first.marks.extend(mark for mark in entry.marks if (mark.box, mark.label) not in known)
            _LOGGER.warning(
                "%s: %s is also labelled at %s; their boxes are put together",
                entry.where, entry.image, first.where,
            )  # fmt: skip
    return list(merged.values())


def _chosen_class(entries: Sequence[Entry], label: str | None, source: Path) -> str:
    marks = [mark for entry in entries for mark in entry.marks]
    if not any(mark.label for mark in marks):
        return label or _UNNAMED
    objects = [mark for mark in marks if not mark.ignored] or marks
    counts = Counter(mark.label or _UNNAMED for mark in objects)
    for name in counts:
        if label in counts and name != label and name.casefold() == str(label).casefold():
            _LOGGER.warning("%s: %r is not %r, so its boxes are background", source, name, label)
    if label in counts or (label is None and len(counts) == 1):
        return label or next(iter(counts))
    listed = ", ".join(f"{name!r} ({count})" for name, count in counts.most_common())
    if label is None:
        raise Error(f"{source}: there are several classes; choose one with --label: {listed}")
    raise Error(f"{source}: no object has the class {label!r}; the classes are {listed}")


def _fault(box: Floats, size: Size) -> str | None:
    if sides(box).min() <= 0:
        return "has no area"
    if sides(box).min() < SMALLEST_SIDE - _ROUNDING:
        return f"is under {SMALLEST_SIDE} px a side"
    if sides(box.clip(0, size * 2)).min() < SMALLEST_SIDE - _ROUNDING:
        return "lies outside the {}x{} picture".format(*size)
    return None


def _scene(entry: Entry, marks: list[Mark], size: Size, faults: list[str]) -> Scene:
    assert not isinstance(entry.image, NotFound)
    boxes = np.array([mark.box for mark in marks], np.float64).reshape(-1, 4)
    if entry.relative:
        boxes *= size * 2
    ignored = np.array([mark.ignored for mark in marks], bool)
    for index in np.flatnonzero(~ignored):
        if fault := _fault(boxes[index], size):
            ignored[index] = True
            edges = ",".join(f"{edge:g}" for edge in boxes[index])
            name = f" in {entry.image.name}" if isinstance(entry.image, Path) else ""
            faults.append(f"{marks[index].where}: the box {edges}{name} {fault}, and is ignored")
    # Swapped corners still show where something is.
    regions = np.sort(boxes[ignored].reshape(-1, 2, 2), axis=1).reshape(-1, 4)
    return Scene(entry.image, boxes[~ignored], regions)


def _scenes(entries: Sequence[Entry], label: str) -> list[Scene]:
    has_classes = any(mark.label for entry in entries for mark in entry.marks)

    def is_wanted(mark: Mark) -> bool:
        if mark.label:
            return mark.label == label
        return mark.ignored or not has_classes or label == _UNNAMED

    faults: list[str] = []
    scenes = [
        _scene(entry, list(filter(is_wanted, entry.marks)), size, faults)
        for entry, size in zip(entries, picture_sizes(entries), strict=True)
    ]
    for index, fault in enumerate(faults):
        _LOGGER.log(logging.WARNING if index < MOST_LISTED else logging.INFO, "%s", fault)
    if len(faults) > MOST_LISTED:
        _LOGGER.warning("%d more boxes are ignored for such reasons", len(faults) - MOST_LISTED)
    return scenes


def read_labels(source: PathLike, label: str | None = None, split: str = "train") -> LabelSet:
    """Reads a label file or folder, and checks its pictures and boxes.

    `label` picks a class, and the others become background. `split` is "train" or "val", for a
    source that holds both.
    """
    if split not in SPLIT_NAMES:
        raise Error(f'split must be "train" or "val", not {split!r}')
    path = Path(source)
    entries = _merged(read_entries(path, split))
    if not entries:
        raise Error(f"{path}: the labels name no pictures")
    chosen = _chosen_class(entries, class_name(label) if label else None, path)
    return LabelSet(_scenes(entries, chosen), chosen)


def _marks(boxes: ArrayLike, where: str) -> list[Mark]:
    expected = f"{where} must be rows of four finite numbers: x0, y0, x1, y1"
    try:
        rows = np.asarray(boxes, np.float64)
    except (TypeError, ValueError):
        raise Error(expected) from None
    if rows.size and (rows.shape[1:] != (4,) or not np.isfinite(rows).all()):
        raise Error(f"{expected}; got shape {rows.shape}")
    return [Mark(f"{where}[{i}]", tuple(row)) for i, row in enumerate(rows.reshape(-1, 4))]


def scenes_from(images: Iterable[ImageLike], boxes: Iterable[ArrayLike]) -> list[Scene]:
    """Checked scenes from arrays, Pillow images or paths, with (N, 4) x0, y0, x1, y1 for each."""
    if isinstance(images, str | os.PathLike) or not (
        isinstance(images, Iterable) and isinstance(boxes, Iterable)
    ):
        raise Error("images and boxes must be lists, with one item for each picture")
    pictures, box_lists = list(images), list(boxes)
    if len(pictures) != len(box_lists):
        raise Error(f"there are {len(pictures)} images, but {len(box_lists)} lists of boxes")
    entries = [
        Entry(f"images[{index}]", image, _marks(own, f"boxes[{index}]"))
        for index, (image, own) in enumerate(zip(pictures, box_lists, strict=True))
    ]
    return _scenes(entries, _UNNAMED)
