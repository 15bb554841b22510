"""COCO JSON: `bbox` is x, y, width, height from the top-left corner of the picture."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from hogscan._core import Error
from hogscan.boxes import Box
from hogscan.labels.documents import LabelFile, Record, records, text_at
from hogscan.labels.entries import Entry, Mark, NotFound, Units, flag, number, stated_size
from hogscan.labels.locating import Locator
from hogscan.labels.shapes import bounds, points_in, scaled, turned
from hogscan.labels.uploads import Uploads


def _by_id(file: LabelFile, key: str) -> dict[str, tuple[str, Record]]:
    found: dict[str, tuple[str, Record]] = {}
    for where, record in records(file.json.get(key), f"{file.path}: {key}"):
        if (identity := text_at(record, "id", where)) in found:
            raise Error(f"{where}: the id {identity!r} is used twice")
        found[identity] = where, record
    return found


def _contributor(document: Record) -> str:
    info = document.get("info")
    return str(info.get("contributor")) if isinstance(info, dict) else ""


def _cvat_attributes(record: Record) -> Record:
    attributes = record.get("attributes")
    return attributes if isinstance(attributes, dict) else {}


def _box(record: Record, where: str) -> Box:
    box, outlines = record.get("bbox"), record.get("segmentation")
    if not box and isinstance(outlines, list) and outlines:
        values = [value for one in outlines for value in (one if isinstance(one, list) else [one])]
        return bounds(points_in([values[i : i + 2] for i in range(0, len(values), 2)], where))
    if not isinstance(box, list) or len(box) != 4:
        raise Error(f"{where}: bbox must be [x, y, width, height]")
    x, y, width, height = (number(value, "bbox", where) for value in box)
    # CVAT gives a turned box as it was before turning; an outline's bbox is already its bounds.
    rotation = 0 if outlines else _cvat_attributes(record).get("rotation") or 0
    return turned((x, y, x + width, y + height), number(rotation, "rotation", where))


def _is_crowd(record: Record, where: str) -> bool:
    attributes = _cvat_attributes(record)
    # CVAT sets iscrowd on every mask, to say that it is run-length coded.
    if isinstance(record.get("segmentation"), dict) and "occluded" in attributes:
        return any(flag(attributes.get(key), key, where) for key in ("is_crowd", "iscrowd"))
    return flag(record.get("iscrowd"), "iscrowd", where)


def _mark(record: Record, classes: dict[str, str], where: str) -> Mark:
    box = _box(record, where)
    label = text_at(record, "category_id", where) if classes or "category_id" in record else ""
    if classes and label not in classes:
        raise Error(f"{where}: no category has the id {label!r}")
    ignored = _is_crowd(record, where) or flag(record.get("ignore"), "ignore", where)
    return Mark(where, box, classes.get(label, label), ignored)


def _is_from_label_studio(document: Record) -> bool:
    return _contributor(document).startswith("Label Studio")


def picture_finder(document: Record, locator: Locator) -> Callable[[str], Path | NotFound]:
    return Uploads(locator).find if _is_from_label_studio(document) else locator.find


def recognises(file: LabelFile) -> bool:
    return isinstance(file.json, dict) and {"images", "annotations"} <= file.json.keys()


def read(file: LabelFile, locator: Locator) -> list[Entry]:
    classes = {
        identity: text_at(record, "name", where)
        for identity, (where, record) in _by_id(file, "categories").items()
    }
    find = picture_finder(file.json, locator)
    entries = {
        identity: Entry(
            where,
            find(text_at(record, "file_name", where)),
            size=stated_size(record.get("width"), record.get("height"), where),
            size_may_be_stored=_is_from_label_studio(file.json),
        )
        for identity, (where, record) in _by_id(file, "images").items()
    }
    # Label Studio's plain export scales polygons, unlike boxes, by the size that it states.
    scales_polygons = _contributor(file.json) == "Label Studio"
    for where, record in records(file.json["annotations"], f"{file.path}: annotations"):
        if (image := text_at(record, "image_id", where)) not in entries:
            raise Error(f"{where}: no image has the id {image!r}")
        mark, (width, height) = _mark(record, classes, where), entries[image].size
        if scales_polygons and record.get("segmentation") and width and height:
            mark = replace(mark, box=scaled(mark.box, 1 / width, 1 / height), units=Units.FRACTIONS)
        entries[image].marks.append(mark)
    return list(entries.values())
