"""Checking from their headers that all labelled pictures are there, at the stated size."""

import os
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import ExifTags, Image, TiffImagePlugin

from hogscan._core import Error
from hogscan.boxes import Size
from hogscan.io.files import PathLike
from hogscan.io.images import as_pixels, opened_image
from hogscan.labels.entries import Entry, NotFound, Units

MOST_LISTED = 20
_QUARTER_TURNS = (5, 6, 7, 8)
_PNG_SIGNATURE_BYTES = 8


@dataclass(frozen=True)
class Header:
    """A picture's size as stored, and the EXIF orientation that sets it upright."""

    stored: Size
    orientation: int = 1

    @property
    def upright(self) -> Size:
        return self.stored[::-1] if self.orientation in _QUARTER_TURNS else self.stored


def _has_metadata_chunk(png: PathLike) -> bool:
    with Path(png).open("rb") as file:
        file.seek(_PNG_SIGNATURE_BYTES)
        while len(header := file.read(8)) == 8:
            length, kind = struct.unpack(">I4s", header)
            if kind in (b"eXIf", b"zTXt", b"iTXt", b"tEXt", b"IEND"):
                return bool(kind != b"IEND")
            file.seek(length + 4, os.SEEK_CUR)
    return False


def _orientation(picture: Image.Image, path: PathLike) -> int:
    # Pillow decodes a whole PNG in search of EXIF data, which may follow the pixels.
    if picture.format == "PNG" and not _has_metadata_chunk(path):
        return 1
    orientation = picture.getexif().get(ExifTags.Base.Orientation, 1)
    return int(orientation) if orientation in range(1, 9) else 1


def read_header(path: PathLike) -> Header:
    with opened_image(path) as picture:
        width, height = picture.size
        if isinstance(picture, TiffImagePlugin.TiffImageFile):
            # Whether `size` is already turned depends on Pillow's version.
            width = picture.tag_v2[TiffImagePlugin.IMAGEWIDTH]
            height = picture.tag_v2[TiffImagePlugin.IMAGELENGTH]
        return Header((width, height), _orientation(picture, path))


def _states(entry: Entry, size: Size) -> bool:
    return all(stated in (0, real) for stated, real in zip(entry.size, size, strict=True))


def _boxes_fit(entry: Entry, size: Size) -> bool:
    corners = (mark.box[2:] for mark in entry.marks if mark.units is Units.PIXELS)
    return all(x <= size[0] + 1 and y <= size[1] + 1 for x, y in corners)


def _may_state_stored_size(entry: Entry, header: Header) -> bool:
    """Otherwise the boxes, like the size, could be for the picture on its side."""
    must_be_upright = _boxes_fit(entry, header.upright) and not _boxes_fit(entry, header.stored)
    return entry.size_may_be_stored or must_be_upright


def _checked_header(entry: Entry) -> Header:
    image = entry.image
    if isinstance(image, NotFound):
        raise Error(image.reason)
    if not isinstance(image, str | os.PathLike):
        height, width = as_pixels(image).shape[:2]
        return Header((width, height))
    header = read_header(image)
    if _states(entry, header.upright) or (
        _states(entry, header.stored) and _may_state_stored_size(entry, header)
    ):
        return header
    advice = " (boxes must be for the upright picture, with its EXIF rotation applied)"
    raise Error(
        "{} is {}x{}, but its label says {:g}x{:g}".format(image, *header.upright, *entry.size)
        + advice * (entry.size == header.upright[::-1])
    )


def checked_headers(entries: Sequence[Entry]) -> list[Header]:
    """The header of each picture, or one Error about all that cannot be used."""
    headers, faults = [], []
    for entry in entries:
        try:
            headers.append(_checked_header(entry))
        except Error as error:
            faults.append(f"{entry.where}: {error}")
        except OSError as error:
            faults.append(f"{entry.where}: {error.filename}: {error.strerror}")
    if faults:
        more = [f"and {len(faults) - MOST_LISTED} more"] * (len(faults) > MOST_LISTED)
        heading = f"{len(faults)} of {len(entries)} pictures cannot be used:"
        raise Error("\n  ".join([heading, *faults[:MOST_LISTED], *more]))
    return headers
