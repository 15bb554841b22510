"""From arrays, Pillow images and files to the pixels that the core takes.

The decoders are imported on first use, so that detection on an array loads only NumPy.
"""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hogscan._core import Error, to_bytes
from hogscan.io.files import PathLike
from hogscan.io.levels import to_levels
from hogscan.io.pixels import Pixels as Pixels
from hogscan.io.pixels import check_size

if TYPE_CHECKING:
    from PIL import Image

ImageLike: TypeAlias = "Pixels | Image.Image | PathLike"

TIFF_SUFFIXES = frozenset(
    {".bif", ".btf", ".lsm", ".ndpi", ".ptif", ".qptiff", ".stk", ".svs", ".tf2", ".tf8", ".tif",
     ".tiff"}
)  # fmt: skip
IMAGE_SUFFIXES = TIFF_SUFFIXES | frozenset(
    {".apng", ".avif", ".avifs", ".blp", ".bmp", ".bw", ".cur", ".dcx", ".dds", ".dib", ".fit",
     ".fits", ".flc", ".fli", ".ftc", ".ftu", ".gbr", ".gif", ".heic", ".heics", ".heif", ".heifs",
     ".hif", ".icb", ".icns", ".ico", ".im", ".j2c", ".j2k", ".jfif", ".jif", ".jp2", ".jpc",
     ".jpe", ".jpeg", ".jpf", ".jpg", ".jpx", ".mpo", ".msp", ".pbm", ".pcd", ".pcx", ".pfm",
     ".pgm", ".png", ".pnm", ".ppm", ".psd", ".pxr", ".qoi", ".ras", ".rgb", ".rgba", ".sgi",
     ".tga", ".vda", ".vst", ".webp", ".xbm", ".xpm"}
)  # fmt: skip
_CORE_TYPES = frozenset(map(np.dtype, (np.uint8, np.uint16, np.float32, np.float64)))


def _decoded(image: object) -> Pixels:
    if isinstance(image, str | os.PathLike):
        return read_image(image)
    if "PIL.Image" in sys.modules and isinstance(image, sys.modules["PIL.Image"].Image):
        from hogscan.io.pillow import upright_samples

        return to_levels(upright_samples(image))
    raise Error(f"an image is an array, a Pillow image or a path, not {type(image).__name__}")


def as_pixels(image: ImageLike) -> Pixels:
    """Height x width x channels, without a copy wherever the core can read the array as it is."""
    if not isinstance(image, np.ndarray):
        image = _decoded(image)
    if image.ndim != 2 and (image.ndim != 3 or image.shape[2] not in (1, 3, 4)):
        raise Error(
            f"an image is height x width, with 1, 3 or 4 channels last; got shape {image.shape}"
        )
    check_size(image.shape[1], image.shape[0])  # Before any copy.
    if image.dtype not in _CORE_TYPES:
        if image.dtype.kind == "f":
            image = image.astype(np.float32)
        elif image.dtype.newbyteorder() == np.uint16:
            image = image.astype(np.uint16)
        else:
            raise Error(f"an image is uint8, uint16, or float in 0..1; got dtype {image.dtype}")
    if 0 in image.strides and any(
        stride == 0 and length > 1
        for stride, length in zip(image.strides, image.shape, strict=True)
    ):
        image = image.copy()
    return image if image.ndim == 3 else image[:, :, None]


def as_bytes(image: ImageLike) -> NDArray[np.uint8]:
    """8-bit grey (height x width) or RGB, as a scan sees it."""
    pixels = as_pixels(image)
    pixels = pixels[:, :, :3] if pixels.dtype == np.uint8 else to_bytes(pixels)
    return pixels[:, :, 0] if pixels.shape[2] == 1 else pixels


def read_image(path: PathLike) -> Pixels:
    """The upright picture in a file, or the first of several, as an array that `detect` takes."""
    from hogscan.io.picture_files import read_picture

    return read_picture(path)
