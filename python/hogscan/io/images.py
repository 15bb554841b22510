"""From arrays, Pillow images and files to the pixels that the core takes."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hogscan._core import MAX_PIXELS, Error
from hogscan.io.files import PathLike

if TYPE_CHECKING:
    from PIL import Image

Pixels = NDArray[Any]
ImageLike: TypeAlias = "Pixels | Image.Image | PathLike"

IMAGE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".jfif", ".jpe", ".jpeg", ".jpg", ".pbm", ".pgm",
     ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
)  # fmt: skip
_CORE_TYPES = frozenset(map(np.dtype, (np.uint8, np.uint16, np.float32, np.float64)))
_PILLOWS_DEFAULT_LIMIT = 2**30 // 12


class _PixelLimit:
    """Raises Pillow's default limit to ours while any thread reads. A program's own limit stays."""

    def __init__(self) -> None:
        self._reset()
        os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._lock = threading.Lock()
        self._readers = 0
        self._raised = False

    def __enter__(self) -> None:
        from PIL import Image

        with self._lock:
            self._readers += 1
            if Image.MAX_IMAGE_PIXELS == _PILLOWS_DEFAULT_LIMIT:
                Image.MAX_IMAGE_PIXELS, self._raised = int(MAX_PIXELS), True

    def __exit__(self, *_: object) -> None:
        from PIL import Image

        with self._lock:
            self._readers -= 1
            if self._raised and not self._readers:
                Image.MAX_IMAGE_PIXELS, self._raised = _PILLOWS_DEFAULT_LIMIT, False


_our_pixel_limit = _PixelLimit()


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise Error(f"the image is {width}x{height}; the limit is {MAX_PIXELS:,.0f} pixels")


def as_pixels(image: ImageLike) -> Pixels:
    """Height x width x channels, without a copy wherever the core can read the array as it is."""
    if isinstance(image, str | os.PathLike):
        image = read_image(image)
    elif "PIL.Image" in sys.modules and isinstance(image, sys.modules["PIL.Image"].Image):
        image = _upright_array(image)
    if not isinstance(image, np.ndarray):
        raise Error(f"an image is an array, a Pillow image or a path, not {type(image).__name__}")
    if image.ndim != 2 and (image.ndim != 3 or image.shape[2] not in (1, 3, 4)):
        raise Error(
            f"an image is height x width, with 1, 3 or 4 channels last; got shape {image.shape}"
        )
    _check_size(image.shape[1], image.shape[0])  # Before any copy.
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
    """8-bit grey (height x width) or RGB, on the scale that the core gives each pixel type."""
    pixels = as_pixels(image)[:, :, :3]
    if pixels.dtype == np.uint16:
        white = 2 ** max(8, int(pixels.max(initial=0)).bit_length()) - 1
        pixels = pixels * np.float32(1 / white)
    elif pixels.dtype != np.uint8 and not -0.01 <= pixels.min() <= pixels.max() <= 1.01:
        raise Error(
            f"a float image must be in the range 0..1, but this one runs from {pixels.min()} to "
            f"{pixels.max()}; scale it, or convert it to uint8"
        )
    if pixels.dtype != np.uint8:
        pixels = (pixels.clip(0, 1) * 255 + 0.5).astype(np.uint8)
    return pixels[:, :, 0] if pixels.shape[2] == 1 else pixels


def _upright_array(picture: Image.Image) -> Pixels:
    from PIL import ExifTags, ImageOps

    _check_size(*picture.size)
    picture.load()  # Pillow turns a TIFF while it loads, and then drops the tag.
    if picture.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        picture = ImageOps.exif_transpose(picture) or picture
    if picture.mode == "I":
        lowest, highest = picture.getextrema()
        if not (
            isinstance(highest, int) and isinstance(lowest, int) and 0 <= lowest <= highest < 65536
        ):
            raise Error(f"an integer image must fit 16 bits; this one is {lowest}..{highest}")
        return np.asarray(picture).astype(np.uint16)
    if picture.mode in ("1", "LA"):
        picture = picture.convert("L")
    elif picture.mode in ("P", "PA"):
        picture = picture.convert("RGBA")
    elif picture.mode not in ("L", "RGB", "RGBA", "F") and not picture.mode.startswith("I;16"):
        picture = picture.convert("RGB")
    return np.asarray(picture)


@contextmanager
def opened_image(path: PathLike) -> Iterator[Image.Image]:
    """Any failure to decode becomes an Error that names the file."""
    from PIL import Image, UnidentifiedImageError

    with Path(path).open("rb") as file, _our_pixel_limit:
        try:
            yield Image.open(file)
        except UnidentifiedImageError:
            raise Error(f"{os.fspath(path)}: not an image in a known format") from None
        except MemoryError:
            raise
        except Exception as error:  # Pillow's decoders raise many kinds.
            raise Error(f"{os.fspath(path)}: cannot read the image: {error}") from None


def read_image(path: PathLike) -> Pixels:
    """The upright picture in a file, as an array that `detect` takes."""
    with opened_image(path) as picture:
        return _upright_array(picture)


def files_under(folder: PathLike, suffixes: frozenset[str] = IMAGE_SUFFIXES) -> list[Path]:
    """Sorted, at any depth, and without hidden files such as macOS's `._` copies."""

    def fail(error: OSError) -> None:
        raise error

    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = [name for name in folders if not name.startswith(".")]
        visible = (Path(parent, name) for name in names if not name.startswith("."))
        found += (path for path in visible if path.suffix.lower() in suffixes)
    return sorted(found)
