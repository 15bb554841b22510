"""From labels in any format to checked scenes."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from hogscan._core import Error
from hogscan.boxes import Box, Floats, Size, sides
from hogscan.io.files import PathLike
from hogscan.io.images import ImageLike
from hogscan.io.pixels import Header
from hogscan.labels.classes import chosen_classes, of_classes, wanted_classes
from hogscan.labels.documents import LabelFile
from hogscan.labels.entries import Entry, Mark, NotFound, Units
from hogscan.labels.folders import read_folder
from hogscan.labels.formats import read_files
from hogscan.labels.paths import normalised
from hogscan.labels.picture_sizes import MOST_LISTED, checked_headers
from hogscan.labels.scene import Scene
from hogscan.labels.shapes import oriented, scaled
from hogscan.labels.splits import SPLIT_NAMES

SMALLEST_SIDE = 4
_TWIN_DECIMALS = 9
# Fractions of a picture's size are rounded, so a side of 4 px may come back as 3.9999.
_ROUNDING = 0.01
_LOGGER = logging.getLogger("hogscan")


@dataclass(frozen=True, eq=False)
class LabelSet:
    """The pictures, with the boxes of the classes `labels`."""

    scenes: list[Scene]
    labels: list[str]

    @property
    def label(self) -> str:
        """The name of the only class."""
        if len(self.labels) > 1:
            raise Error(
                f"these labels have {len(self.labels)} classes; their names are in `labels`"
            )
        return self.labels[0]


def _merged(entries: Sequence[Entry]) -> list[Entry]:
    """One entry per file: two would each take the other's objects for background."""
    merged: dict[object, Entry] = {}
    for entry in entries:
        key = normalised(entry.image) if isinstance(entry.image, Path) else entry
        first = merged.setdefault(key, entry)
        if first is not entry:
            first.marks.extend(entry.marks)
            _LOGGER.warning(
                "%s: %s is also labelled at %s; their boxes are put together",
                entry.where, entry.image, first.where,
            )  # fmt: skip
    return list(merged.values())


def _without_twins(entry: Entry) -> Entry:
    """A second copy of a box could never be found, and would count as a miss."""
    distinct: dict[object, Mark] = {}
    for mark in entry.marks:
        edges = tuple(round(edge, _TWIN_DECIMALS) for edge in mark.box)
        distinct.setdefault((edges, mark.label, mark.ignored, mark.is_outline), mark)
    return replace(entry, marks=list(distinct.values()))


def _upright_box(mark: Mark, entry: Entry, header: Header) -> Box:
    if mark.units is Units.FRACTIONS:
        return scaled(mark.box, *header.upright_size)
    # Whatever states the upright size of a turned picture has seen it upright.
    was_seen_upright = entry.size == header.upright_size != header.stored_size
    if mark.units is Units.STORED_PIXELS and not was_seen_upright:
        return oriented(mark.box, header.stored_size, header.orientation)
    return mark.box


def _fault(mark: Mark, box: Floats, size: Size) -> str | None:
    if not mark.is_outline:
        return "is drawn as points or a line"
    if sides(box).min() <= 0:
        return "has no area"
    if sides(box).min() < SMALLEST_SIDE - _ROUNDING:
        return f"is under {SMALLEST_SIDE} px a side"
    if sides(box.clip(0, size * 2)).min() < SMALLEST_SIDE - _ROUNDING:
        return "lies outside the {}x{} picture".format(*size)
    return None


def _scene(entry: Entry, header: Header, faults: list[str]) -> Scene:
    assert not isinstance(entry.image, NotFound)
    marks = entry.marks
    boxes = np.array([_upright_box(mark, entry, header) for mark in marks], float).reshape(-1, 4)
    ignored = np.array([mark.ignored for mark in marks], bool)
    for index in np.flatnonzero(~ignored):
        if fault := _fault(marks[index], boxes[index], header.upright_size):
            ignored[index] = True
            edges = ",".join(f"{edge:g}" for edge in boxes[index])
            name = f" in {entry.image.name}" if isinstance(entry.image, Path) else ""
            faults.append(f"{marks[index].where}: the box {edges}{name} {fault}, and is ignored")
    # Swapped corners still show where something is.
    regions = np.sort(boxes[ignored].reshape(-1, 2, 2), axis=1).reshape(-1, 4)
    labels = np.array([mark.label for mark in marks], object)
    classes = labels[~ignored].tolist() if labels[~ignored].any() else []
    return Scene(entry.image, boxes[~ignored], regions, classes, labels[ignored].tolist())


