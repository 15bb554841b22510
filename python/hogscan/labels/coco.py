"""COCO JSON: `bbox` is x, y, width, height from the top-left corner of the picture."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hogscan._core import Error
from hogscan.labels.documents import read_json
from hogscan.labels.entries import Entry, Mark, flag, number, stated_size
from hogscan.labels.locating import Locator

Record = dict[str, Any]


def _records(document: Record, key: str, path: Path) -> Iterator[tuple[str, Record]]:
    records = document.get(key) or []
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise Error(f"{path}: {key} must be a list of objects")
    return ((f"{path}: {key}[{index}]", record) for index, record in enumerate(records))


def _text(record: Record, key: str, where: str) -> str:
    """Exporters write ids as 7, 7.0 or "7"."""
    value = record.get(key)
    if not isinstance(value, str | int | float):
        raise Error(f"{where}: {key} is missing, or is neither text nor a number")
    return value.strip() if isinstance(value, str) else str(value).removesuffix(".0")


def _by_id(document: Record, key: str, path: Path) -> dict[str, tuple[str, Record]]:
    found: dict[str, tuple[str, Record]] = {}
    for where, record in _records(document, key, path):
        if (identity := _text(record, "id", where)) in found:
            raise Error(f"{where}: the id {identity!r} is used twice")
        found[identity] = where, record
    return found


def _mark(record: Record, classes: dict[str, str], where: str) -> Mark:
    box = record.get("bbox")
    if not isinstance(box, list) or len(box) != 4:
        raise Error(f"{where}: bbox must be [x, y, width, height]")
    x, y, width, height = (number(value, "bbox", where) for value in box)
    label = _text(record, "category_id", where) if classes or "category_id" in record else ""
    if classes and label not in classes:
        raise Error(f"{where}: no category has the id {label!r}")
    ignored = any(flag(record.get(key), key, where) for key in ("iscrowd", "ignore"))
    return Mark(where, (x, y, x + width, y + height), classes.get(label, label), ignored)


def recognises(source: Path) -> bool:
    return source.suffix.lower() == ".json" and not source.is_dir()


def read(source: Path, split: str) -> list[Entry]:
    document = read_json(source)
    if not isinstance(document, dict) or not {"images", "annotations"} <= document.keys():
        raise Error(f'{source}: COCO labels are an object with "images" and "annotations"')
    classes = {
        identity: _text(record, "name", where)
        for identity, (where, record) in _by_id(document, "categories", source).items()
    }
    locator = Locator.beside(source)
    entries = {
        identity: Entry(
            where,
            locator.find(_text(record, "file_name", where)),
            size=stated_size(record.get("width"), record.get("height"), where),
        )
        for identity, (where, record) in _by_id(document, "images", source).items()
    }
    for where, record in _records(document, "annotations", source):
        if (image := _text(record, "image_id", where)) not in entries:
            raise Error(f"{where}: no image has the id {image!r}")
        entries[image].marks.append(_mark(record, classes, where))
    return list(entries.values())
