"""Detections drawn on their picture."""

from PIL import Image, ImageDraw, ImageFont

from hogscan.detections import Detections
from hogscan.io.images import ImageLike, as_bytes

_GREEN = (0, 230, 90)


def draw(image: ImageLike, found: Detections, colour: tuple[int, int, int] = _GREEN) -> Image.Image:
    """A new upright RGB picture with each box and its score."""
    picture = Image.fromarray(as_bytes(image)).convert("RGB")
    pen = ImageDraw.Draw(picture)
    line = max(2, round(max(picture.size) / 400))
    font = ImageFont.load_default(6 * line)
    for box, score in reversed(list(found)):
        left, top, right, bottom = (round(edge) for edge in box.tolist())
        pen.rectangle(
            (left, top, max(left, right - 1), max(top, bottom - 1)), outline=colour, width=line
        )
        text = f"{score:.2f}"
        _, _, width, height = font.getbbox(text)
        tag_top = max(top - height - line, 0)
        pen.rectangle(
            (left, tag_top, left + width + 2 * line, tag_top + height + line), fill=colour
        )
        pen.text((left + line, tag_top), text, fill="black", font=font)
    return picture
