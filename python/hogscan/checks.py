"""Checking arguments, so that a bad one is refused by its name. The core checks their ranges."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from hogscan._core import Error
from hogscan.boxes import Box, Size

_NUMBERS = (int, float, np.integer, np.floating)


def whole_number(name: str, value: Any) -> int:
    """Refuses what the core's 32-bit integers cannot take, by name."""
    if isinstance(value, _NUMBERS) and -(2**31) < value < 2**31 and value == int(value):
        return int(value)
    raise Error(f"{name} must be a whole number below 2**31, not {value!r}")


def number(name: str, value: Any) -> float:
    """Refuses by name what the core cannot take as a real number."""
    if not isinstance(value, str | bytes):
        with suppress(TypeError, ValueError, OverflowError):
            return float(value)
    raise Error(f"{name} must be a number, not {value!r}")


def pair(name: str, value: int | Size) -> Size:
    """Such as width and height, from one number or from both."""
    sides = list(value) if isinstance(value, Iterable) else [value, value]
    if len(sides) != 2:
        raise Error(f"{name} must be one number, or width and height, not {value!r}")
    return whole_number(name, sides[0]), whole_number(name, sides[1])


def corners(name: str, value: Any) -> Box:
    edges = list(value) if isinstance(value, Iterable) else []
    if len(edges) != 4:
        raise Error(f"{name} must be x0, y0, x1, y1, not {value!r}")
    x0, y0, x1, y1 = (number(f"each edge of {name}", edge) for edge in edges)
    return x0, y0, x1, y1


def pixel_corners(name: str, value: Any) -> Box:
    x0, y0, x1, y1 = box = corners(name, value)
    if 0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1:
        raise Error(f"{name} is in pixels, not in fractions of the picture; got {value!r}")
    return box


def flag(name: str, value: Any) -> bool:
    if isinstance(value, str | bytes):
        raise Error(f"{name} must be True or False, not {value!r}")
    return bool(value)


def names(name: str, value: Any) -> list[str]:
    """From one name or several."""
    given = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not all(isinstance(one, str) for one in given):
        raise Error(f"{name} must be text, or a list of names, not {value!r}")
    return list(map(str, given))


def known_options(kind: Any, given: dict[str, Any]) -> dict[str, Any]:
    """Refuses keywords that are no fields of the dataclass `kind`, and lists those that are."""
    if unknown := given.keys() - (known := kind.__dataclass_fields__.keys()):
        raise TypeError(f"{min(unknown)!r} is no option; these are: {', '.join(known)}")
    return given
