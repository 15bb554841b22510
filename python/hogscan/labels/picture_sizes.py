"""Checking from their headers that all labelled pictures are there, at the stated size."""

import os
from collections.abc import Sequence

from hogscan._core import Error
from hogscan.boxes import Size
from hogscan.io.images import as_pixels
from hogscan.io.picture_files import read_header
from hogscan.io.pixels import Header
from hogscan.labels.entries import Entry, NotFound, Units

MOST_LISTED = 20


def _states(entry: Entry, size: Size) -> bool:
    return all(stated in (0, real) for stated, real in zip(entry.size, size, strict=True))


def _boxes_fit(entry: Entry, size: Size) -> bool:
    corners = (mark.box[2:] for mark in entry.marks if mark.units is Units.PIXELS)
    return all(x <= size[0] + 1 and y <= size[1] + 1 for x, y in corners)


def _may_state_stored_size(entry: Entry, header: Header) -> bool:
    """Otherwise the boxes, like the size, could be for the picture on its side."""
    must_be_upright = _boxes_fit(entry, header.upright_size) and not _boxes_fit(
        entry, header.stored_size
    )
    return entry.size_may_be_stored or must_be_upright


def _checked_header(entry: Entry) -> Header:
    image = entry.image
    if isinstance(image, NotFound):
        raise Error(image.reason)
    if not isinstance(image, str | os.PathLike):
        height, width = as_pixels(image).shape[:2]
        return Header((width, height), 1)
    header = read_header(image)
    if _states(entry, header.upright_size) or (
        _states(entry, header.stored_size) and _may_state_stored_size(entry, header)
    ):
        return header
    advice = " (boxes must be for the upright picture, with its EXIF rotation applied)"
    raise Error(
        "{} is {}x{}, but its label says {:g}x{:g}".format(image, *header.upright_size, *entry.size)
        + advice * (entry.size == header.upright_size[::-1])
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
