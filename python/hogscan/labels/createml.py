"""Create ML: a JSON list of pictures, with each box's centre and size in pixels."""

from hogscan._core import Error
from hogscan.labels.documents import LabelFile, Record, any_record_has, object_at, records, text_at
from hogscan.labels.entries import Entry, Mark, number
from hogscan.labels.locating import Locator
from hogscan.labels.paths import portable
from hogscan.labels.shapes import around

# Apple's documentation has the second of each pair; labelImg and others write the first.
_IMAGE = ("image", "imagefilename")
_OBJECTS = ("annotations", "annotation")


def _key(record: Record, spellings: tuple[str, str]) -> str:
    return spellings[1] if spellings[1] in record else spellings[0]


def _mark(record: Record, where: str) -> Mark:
    box = object_at(record, "coordinates", where)
    x, y, width, height = (
        number(box.get(name), name, where) for name in ("x", "y", "width", "height")
    )
    if 0 < max(x, y, width, height) <= 1:
        raise Error(f"{where}: the coordinates must be pixels, not fractions of the picture")
    return Mark(where, around(x, y, width, height), text_at(record, "label", where, ""))


def _entry(record: Record, where: str, locator: Locator) -> Entry:
    key = _key(record, _OBJECTS)
    marks = [_mark(one, place) for place, one in records(record.get(key), f"{where}.{key}")]
    return Entry(where, locator.find(text_at(record, _key(record, _IMAGE), where)), marks)


def recognises(file: LabelFile) -> bool:
    return any_record_has(file.json, *_IMAGE) and any_record_has(file.json, *_OBJECTS)


def is_for_one_picture(file: LabelFile) -> bool:
    """labelImg writes a file for each picture, named as the picture is."""
    if not recognises(file) or len(file.json) != 1:
        return False
    [record] = file.json
    return portable(str(record[_key(record, _IMAGE)])).stem == file.path.stem


def read(file: LabelFile, locator: Locator) -> list[Entry]:
    return [_entry(one, where, locator) for where, one in records(file.json, f"{file.path}: ")]
