"""Reading back the rows of JSON Lines and CSV results, which may end in a torn write."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from hogscan._core import Error
from hogscan.batch.writers import CSV_COLUMNS, Csv

#: A file as the results name it, and its frame; 0 for a picture.
Place = tuple[str, int]


@dataclass
class Rows:
    """What a file of results holds. Its last picture is kept apart, as it may lack rows."""

    #: The last frame of each file before `last`.
    earlier: dict[str, int] = field(default_factory=dict)
    last: Place | None = None
    last_count: int = 0
    #: The offsets at which the rows of `last` start, and at which all whole rows end.
    last_start: int = 0
    end: int = 0
    #: What follows the whole rows.
    torn: bytes = b""

    def add(self, place: Place, end: int) -> None:
        if place != self.last:
            if self.last is not None:
                name, frame = self.last
                self.earlier[name] = max(frame, self.earlier.get(name, 0))
            self.last, self.last_count, self.last_start = place, 0, self.end
        self.last_count += 1
        self.end = end

    def frames(self) -> dict[str, int]:
        """The last frame of each file."""
        if self.last is None:
            return self.earlier
        name, frame = self.last
        return self.earlier | {name: max(frame, self.earlier.get(name, 0))}

    def drop_last(self) -> None:
        self.last, self.end = None, self.last_start


def _read_json_lines(file: BinaryIO, rows: Rows) -> None:
    for line in file:
        try:
            row = json.loads(line)
        except ValueError:
            if line.endswith(b"\n") or not b'{"file": '.startswith(line[:9]):
                raise
            return
        if "detections" not in row or not isinstance(row["file"], str):
            raise ValueError
        rows.add((row["file"], int(row.get("frame", 0))), file.tell())


def _csv_records(file: BinaryIO) -> Iterator[bytes]:
    """Those that are whole. A line break within quotes belongs to a name."""
    record = b""
    for line in file:
        record += line
        if record.endswith(b"\n") and record.count(b'"') % 2 == 0:
            yield record
            record = b""
    if record.count(b"\r\n") > 1:
        raise ValueError  # A stray quote has swallowed whole rows.


def _read_csv(file: BinaryIO, rows: Rows) -> None:
    header = file.readline()
    if header != Csv.opening and Csv.opening.startswith(header):
        return
    if header.rstrip() != Csv.opening.rstrip():
        raise ValueError
    rows.end = file.tell()
    for record in filter(bytes.strip, _csv_records(file)):
        (cells,) = csv.reader([record.decode()])
        if len(cells) != len(CSV_COLUMNS):
            raise ValueError
        rows.add((cells[0], int(cells[1] or 0)), file.tell())


def read_rows(path: Path, *, is_csv: bool) -> Rows:
    rows = Rows()
    with path.open("rb") as file:
        try:
            (_read_csv if is_csv else _read_json_lines)(file, rows)
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError, csv.Error):
            raise Error(
                f"{path}: cannot resume, as these are not results of hogscan detect; "
                "name another --output"
            ) from None
        file.seek(rows.end)
        rows.torn = file.read().strip()
    return rows
