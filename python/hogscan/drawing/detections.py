"""Detections drawn on their picture."""

import colorsys
import math
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hogscan.detections import Detections
from hogscan.io.images import ImageLike, as_bytes

Colour = tuple[int, int, int]

_GREEN_HUE = 0.4
# The golden angle keeps any number of hues apart.
_HUE_STEP = 0.381966


def _colour_of(class_index: int) -> Colour:
    """Light enough for black text."""
    hue = (_GREEN_HUE + class_index * _HUE_STEP) % 1
    saturation = 0.55 if 0.58 < hue < 0.8 else (1, 0.7)[class_index // 8 % 2] * 0.85
    red, green, blue = (round(255 * part) for part in colorsys.hsv_to_rgb(hue, saturation, 1))
    return (red, green, blue) if class_index else (0, 230, 90)


def _caption(found: Detections, index: int) -> str:
    name = "" if found.labels is None else f"{found.labels[index]} "
    if found.probabilities is None:
        return f"{name}{found.scores[index]:.2f}"
    return f"{name}{found.probabilities[index]:.0%}"


def draw(
    image: ImageLike, found: Detections, colour: Colour | None = None, *, bgr: bool = False
) -> Image.Image:
    """A new upright RGB picture with each box, its class, and its probability or else its score.

    Each class has a colour of its own, unless one is given. Where objects are turned, a line points
    to the top of each. `bgr` says that an array's channels are in OpenCV's order.
    """
    pixels = as_bytes(image)
    is_reversed = bgr and isinstance(image, np.ndarray) and pixels.ndim == 3
    picture = Image.fromarray(pixels[:, :, ::-1] if is_reversed else pixels).convert("RGB")
    pen = ImageDraw.Draw(picture)
    line = max(2, round(max(picture.size) / 400))
    font_of = cache(ImageFont.load_default)
    for index, (box, _) in reversed(list(enumerate(found))):
        ink = colour or _colour_of(0 if found.classes is None else int(found.classes[index]))
        left, top, right, bottom = (round(edge) for edge in box.tolist())
        # A small box gets a thinner line and smaller text, which would else hide its neighbours.
        own_line = min(line, max(2, round(max(right - left, bottom - top) / 25)))
        pen.rectangle(
            (left, top, max(left, right - 1), max(top, bottom - 1)), outline=ink, width=own_line
        )
        if found.angles is not None and found.angles.any():
            x, y, angle = (left + right) / 2, (top + bottom) / 2, math.radians(found.angles[index])
            reach = min(right - left, bottom - top) / 2
            pen.line(
                (x, y, x - reach * math.sin(angle), y - reach * math.cos(angle)), ink, own_line
            )
        text, font = " ".join(_caption(found, index).split()), font_of(6 * own_line)
        _, _, width, height = font.getbbox(text)
        tag_left = max(min(left, picture.width - width - 2 * own_line), 0)
        tag_top = max(top - height - own_line, 0)
        pen.rectangle(
            (tag_left, tag_top, tag_left + width + 2 * own_line, tag_top + height + own_line),
            fill=ink,
        )
        pen.text((tag_left + own_line, tag_top), text, fill="black", font=font)
    return picture
