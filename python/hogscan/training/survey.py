"""Reading every picture once, so that a bad one is reported before training starts."""

from collections.abc import Sequence
from dataclasses import dataclass

from hogscan._core import Error
from hogscan.boxes import Size
from hogscan.io.images import ImageLike, as_bytes
from hogscan.training.workers import Workers

_MOST_LISTED = 10


@dataclass(frozen=True)
class Survey:
    size: Size
    grey: bool


def _look_at(image: ImageLike) -> Survey | str:
    try:
        pixels = as_bytes(image)
    except (Error, OSError) as error:
        return str(error)
    if not pixels.size:
        return f"an image of shape {pixels.shape} has no pixels"
    sample = pixels[::4, ::4]
    grey = pixels.ndim == 2 or bool((sample == sample[:, :, :1]).all())
    return Survey((pixels.shape[1], pixels.shape[0]), grey)


def survey(images: Sequence[ImageLike], workers: Workers) -> list[Survey]:
    results = list(workers.map("Checking pictures", _look_at, images))
    if faults := [result for result in results if isinstance(result, str)]:
        listed = "\n  ".join(faults[:_MOST_LISTED])
        raise Error(f"{len(faults)} of {len(images)} pictures cannot be used:\n  {listed}")
    return [result for result in results if isinstance(result, Survey)]
