"""Reading back the rows of JSON Lines and CSV results, which may end in a torn write."""

import csv
import json
from codecs import BOM_UTF8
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
    #: The score in the last CSV row, and whether a line break shows that none of it is missing.
    last_score: str = ""
    is_ended: bool = True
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

    def is_reordered(self) -> bool:
        """Whether the last picture was passed before, as it is in a sorted file."""
        return self.last is not None and self.earlier.get(self.last[0], -1) >= self.last[1]

    def drop_last(self) -> None:
        self.last, self.end = None, self.last_start


def _read_json_lines(file: BinaryIO, rows: Rows) -> None:
    for line in filter(bytes.strip, file):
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
    """The last may lack its line break. One within quotes belongs to a name."""
    record = b""
    for line in file:
        record += line
        if record.endswith(b"\n") and record.count(b'"') % 2 == 0:
            yield record
            record = b""
    if record.count(b"\r\n") > 1:
        raise ValueError  # A stray quote has swallowed whole rows.
    if record.count(b'"') % 2 == 0:
        yield record


def _read_csv(file: BinaryIO, rows: Rows) -> None:
    header = file.readline()
    if header != Csv.opening and Csv.opening.startswith(header):
        return
    if header.replace(b'"', b"").rstrip() != Csv.opening.rstrip():
        raise ValueError
    rows.end = file.tell()
    for record in filter(bytes.strip, _csv_records(file)):
        is_ended = record.endswith((b"\r", b"\n"))
        (cells,) = csv.reader([record.decode(errors="strict" if is_ended else "ignore")])
        if len(cells) != len(CSV_COLUMNS):
            if is_ended:
                raise ValueError
            return
        rows.add((cells[0], int(cells[1] or 0)), file.tell())
        rows.last_score, rows.is_ended = cells[-1], is_ended


def read_rows(path: Path, *, is_csv: bool) -> Rows:
    rows = Rows()
    with path.open("rb") as file:
        if file.read(len(BOM_UTF8)) != BOM_UTF8:
            file.seek(0)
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
