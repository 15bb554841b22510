"""Reading a picture file with the library that delivers all of its bits."""

import os
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import numpy as np
from PIL import ImageFile, TiffImagePlugin

from hogscan.boxes import Size
from hogscan.io.files import PathLike
from hogscan.io.levels import to_levels
from hogscan.io.pillow import all_bits, open_picture, orientation_of, our_pixel_limit
from hogscan.io.pixels import (
    Header,
    Pixels,
    UnknownFormatError,
    as_rgba,
    check_size,
    naming_failures,
)

if TYPE_CHECKING:
    from hogscan.io.tiff import Tiff

_PNG_SIGNATURE_BYTES = 8


@contextmanager
def opened_file(path: PathLike) -> Iterator[BinaryIO]:
    with Path(path).open("rb") as file, our_pixel_limit, naming_failures(path):
        yield file


def as_tiff(file: BinaryIO) -> "Tiff | None":
    start = file.read(4)
    file.seek(0)
    if start not in TiffImagePlugin.PREFIXES:
        return None
    from hogscan.io.tiff import Tiff  # Importing tifffile takes as long as several scans.

    return Tiff(file)


def _heif_samples(file: BinaryIO) -> Pixels:
    """libheif turns the picture upright."""
    import pi_heif

    file.seek(0)
    heif = pi_heif.open_heif(file, convert_hdr_to_8bit=False)
    samples = np.array(heif)  # A view would not keep the decoder's memory alive.
    return as_rgba(samples) if samples.shape[2:] == (2,) else samples


def _deep_jpeg_2000(file: BinaryIO) -> Pixels | None:
    """Pillow reduces its colour to 8 bits. None if it has no more, or PyAV is not installed."""
    try:
        import av
    except ImportError:
        return None
    file.seek(0)
    with av.open(file, "r", format="j2k_pipe") as container:
        layout = container.streams.video[0].codec_context.format
        if layout is None or layout.components[0].bits <= 8:
            return None
        return next(container.decode(video=0)).to_ndarray(format="rgb48le")


def _samples(picture: ImageFile.ImageFile, file: BinaryIO) -> Pixels:
    if picture.format == "HEIF":
        return _heif_samples(file)
    is_colour_jpeg_2000 = picture.format == "JPEG2000" and picture.mode in ("RGB", "RGBA")
    if is_colour_jpeg_2000 and (deep := _deep_jpeg_2000(file)) is not None:
        return deep
    return all_bits(picture, lambda: open_picture(file))


class Reduced(NamedTuple):
    """Upright pixels that are `reduction` times smaller than the picture of this header."""

    pixels: Pixels
    reduction: int = 1
    header: Header | None = None


def read_reduced(path: PathLike, allowed_for: Callable[[Size], int]) -> Reduced:
    """A JPEG is decoded as much smaller as is allowed for its size, by 2, 4 or 8."""
    with opened_file(path) as file:
        if tiff := as_tiff(file):
            return Reduced(tiff.read(next(tiff.planes())))
        picture = open_picture(file)
        check_size(*(size := picture.size))
        if picture.format in ("JPEG", "MPO") and (allowed := allowed_for(size)) > 1:
            picture.draft(None, (max(size[0] // allowed, 1), max(size[1] // allowed, 1)))
        reduction = round(max(size) / max(picture.size))
        header = Header(size, orientation_of(picture)) if reduction > 1 else None
        return Reduced(to_levels(_samples(picture, file)), reduction, header)


def read_picture(path: PathLike) -> Pixels:
    return read_reduced(path, lambda _: 1).pixels


def _has_metadata_chunk(png: BinaryIO) -> bool:
    png.seek(_PNG_SIGNATURE_BYTES)
    while len(header := png.read(8)) == 8:
        length, kind = struct.unpack(">I4s", header)
        if kind in (b"eXIf", b"zTXt", b"iTXt", b"tEXt", b"IEND"):
            return bool(kind != b"IEND")
        png.seek(length + 4, os.SEEK_CUR)
    return False


def read_header(path: PathLike) -> Header:
    """The shape of what `read_image` gives. HEIF and AVIF count as their decoders deliver them."""
    with opened_file(path) as file:
        if tiff := as_tiff(file):
            return next(tiff.planes()).header
        picture = open_picture(file)
        # Pillow decodes a whole PNG in search of EXIF data, which may follow the pixels.
        if picture.format == "PNG" and not _has_metadata_chunk(file):
            return Header(picture.size, 1)
        return Header(picture.size, orientation_of(picture))


def read_profile(path: PathLike) -> bytes | None:
    """Its ICC colour profile."""
    with opened_file(path) as file:
        if tiff := as_tiff(file):
            return tiff.profile()
        return open_picture(file).info.get("icc_profile")


def is_picture(path: PathLike) -> bool:
    """Whether a decoder of pictures claims the file, which may yet prove damaged."""
    # The decoders raise many kinds.
    with suppress(Exception), Path(path).open("rb") as file, our_pixel_limit:
        try:
            # Pillow recognises MPEG, but cannot decode it.
            return bool(as_tiff(file)) or open_picture(file).format != "MPEG"
        except UnknownFormatError:
            return False
    return True
