"""The rows of YOLO label files: a class number, then fractions of the picture's size.

A box is its centre and size, which keypoints may follow; a polygon is its x y pairs. Predictions
add a score, a track's id or both. Nothing in a row says which kind it is, so a set's rows decide
together.
"""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hogscan._core import Error
from hogscan.labels.documents import read_lines
from hogscan.labels.entries import Mark, Units, number
from hogscan.labels.shapes import around, bounds

# A box may pass the border, but a value beyond this is in pixels.
_LARGEST_FRACTION = 2
_BOX = 4
_TRIANGLE = 6


@dataclass(frozen=True, slots=True)
class Row:
    where: str
    label: str
    values: Sequence[float]


def _fields(line: str) -> list[str]:
    """No fraction has thousands, so a comma is a decimal mark unless nothing else separates."""
    words = line.replace(";", " ").replace(",", ".").split()
    return words if len(words) > 1 else line.rstrip(",").split(",")


def read_rows(file: Path, classes: dict[str, str]) -> Iterator[Row]:
    for where, line in read_lines(file):
        first, *rest = _fields(line)
        if len(rest) < _BOX:
            raise Error(f"{where}: expected a class and x y width height, or a polygon's x y pairs")
        index = f"{number(first, 'the class', where):g}"
        if not index.isdigit() or (classes and index not in classes):
            raise Error(f"{where}: there is no class number {first}")
        values = array("d", (number(text, "a coordinate", where) for text in rest))
        yield Row(where, classes.get(index, index), values)


def _is_id(value: float) -> bool:
    return value >= 1 and value.is_integer()


def _show_keypoints(rows: Sequence[Row]) -> bool:
    """Whether every third number after the box says how visible a keypoint is: 0, 1 or 2."""
    long = [row for row in rows if len(row.values) > _TRIANGLE]
    flags = {flag for row in long for flag in row.values[_TRIANGLE::3]}
    lengths = {len(row.values) for row in long}
    # An odd number of values cannot be a bare polygon.
    are_triples = len(lengths) == 1 and min(lengths) % 2 == 1 and (min(lengths) - _BOX) % 3 == 0
    if flags <= {0, 1, 2}:
        # The corners of a polygon on the picture's border are at 0 or 1 as well.
        return 2 in flags or are_triples or min(lengths, default=0) >= _BOX + 3 * 3
    if are_triples and len(long[0].values) > _BOX + 3 and not _is_id(long[0].values[-1]):
        raise Error(
            f"{long[0].where}: this could be a box with keypoints or a polygon with a score; "
            "give kpt_shape in a data.yaml, or remove the scores"
        )
    return False


def _end_in_score_and_id(rows: Sequence[Row]) -> bool:
    """Whether the last two values of the even rows are these, and not a polygon's corner."""
    even = [row.values for row in rows if len(row.values) > _BOX and len(row.values) % 2 == 0]
    return all(_is_id(values[-1]) for values in even) and (
        any(values[-1] > 1 for values in even) or all(len(values) == _TRIANGLE for values in even)
    )


def _mark(row: Row, coordinates: Sequence[float]) -> Mark:
    if max(map(abs, coordinates)) > _LARGEST_FRACTION:
        raise Error(
            f"{row.where}: YOLO coordinates are fractions of the picture's size, not pixels"
        )
    if len(coordinates) == _BOX:
        box = around(*coordinates)
    else:
        box = bounds(list(zip(coordinates[::2], coordinates[1::2], strict=True)))
    return Mark(row.where, box, row.label, units=Units.FRACTIONS)


def marks_of(files: Sequence[Sequence[Row]], has_keypoints: bool) -> list[list[Mark]]:
    """For the rows of each file. `has_keypoints` is what the data file says, if there is one."""
    rows = [row for file in files for row in file]
    has_keypoints = has_keypoints or _show_keypoints(rows)
    trailing = 2 if _end_in_score_and_id(rows) else 0

    def coordinates(values: Sequence[float]) -> Sequence[float]:
        if has_keypoints or len(values) == _BOX:
            return values[:_BOX]
        return values[: len(values) - (1 if len(values) % 2 else trailing)]

    return [[_mark(row, coordinates(row.values)) for row in file] for file in files]
