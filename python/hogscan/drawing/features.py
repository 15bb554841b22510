"""Pictures of HOG features and of a model's weights.

Each cell shows one stroke per orientation bin. It lies along the edge, at right angles to the
gradient at the bin's centre, and its brightness is the bin's value.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from hogscan.boxes import Floats, Size
from hogscan.checks import pair
from hogscan.descriptors import DalalTriggs, Descriptor, Felzenszwalb
from hogscan.detector import Detector
from hogscan.io.images import ImageLike
from hogscan.model import Template

# The longer side of a drawn cell, in pixels. It shrinks to keep a picture near `_LONGEST_SIDE`.
_LARGEST_CELL, _SMALLEST_CELL = 25, 7
_LONGEST_SIDE = 2400
# A few outstanding cells must not dim all the others.
_WHITE_QUANTILE = 0.95
_FELZENSZWALB_BINS = 9
_COLOUR_CHANNELS = slice(31, 34)
_NEUTRAL_CHROMA = 0.75
# Colour stays dim, so that strokes show against it.
_TINT = 0.45
_GAP, _CAPTION = 12, 22
_PANELS_PER_ROW = 6
_OBJECT_COLOUR = (0, 230, 90)


@dataclass(frozen=True)
class _Cells:
    """`values` are rows x columns x bins, and `angles` are the bins' gradient directions."""

    values: Floats
    angles: Floats
    size: Size
    signed: bool = False


