"""What an interrupted run has finished, read from its own results."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from hogscan._core import Error
from hogscan.batch.sources import identity
from hogscan.batch.writers import CSV_COLUMNS

#: The last frame written for each file's `identity`; 0 for a picture.
Finished = dict[str, int]
#: A file, its frame, and the offset at which the row ends.
Row = tuple[str, int, int]

_CSV_HEADER = ",".join(CSV_COLUMNS).encode() + b"\r\n"


def _json_rows(file: BinaryIO) -> Iterator[Row]:
    for line in file:
        if line.endswith(b"\n"):
            row = json.loads(line)
            if "detections" not in row:
                raise ValueError
            yield row["file"], int(row.get("frame", 0)), file.tell()
        elif not b'{"file": '.startswith(line[:9]):
            raise ValueError


def _csv_rows(file: BinaryIO) -> Iterator[Row]:
    """Without the last picture, of whose rows some may be missing."""
    if not _CSV_HEADER.startswith(file.readline().rstrip()):
        raise ValueError
    last = None
    for cells in csv.reader(line.decode() for line in file if line.endswith(b"\n")):
        if len(cells) != len(CSV_COLUMNS):
            if file.read(1):
                raise ValueError
            return
        row = cells[0], int(cells[1] or 0), file.tell()
        if last and last[:2] != row[:2]:
            yield last
        last = row


def resume(file: BinaryIO, path: Path) -> Finished:
    """Cuts off what is incomplete, and leaves the file ready for appending."""
    finished, end = {}, 0
    read = _csv_rows if path.suffix.lower() == ".csv" else _json_rows
    try:
        for name, frame, offset in read(file):
            finished[identity(name)], end = frame, offset
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, csv.Error):
        raise Error(f"{path}: cannot resume, as these are not results of hogscan detect") from None
    file.seek(end)
    file.truncate()
    return finished
