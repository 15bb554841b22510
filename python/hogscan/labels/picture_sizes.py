"""Checking from their headers that all labelled pictures are there, at the stated size."""

import os
import struct
from collections.abc import Sequence
from pathlib import Path

from PIL import ExifTags, Image, TiffImagePlugin

from hogscan._core import Error
from hogscan.boxes import Size
from hogscan.io.files import PathLike
from hogscan.io.images import as_pixels, opened_image
from hogscan.labels.entries import Entry, NotFound

MOST_LISTED = 20
_QUARTER_TURNS = (5, 6, 7, 8)
_PNG_SIGNATURE_BYTES = 8


def _has_metadata_chunk(png: PathLike) -> bool:
    with Path(png).open("rb") as file:
        file.seek(_PNG_SIGNATURE_BYTES)
        while len(header := file.read(8)) == 8:
            length, kind = struct.unpack(">I4s", header)
            if kind in (b"eXIf", b"zTXt", b"iTXt", b"tEXt", b"IEND"):
                return bool(kind != b"IEND")
            file.seek(length + 4, os.SEEK_CUR)
    return False


def _is_turned(picture: Image.Image, path: PathLike) -> bool:
    # Pillow decodes a whole PNG in search of EXIF data, which may follow the pixels.
    if picture.format == "PNG" and not _has_metadata_chunk(path):
        return False
    return picture.getexif().get(ExifTags.Base.Orientation) in _QUARTER_TURNS


def upright_size(path: PathLike) -> Size:
    with opened_image(path) as picture:
        width, height = picture.size
        if isinstance(picture, TiffImagePlugin.TiffImageFile):
            # Whether `size` is already turned depends on Pillow's version.
            width = picture.tag_v2[TiffImagePlugin.IMAGEWIDTH]
            height = picture.tag_v2[TiffImagePlugin.IMAGELENGTH]
        return (height, width) if _is_turned(picture, path) else (width, height)


def _checked_size(entry: Entry) -> Size:
    image = entry.image
    if isinstance(image, NotFound):
        raise Error(image.reason)
    if not isinstance(image, str | os.PathLike):
        height, width = as_pixels(image).shape[:2]
        return width, height
    size = upright_size(image)
    if any(stated not in (0, real) for stated, real in zip(entry.size, size, strict=True)):
        advice = " (boxes must be for the upright picture, with its EXIF rotation applied)"
        raise Error(
            "{} is {}x{}, but its label says {:g}x{:g}".format(image, *size, *entry.size)
            + advice * (entry.size == size[::-1])
        )
    return size


def picture_sizes(entries: Sequence[Entry]) -> list[Size]:
    """The upright size of each picture, or one Error about all that cannot be used."""
    sizes, faults = [], []
    for entry in entries:
        try:
            sizes.append(_checked_size(entry))
        except Error as error:
            faults.append(f"{entry.where}: {error}")
        except OSError as error:
            faults.append(f"{entry.where}: {error.filename}: {error.strerror}")
    if faults:
        more = [f"and {len(faults) - MOST_LISTED} more"] * (len(faults) > MOST_LISTED)
        heading = f"{len(faults)} of {len(entries)} pictures cannot be used:"
        raise Error("\n  ".join([heading, *faults[:MOST_LISTED], *more]))
    return sizes
