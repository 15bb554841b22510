"""LabelMe: a JSON file for each picture, with shapes in pixels of the upright picture."""

import math
from dataclasses import replace

from hogscan._core import Error
from hogscan.boxes import Box
from hogscan.labels.documents import LabelFile, Record, records, text_at
from hogscan.labels.entries import Entry, Mark, stated_size
from hogscan.labels.locating import Locator
from hogscan.labels.paths import portable
from hogscan.labels.shapes import bounds, ellipse, points_in

_BOXES = ("rectangle", "oriented_rectangle", "rotation")
_REGIONS = ("polygon", "circle", "mask")
_POINTS_AND_LINES = ("point", "points", "line", "linestrip")
_IGNORE = "__ignore__"


def _box(shape: Record, kind: str, where: str) -> Box:
    points = points_in(shape.get("points"), where)
    if kind == "circle":
        if len(points) != 2:
            raise Error(f"{where}: a circle has two points: its centre and one on its rim")
        radius = math.dist(*points)
        return ellipse(*points[0], radius, radius)
    left, top, right, bottom = bounds(points)
    # A mask's points are its first and last pixel.
    return (left, top, right + 1, bottom + 1) if kind == "mask" else (left, top, right, bottom)


def _marks(shapes: list[tuple[str, Record]]) -> list[Mark]:
    marks: dict[object, Mark] = {}
    for where, shape in shapes:
        kind = text_at(shape, "shape_type", where, "polygon").lower()
        if kind not in (*_BOXES, *_REGIONS, *_POINTS_AND_LINES):
            raise Error(f"{where}: the shape_type {kind!r} is not known")
        label, box = text_at(shape, "label", where, ""), _box(shape, kind, where)
        if label == _IGNORE:
            mark = Mark(where, box, ignored=True)
        else:
            mark = Mark(where, box, label, is_outline=kind not in _POINTS_AND_LINES)
        # Regions of one class and group are the visible pieces of one object.
        group = text_at(shape, "group_id", where, "") if kind in _REGIONS else ""
        key = (label, group) if group else where
        if first := marks.get(key):
            mark = replace(first, box=bounds([first.box[:2], first.box[2:], box[:2], box[2:]]))
        marks[key] = mark
    return list(marks.values())


def recognises(file: LabelFile) -> bool:
    document = file.json
    return (
        isinstance(document, dict)
        and "shapes" in document
        and not document.keys().isdisjoint(("imagePath", "imageData", "imageWidth"))
    )


def read(file: LabelFile, locator: Locator) -> list[Entry]:
    document, where = file.json, str(file.path)
    stated = text_at(document, "imagePath", where, "")
    # People rename both files and leave the text, so the file's own name decides.
    names = [stated] * (portable(stated).stem == file.path.stem) + [file.path.stem, stated]
    size = stated_size(document.get("imageWidth"), document.get("imageHeight"), where)
    marks = _marks(records(document["shapes"], f"{where}: shapes"))
    return [Entry(where, locator.find_any(*names), marks, size)]
