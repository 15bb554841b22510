"""Something to stand behind cut-outs with transparency, whose hidden pixels mean nothing."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from hogscan.boxes import Size
from hogscan.io.images import ImageLike, Pixels, as_bytes, as_pixels

_MOST_PATCHES = 24


def opacity_of(crop: ImageLike) -> Image.Image | None:
    """The upright crop's alpha channel, or None if it hides nothing."""
    pixels = as_pixels(crop)
    if pixels.shape[2] != 4:
        return None
    alpha = pixels[:, :, 3]
    # Some cameras fill an unused fourth channel with zeros.
    if alpha.min() == alpha.max():
        return None
    return Image.fromarray((alpha * (255 / float(alpha.max()))).round().astype(np.uint8))


def cut_backdrops(
    negatives: Sequence[ImageLike], size: Size, random: np.random.Generator
) -> list[Image.Image]:
    """Parts of the negatives, and as many plain ones from black to white."""
    patches = []
    for index in random.integers(len(negatives), size=_MOST_PATCHES):
        picture = Image.fromarray(as_bytes(negatives[index])).convert("RGB")
        part = np.multiply(size, min(*np.divide(picture.size, size), random.uniform(1, 3)))
        left, top = random.random(2) * np.maximum(picture.size - part, 0)
        right, bottom = np.minimum(part + np.array([left, top]), picture.size)
        patches.append(picture.resize(size, Image.Resampling.BILINEAR, (left, top, right, bottom)))
    return patches + plain_backdrops(size)


def plain_backdrops(size: Size) -> list[Image.Image]:
    greys = np.linspace(0, 255, _MOST_PATCHES).astype(int).tolist()
    return [Image.new("RGB", size, (grey,) * 3) for grey in greys]


def versions_of(
    crop: ImageLike,
    size: Size,
    backdrops: list[Image.Image],
    count: int,
    random: np.random.Generator,
) -> list[Pixels]:
    """The crop at this size: once, or if it is transparent, in front of `count` backdrops."""
    crop = as_pixels(crop)
    picture, opacity = Image.fromarray(as_bytes(crop)), opacity_of(crop)
    if opacity is None:
        return [np.asarray(picture.resize(size, Image.Resampling.BICUBIC))]
    picture = picture.convert("RGB")
    picture.putalpha(opacity)
    picture = picture.resize(size, Image.Resampling.BICUBIC)
    chosen = random.choice(len(backdrops), count)
    return [
        np.asarray(Image.composite(picture.convert("RGB"), backdrops[i], picture)) for i in chosen
    ]
