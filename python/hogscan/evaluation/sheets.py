"""Contact sheets of mistakes, each in its surroundings."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hogscan.boxes import Floats, centres, sides
from hogscan.evaluation.results import Matched, Mistake
from hogscan.io.images import as_bytes

_TILE = 160
_LINE = 16
_GAP = 6
_COLUMNS = 8
_CONTEXT = 1.7
_PAPER, _INK = "white", "black"
_LABELLED, _IGNORED, _FALSE, _MISSED = "#00e65a", "#9e9e9e", "#ff3b30", "#ffd60a"


def _tile(picture: Image.Image, own: Matched, box: Floats, colour: str) -> Image.Image:
    side = max(float(sides(box).max()) * _CONTEXT, 1)
    # A box that lies far past the border must not ask for a huge cut.
    side = min(side, _CONTEXT * max(picture.size))
    corner, zoom = centres(box) - side / 2, _TILE / side
    shrink = max(1, int(side / _TILE))
    left, top = (corner / shrink).tolist()
    tile = picture.reduce(shrink).transform(
        (_TILE, _TILE),
        Image.Transform.EXTENT,
        (left, top, left + side / shrink, top + side / shrink),
        Image.Resampling.BICUBIC,
    )
    pen = ImageDraw.Draw(tile)
    layers = [(own.scene.ignored, _IGNORED, 1), (own.scene.boxes, _LABELLED, 1), (box, colour, 2)]
    for boxes, outline, width in layers:
        corners = np.sort((np.reshape(boxes, (-1, 2, 2)) - corner) * zoom, axis=1)
        for edges in corners.clip(-_TILE, 2 * _TILE).reshape(-1, 4).tolist():
            pen.rectangle(edges, outline=outline, width=width)
    return tile


def _shortened(text: str, font: ImageFont.FreeTypeFont | ImageFont.ImageFont) -> str:
    """Both ends of a file name tell it from its neighbours."""
    text = "".join(letter if letter.isprintable() else "?" for letter in text)
    kept, shown = len(text) // 2, text
    while font.getlength(shown) > _TILE:
        kept -= 1
        shown = f"{text[:kept]}...{text[-kept:]}"
    return shown


def contact_sheet(
    title: str, mistakes: Sequence[Mistake], matched: Sequence[Matched], *, are_misses: bool
) -> Image.Image:
    """In the order given. Only one picture is in memory at a time."""
    pitch_x, pitch_y, top = _TILE + _GAP, _TILE + 2 * _LINE + _GAP, 2 * _LINE
    rows = -(-len(mistakes) // _COLUMNS)
    sheet = Image.new("RGB", (_GAP + _COLUMNS * pitch_x, top + rows * pitch_y), _PAPER)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(12)
    pen.text((_GAP, _GAP), title, _INK, ImageFont.load_default(_LINE))
    by_scene = sorted(enumerate(mistakes), key=lambda item: item[1].scene_index)
    for index, group in groupby(by_scene, key=lambda item: item[1].scene_index):
        own = matched[index]
        picture = Image.fromarray(as_bytes(own.scene.image)).convert("RGB")
        for place, mistake in group:
            x, y = _GAP + place % _COLUMNS * pitch_x, top + place // _COLUMNS * pitch_y
            sheet.paste(_tile(picture, own, mistake.box, _MISSED if are_misses else _FALSE), (x, y))
            score = "not found" if mistake.score is None else f"score {mistake.score:.2f}"
            lines = [f"{score}, {sides(mistake.box)[1]:.0f} px", Path(own.scene.name(index)).name]
            lines[0] += "" if mistake.label is None else f", {mistake.label}"
            for row, line in enumerate(lines):
                pen.text((x, y + _TILE + 2 + row * _LINE), _shortened(line, font), _INK, font)
    return sheet
