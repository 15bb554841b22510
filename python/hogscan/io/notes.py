"""Files of notes, one JSON value to a line, that survive a kill or a full disk at any moment."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from hogscan.io.files import naming, write_whole


def encode_notes(notes: Iterable[object]) -> bytes:
    """The line break comes first, so that a torn note cannot spoil the next."""
    return "".join("\n" + json.dumps(note, separators=(",", ":")) for note in notes).encode()


def append_notes(path: Path, notes: Iterable[object]) -> None:
    with naming(path), path.open("ab", buffering=0) as file:
        write_whole(file, encode_notes(notes))


def read_notes(path: Path) -> Iterator[Any]:
    """Those that are whole. The first line is the file's heading, and no note."""
    with path.open("rb") as file:
        file.readline()
        for line in file:
            with suppress(ValueError):
                yield json.loads(line)
