"""The boxes around the shapes that labelling tools draw."""

import math
from collections.abc import Sequence

from hogscan._core import Error
from hogscan.boxes import Box, Size
from hogscan.labels.entries import number

Point = tuple[float, float]


def points_in(pairs: object, where: str) -> list[Point]:
    if not (isinstance(pairs, list) and pairs) or not all(
        isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs
    ):
        raise Error(f"{where}: the points must be pairs of x and y")
    return [(number(x, "x", where), number(y, "y", where)) for x, y in pairs]


def bounds(points: Sequence[Point]) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def around(x: float, y: float, width: float, height: float) -> Box:
    """From the centre and the size."""
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def scaled(box: Box, across: float, down: float) -> Box:
    return box[0] * across, box[1] * down, box[2] * across, box[3] * down


def turned(box: Box, degrees: float, pivot: Point | None = None) -> Box:
    """The bounds of `box` turned clockwise about `pivot`, or about its centre."""
    if not degrees % 360:
        return box
    left, top, right, bottom = box
    x, y = pivot or ((left + right) / 2, (top + bottom) / 2)
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    arms = [(across - x, down - y) for across in (left, right) for down in (top, bottom)]
    return bounds([(x + dx * cos - dy * sin, y + dx * sin + dy * cos) for dx, dy in arms])


def ellipse(x: float, y: float, radius_x: float, radius_y: float, degrees: float = 0) -> Box:
    """The bounds of an ellipse that is turned about its centre."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    across = math.hypot(radius_x * cos, radius_y * sin)
    down = math.hypot(radius_x * sin, radius_y * cos)
    return around(x, y, 2 * across, 2 * down)


def oriented(box: Box, stored: Size, orientation: int) -> Box:
    """Where a box in the stored picture lies once its EXIF orientation is applied."""
    left, top, right, bottom = box
    width, height = stored
    if orientation in (2, 3, 7, 8):
        left, right = width - right, width - left
    if orientation in (3, 4, 6, 7):
        top, bottom = height - bottom, height - top
    return (top, left, bottom, right) if orientation >= 5 else (left, top, right, bottom)
