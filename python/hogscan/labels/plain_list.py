"""Lines of `name x1 y1 x2 y2 [class]`: a box's first and last pixel, counted from 1."""

import re
from pathlib import Path

from hogscan._core import Error
from hogscan.io.images import IMAGE_SUFFIXES
from hogscan.labels.documents import read_lines
from hogscan.labels.entries import Entry, Mark, from_one_based, number
from hogscan.labels.locating import Locator, portable

_SIDES = ("x1", "y1", "x2", "y2")
_WORD = re.compile(r"\S+")


def _parts(line: str) -> tuple[str, list[str]]:
    """The name may hold spaces, so it runs up to the first word with an image's extension."""
    words = list(_WORD.finditer(line))
    ends = (word for word in words if portable(word[0].strip('"')).suffix.lower() in IMAGE_SUFFIXES)
    end = next(ends, words[0]).end()
    return line[:end].strip('"'), line[end:].split(maxsplit=len(_SIDES))


def recognises(source: Path) -> bool:
    return source.suffix.lower() in (".txt", ".lst") and not source.is_dir()


def read(source: Path, split: str) -> list[Entry]:
    locator = Locator.beside(source)
    entries: dict[str, Entry] = {}
    for where, line in read_lines(source):
        name, fields = _parts(line)
        if name not in entries:
            entries[name] = Entry(where, locator.find(name))
        if not fields:
            continue
        label = "".join(fields[len(_SIDES) :])
        # More numbers are a second box, or a count in front of the first.
        if len(fields) < len(_SIDES) or re.fullmatch(r"[-\d.]+\s[-\d.\s]+", label):
            raise Error(f"{where}: expected `name x1 y1 x2 y2`, and at most a class after it")
        corners = (number(text, side, where) for text, side in zip(fields, _SIDES, strict=False))
        entries[name].marks.append(Mark(where, from_one_based(*corners), label))
    return list(entries.values())
