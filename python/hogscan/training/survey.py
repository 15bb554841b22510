"""Reading every picture once, so that a bad one is reported before training starts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hogscan._core import Error
from hogscan.boxes import Size
from hogscan.io.images import ImageLike, as_bytes, as_pixels
from hogscan.training.backdrops import opacity_of
from hogscan.training.workers import Workers

_MOST_LISTED = 10
_THUMBNAIL = (16, 16)
# In grey levels. A thumbnail that varies less shows a blank wall, or noise.
_LEAST_CONTRAST = 1.5
# Of a plain rim, this share lies within so many grey levels.
_PLAIN_SHARE, _PLAIN_LEVELS = 0.4, 3


@dataclass(frozen=True, eq=False)
class Survey:
    size: Size
    grey: bool
    is_transparent: bool
    has_plain_rim: bool
    thumbnail: NDArray[np.uint8]

    @property
    def is_blank(self) -> bool:
        return bool(self.thumbnail.std() < _LEAST_CONTRAST)


def _has_plain_rim(grey: Image.Image) -> bool:
    pixels = np.asarray(grey)
    counts = np.bincount(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]))
    return bool(np.convolve(counts, np.ones(_PLAIN_LEVELS)).max() >= _PLAIN_SHARE * counts.sum())


def _look_at(image: ImageLike) -> Survey | str:
    try:
        image = as_pixels(image)
        pixels = as_bytes(image)
    except (Error, OSError) as error:
        return str(error)
    if not pixels.size:
        return f"an image of shape {pixels.shape} has no pixels"
    sample = pixels[::4, ::4]
    grey = pixels.ndim == 2 or bool((sample == sample[:, :, :1]).all())
    picture, opacity = Image.fromarray(pixels).convert("L"), opacity_of(image)
    if opacity is not None:
        picture = Image.composite(picture, Image.new("L", picture.size, 128), opacity)
    thumbnail = np.asarray(picture.resize(_THUMBNAIL, Image.Resampling.BOX))
    return Survey(picture.size, grey, opacity is not None, _has_plain_rim(picture), thumbnail)


def survey(images: Sequence[ImageLike], workers: Workers) -> list[Survey]:
    results = list(workers.map("Checking pictures", _look_at, images))
    if faults := [result for result in results if isinstance(result, str)]:
        listed = "\n  ".join(faults[:_MOST_LISTED])
        raise Error(f"{len(faults)} of {len(images)} pictures cannot be used:\n  {listed}")
    return [result for result in results if isinstance(result, Survey)]


def usual_size(pictures: Sequence[Survey]) -> Size:
    width, height = np.median([picture.size for picture in pictures], axis=0)
    return round(width), round(height)