def _scenes(entries: Sequence[Entry]) -> list[Scene]:
    faults: list[str] = []
    headers = checked_headers(entries)
    scenes = [_scene(entry, header, faults) for entry, header in zip(entries, headers, strict=True)]
    for index, fault in enumerate(faults):
        _LOGGER.log(logging.WARNING if index < MOST_LISTED else logging.INFO, "%s", fault)
    if len(faults) > MOST_LISTED:
        _LOGGER.warning("%d more boxes are ignored for such reasons", len(faults) - MOST_LISTED)
    return scenes


def read_labels(
    source: PathLike, label: str | Sequence[str] | None = None, split: str = "train"
) -> LabelSet:
    """Reads a label file or folder, and checks its pictures and boxes.

    `label` picks one class or several, and the others become background. `split` is "train" or
    "val", for a source that holds both.
    """
    if split not in SPLIT_NAMES:
        raise Error(f'split must be "train" or "val", not {split!r}')
    path = Path(source)
    path.stat()  # A missing file is reported as such, whatever its name.
    stated = read_folder(path, split) if path.is_dir() else read_files([LabelFile(path, split)])
    entries = list(map(_without_twins, _merged(stated)))
    if not entries:
        raise Error(f"{path}: the labels name no pictures")
    chosen = chosen_classes(entries, wanted_classes(label), path)
    return LabelSet(_scenes(of_classes(entries, chosen)), chosen)


def _marks(boxes: ArrayLike, classes: Iterable[object] | None, index: int) -> list[Mark]:
    where = f"boxes[{index}]"
    expected = f"{where} must be rows of four finite numbers: x0, y0, x1, y1"
    try:
        rows = np.asarray(boxes, np.float64)
    except (TypeError, ValueError):
        raise Error(expected) from None
    if rows.size and (rows.shape[1:] != (4,) or not np.isfinite(rows).all()):
        raise Error(f"{expected}; got shape {rows.shape}")
    rows = rows.reshape(-1, 4)
    if classes is None:
        labels = [""] * len(rows)
    else:
        is_list = isinstance(classes, Iterable) and not isinstance(classes, str)
        labels = list(map(str, classes)) if is_list else []
        if not is_list or len(labels) != len(rows) or not all(map(str.strip, labels)):
            raise Error(f"classes[{index}] must be a list with a name for each box of {where}")
    return [Mark(f"{where}[{i}]", tuple(row), labels[i]) for i, row in enumerate(rows)]


def scenes_from(
    images: Iterable[ImageLike],
    boxes: Iterable[ArrayLike],
    classes: Iterable[Iterable[object]] | None = None,
) -> list[Scene]:
    """Checked scenes from arrays, Pillow images or paths, with (N, 4) x0, y0, x1, y1 for each.

    `classes` has a list of names for each picture.
    """
    if isinstance(images, str | os.PathLike) or not (
        isinstance(images, Iterable) and isinstance(boxes, Iterable)
    ):
        raise Error("images and boxes must be lists, with one item for each picture")
    pictures, box_lists = list(images), list(boxes)
    if len(pictures) != len(box_lists):
        raise Error(f"there are {len(pictures)} images, but {len(box_lists)} lists of boxes")
    name_lists = [None] * len(pictures) if classes is None else list(classes)
    if len(name_lists) != len(pictures):
        raise Error(f"classes needs a list of names for each of the {len(pictures)} images")
    entries = [
        Entry(f"images[{index}]", image, _marks(box_lists[index], name_lists[index], index))
        for index, image in enumerate(pictures)
    ]
    return _scenes(list(map(_without_twins, entries)))