def _block_means(grid: Floats, descriptor: DalalTriggs) -> Floats:
    """Each cell's histogram, averaged over the blocks that hold it (or the nearest to it)."""
    (width, height), (step_x, step_y) = pair("cell", descriptor.cell), descriptor.step
    across, down = descriptor.smallest[0] // width, descriptor.smallest[1] // height
    blocks = grid.reshape(*grid.shape[:2], across, down, descriptor.bins)
    rows = (np.arange(grid.shape[0]) * step_y + height // 2) // height
    columns = (np.arange(grid.shape[1]) * step_x + width // 2) // width
    sums = np.zeros((rows[-1] + down, columns[-1] + across, descriptor.bins), np.float32)
    counts = np.zeros((*sums.shape[:2], 1), np.float32)
    for x, y in np.ndindex(across, down):
        np.add.at(sums, np.ix_(rows + y, columns + x), blocks[:, :, x, y])
        np.add.at(counts, np.ix_(rows + y, columns + x), 1)
    return sums / np.maximum(counts, 1)


def _cells(grid: Floats, descriptor: Descriptor) -> _Cells:
    if isinstance(descriptor, DalalTriggs):
        turn = math.tau if descriptor.signed else math.pi
        angles = (np.arange(descriptor.bins) + 0.5) * turn / descriptor.bins
        size = pair("cell", descriptor.cell)
        return _Cells(_block_means(grid, descriptor), angles, size, descriptor.signed)
    # Both signs of an orientation, and its unsigned channel, share a stroke.
    bins = _FELZENSZWALB_BINS
    values = grid[:, :, : 3 * bins].reshape(*grid.shape[:2], 3, bins).sum(axis=2)
    return _Cells(values, np.arange(bins) * math.pi / bins, descriptor.step)


def _drawn_cell(cell: Size, extent: float) -> Size:
    """`extent` is the longer side, in the picture's own pixels, of all that will be drawn."""
    longer = np.clip(_LONGEST_SIDE * max(cell) / extent, _SMALLEST_CELL, _LARGEST_CELL)
    width, height = (max(3, round(longer * side / max(cell))) for side in cell)
    return width, height


def _stroke(angle: float, size: Size, signed: bool) -> Floats:
    """A signed stroke is a ray from the centre, with the brighter side on its right."""
    y, x = np.indices(size[::-1]) - (np.array(size[::-1]) - 1).reshape(2, 1, 1) / 2
    across = x * math.cos(angle) + y * math.sin(angle)
    along = x * math.sin(angle) - y * math.cos(angle)
    is_inside = np.hypot(x / size[0], y / size[1]) <= 0.5
    half_width = 0.7 + max(size) / 50
    stroke = (half_width - abs(across)).clip(0, 1) * is_inside
    return np.asarray(stroke * (along + 1).clip(0, 1) if signed else stroke, np.float32)


def _render(cells: _Cells, white: float, size: Size, tint: Floats | None) -> Image.Image:
    rows, columns = cells.values.shape[:2]
    levels = (cells.values * (255 / white if white > 0 else 0)).clip(0, 255).astype(np.float32)
    canvas: NDArray[np.uint8] = np.zeros((rows, size[1], columns, size[0]), np.uint8)
    for index, angle in enumerate(cells.angles):
        stroke = _stroke(angle, size, cells.signed)
        for y, x in np.argwhere(stroke):
            drawn = (levels[:, :, index] * stroke[y, x]).astype(np.uint8)
            np.maximum(canvas[:, y, :, x], drawn, out=canvas[:, y, :, x])
    strokes = Image.fromarray(canvas.reshape(rows * size[1], columns * size[0]))
    if tint is None:
        return strokes.convert("RGB")
    ground = Image.fromarray((tint.clip(0, 1) * 255 * _TINT).astype(np.uint8))
    picture = ground.resize(strokes.size, Image.Resampling.NEAREST)
    picture.paste("white", mask=strokes)
    return picture


def _rgb(luma: Floats, red_excess: Floats, blue_excess: Floats) -> Floats:
    green_excess = -(0.299 * red_excess + 0.114 * blue_excess) / 0.587
    return luma[:, :, None] + np.dstack([red_excess, green_excess, blue_excess])


def _has_colour(descriptor: Descriptor) -> bool:
    return isinstance(descriptor, Felzenszwalb) and descriptor.colour


def draw_hog(image: ImageLike, descriptor: Descriptor | None = None) -> Image.Image:
    """An image's features as an RGB picture, by default for `Felzenszwalb()`.

    Colour channels tint the cells.
    """
    descriptor = descriptor or Felzenszwalb()
    grid = descriptor.compute(image)
    cells = _cells(grid, descriptor)
    tint = None
    if _has_colour(descriptor):
        luma, red, blue = np.moveaxis(grid[:, :, _COLOUR_CHANNELS], 2, 0)
        tint = _rgb(luma, (red - _NEUTRAL_CHROMA) / 4, (blue - _NEUTRAL_CHROMA) / 4)
    extent = max(np.multiply(cells.values.shape[1::-1], cells.size))
    # Normalisation lifts noise to the level of edges; squaring brings the leading bins forward.
    cells = replace(cells, values=np.square(cells.values))
    peaks = cells.values.max(axis=2)
    white = float(np.quantile(peaks[peaks > 0], _WHITE_QUANTILE)) if peaks.any() else 0
    return _render(cells, white, _drawn_cell(cells.size, extent), tint)


def _panels(template: Template, descriptor: Descriptor, extent: float) -> list[Image.Image]:
    """What raises the score and what lowers it, on one scale."""
    signs = [template.weights, -template.weights]
    parts = [_cells(np.maximum(weights, 0), descriptor) for weights in signs]
    white = max(float(part.values.max()) for part in parts)
    size = _drawn_cell(parts[0].size, extent)
    zoom = np.tile(np.divide(size, parts[0].size), 2)
    panels = []
    for weights, part in zip(signs, parts, strict=True):
        tint = None
        if _has_colour(descriptor):
            tint = _rgb(*np.moveaxis(weights[:, :, _COLOUR_CHANNELS], 2, 0))
            tint = tint / max(float(abs(tint).max()), white, 1e-30)
        panel = _render(part, white, size, tint)
        edges = (zoom * template.object_box).clip(0, np.subtract(panel.size * 2, 1))
        ImageDraw.Draw(panel).rectangle(edges.tolist(), outline=_OBJECT_COLOUR)
        panels.append(panel)
    return panels


def draw_weights(detector: Detector) -> Image.Image:
    """Each template's positive and negative weights side by side, with its object box in green.

    Where the model has colour channels, a cell is tinted with the colour that they respond to.
    """
    templates, descriptor = detector.templates, detector.descriptor
    columns = min(2 * len(templates), max(_PANELS_PER_ROW, 2 * math.isqrt(len(templates))))
    rows = math.ceil(2 * len(templates) / columns)
    extent = max(max(t.window[0] * columns, t.window[1] * rows) for t in templates)
    panels = [panel for t in templates for panel in _panels(t, descriptor, extent)]
    font = ImageFont.load_default(14)
    captions = [
        f"{i + 1}: {sign}" for i in range(len(templates)) for sign in ("positive", "negative")
    ]
    pitch_x = _GAP + max(math.ceil(font.getlength(captions[-1])), *(p.width for p in panels))
    pitch_y = _GAP + _CAPTION + max(panel.height for panel in panels)
    picture = Image.new("RGB", (_GAP + columns * pitch_x, _GAP + rows * pitch_y), "white")
    pen = ImageDraw.Draw(picture)
    for index, (panel, caption) in enumerate(zip(panels, captions, strict=True)):
        x, y = _GAP + index % columns * pitch_x, _GAP + index // columns * pitch_y
        pen.text((x, y), caption, "black", font)
        picture.paste(panel, (x, y + _CAPTION))
    return picture
