"""What all readers share: the limit on size, and turning stored pixels upright."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hogscan._core import MAX_PIXELS, Error
from hogscan.io.files import PathLike

Pixels = NDArray[Any]

_QUARTER_TURNS = (5, 6, 7, 8)
_MIRRORED = (2, 3, 6, 7)
_FLIPPED = (3, 4, 7, 8)


@dataclass(frozen=True)
class Header:
    """What a picture file says of its shape."""

    #: Width and height before `orientation` is applied.
    stored_size: tuple[int, int]
    #: As in EXIF, from 1 to 8.
    orientation: int

    @property
    def upright_size(self) -> tuple[int, int]:
        return self.stored_size[::-1] if self.orientation in _QUARTER_TURNS else self.stored_size

    @property
    def reversed_axes(self) -> tuple[bool, bool]:
        """Whether the upright picture's x, and its y, run against the stored order."""
        return self.orientation in _MIRRORED, self.orientation in _FLIPPED


def known_orientation(tag: object) -> int:
    """A value that EXIF does not define leaves the picture as it is stored."""
    return next((known for known in range(1, 9) if tag == known), 1)


def upright(stored: Pixels, orientation: int) -> Pixels:
    pixels = stored.swapaxes(0, 1) if orientation in _QUARTER_TURNS else stored
    down, across = -1 if orientation in _FLIPPED else 1, -1 if orientation in _MIRRORED else 1
    return np.ascontiguousarray(pixels[::down, ::across])


def as_rgba(grey_and_alpha: Pixels) -> Pixels:
    return grey_and_alpha[:, :, [0, 0, 0, 1]]


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise Error(f"the image is {width}x{height}; the limit is {MAX_PIXELS:,.0f} pixels")


class UnknownFormatError(Exception):
    """No decoder of pictures recognises the file."""


@contextmanager
def naming_failures(path: PathLike) -> Iterator[None]:
    """Any failure to decode becomes an Error that names the file."""
    try:
        yield
    except UnknownFormatError:
        raise Error(f"{os.fspath(path)}: not an image in a known format") from None
    except MemoryError:
        raise
    except Exception as error:  # The decoders raise many kinds.
        raise Error(f"{os.fspath(path)}: cannot read the image: {str(error).strip()}") from None
