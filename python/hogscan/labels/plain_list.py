"""Lines of a picture's name and numbers, in one of two forms.

`name x1 y1 x2 y2 [class]` gives a box's first and last pixel, counted from 1. OpenCV's `pos.txt`
gives a count, and then `x y width height` for so many boxes, counted from 0.
"""

import re

from hogscan._core import Error
from hogscan.io.images import IMAGE_SUFFIXES
from hogscan.labels.documents import LabelFile, read_lines
from hogscan.labels.entries import Entry, Mark, from_one_based, number
from hogscan.labels.locating import Locator
from hogscan.labels.paths import portable

_SIDES = ("x1", "y1", "x2", "y2")
_WORD = re.compile(r"\S+")
NUMBER = re.compile(r"[-+]?[\d.,]+([eE][-+]?\d+)?")
# Before three digits, a comma could separate thousands.
_DECIMAL_COMMA = re.compile(r",(?!\d{3}$)")


def _parts(line: str) -> tuple[str, list[str]]:
    """The name may hold spaces, so it runs up to the first word with an image's extension."""
    words = list(_WORD.finditer(line))
    ends = (word for word in words if portable(word[0].strip('"')).suffix.lower() in IMAGE_SUFFIXES)
    end = next(ends, words[0]).end()
    return line[:end].strip('"'), [word.strip('"') for word in line[end:].split()]


def is_counted(fields: list[str]) -> bool:
    """Whether these are a count and four numbers for each of so many boxes."""
    boxes, left_over = divmod(len(fields) - 1, 4)
    is_count = re.fullmatch(rf"0*{boxes}([.,]0*)?", fields[0])
    return bool(is_count) and not left_over and all(map(NUMBER.fullmatch, fields))


def _coordinate(text: str, name: str, where: str) -> float:
    return number(_DECIMAL_COMMA.sub(".", text), name, where)


def _counted_marks(where: str, fields: list[str]) -> list[Mark]:
    values = [_coordinate(text, "a coordinate", where) for text in fields[1:]]
    boxes = (values[start : start + 4] for start in range(0, len(values), 4))
    return [Mark(where, (x, y, x + width, y + height)) for x, y, width, height in boxes]


def _cornered_marks(where: str, fields: list[str]) -> list[Mark]:
    label = fields[len(_SIDES) :]
    # More numbers are a second box, or a count in front of the first.
    if len(fields) < len(_SIDES) or (len(label) > 1 and all(map(NUMBER.fullmatch, label))):
        raise Error(
            f"{where}: expected `name x1 y1 x2 y2` and at most a class after it, or on every line "
            "a name, a count and `x y width height` for so many boxes"
        )
    corners = (_coordinate(text, side, where) for text, side in zip(fields, _SIDES, strict=False))
    return [Mark(where, from_one_based(*corners), " ".join(label))]


def recognises(file: LabelFile) -> bool:
    return file.suffix in (".txt", ".lst", ".dat", ".info")


def read(file: LabelFile, locator: Locator) -> list[Entry]:
    lines = [(where, *_parts(line)) for where, line in read_lines(file.path)]
    counted = [is_counted(fields) for _, _, fields in lines if fields]
    # Only OpenCV's form has several boxes on a line, so a line that does not fit it is at fault.
    if any(len(fields) > 5 and is_counted(fields) for _, _, fields in lines):
        for where, _, fields in lines:
            if fields and not is_counted(fields):
                raise Error(f"{where}: expected a count, and `x y width height` for so many boxes")
    marks_of = _counted_marks if all(counted) else _cornered_marks
    entries: dict[str, Entry] = {}
    for where, name, fields in lines:
        if name not in entries:
            entries[name] = Entry(where, locator.find(name))
        if fields:
            entries[name].marks.extend(marks_of(where, fields))
    return list(entries.values())
