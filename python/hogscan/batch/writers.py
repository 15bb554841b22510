"""Results as JSON Lines, CSV or COCO. Each picture is one write, so that lines stay whole."""

import csv
import io
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Protocol

from hogscan.batch.coco_ids import CocoIds
from hogscan.detector import Detections
from hogscan.io.video import Moment

CSV_COLUMNS = ["file", "frame", "time", "label", "x0", "y0", "x1", "y1", "score"]
# A spreadsheet runs a cell that starts with one of these.
_FORMULA_STARTS = ("=", "+", "-", "@")
_COCO_END = b"\n]\n"


@dataclass(frozen=True)
class Result:
    path: Path
    moment: Moment | None
    found: Detections
    #: Its place among all pictures and frames of the run, from 1.
    number: int

    def when(self) -> dict[str, Any]:
        if self.moment is None:
            return {}
        if self.moment.seconds is None:
            return {"frame": self.moment.frame}
        return {"frame": self.moment.frame, "time": round(self.moment.seconds, 4)}

    def rounded(self) -> Iterator[tuple[list[float], float]]:
        for box, score in self.found:
            yield [round(edge, 2) for edge in box.tolist()], round(score, 4)


class Writer(Protocol):
    def write(self, result: Result) -> None: ...


def _put(file: BinaryIO, data: bytes) -> None:
    file.write(data)
    file.flush()


class JsonLinesWriter:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def write(self, result: Result) -> None:
        rows = [{"box": box, "score": score} for box, score in result.rounded()]
        line = json.dumps({"file": str(result.path), **result.when(), "detections": rows})
        _put(self._file, line.encode() + b"\n")


def _as_text(cell: str, guard: str) -> str:
    return guard + cell if cell.startswith(_FORMULA_STARTS) or cell[:1].isspace() else cell


class CsvWriter:
    def __init__(self, file: BinaryIO, label: str) -> None:
        self._file = file
        self._label = _as_text(label, "'")
        if file.tell() == 0:
            self._put_rows([CSV_COLUMNS])

    def _put_rows(self, rows: Iterable[Iterable[object]]) -> None:
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        _put(self._file, text.getvalue().encode(errors="backslashreplace"))

    def write(self, result: Result) -> None:
        # Unlike an apostrophe, "./" leaves a path that still opens.
        when = result.when()
        place = [_as_text(str(result.path), "./"), when.get("frame", ""), when.get("time", "")]
        rows = [[*place, self._label, *box, score] for box, score in result.rounded()]
        self._put_rows(rows or [place + [""] * (len(CSV_COLUMNS) - len(place))])


class CocoWriter:
    """Each write replaces the closing bracket, so that the file is always valid JSON."""

    def __init__(self, file: BinaryIO, ids: CocoIds | None) -> None:
        self._file = file
        self._ids = ids
        self._separator = "\n"
        _put(file, b"[" + _COCO_END)

    def write(self, result: Result) -> None:
        shared = {
            "image_id": self._ids.image(result.path) if self._ids else result.number,
            "category_id": self._ids.category if self._ids else 1,
            "file_name": str(result.path),
            **result.when(),
        }
        text = ""
        for (x0, y0, x1, y1), score in result.rounded():
            box = [x0, y0, round(x1 - x0, 2), round(y1 - y0, 2)]
            text += self._separator + json.dumps(shared | {"bbox": box, "score": score})
            self._separator = ",\n"
        self._file.seek(-len(_COCO_END), os.SEEK_END)
        _put(self._file, text.encode() + _COCO_END)
