"""Pictures of coloured shapes, for models of several classes."""

import numpy as np
from PIL import Image, ImageDraw

from hogscan.labels import Scene

ARROW = [(0, 0.35), (0.5, 0.35), (0.5, 0), (1, 0.5), (0.5, 1), (0.5, 0.65), (0, 0.65)]
OUTLINES = {
    "right": ARROW,
    "left": [(1 - x, y) for x, y in ARROW],
    "square": [(0, 0), (1, 0), (1, 1), (0, 1)],
    "peak": [(0.5, 0), (1, 1), (0, 1)],
}


def shapes_scene(random, names):
    """One object of each name, side by side on lines and noise. A name may be "colour outline"."""
    picture = Image.new("RGB", (80 * len(names), 96), tuple(random.integers(30, 90, 3)))
    pen = ImageDraw.Draw(picture)
    for _ in range(8):
        pen.line(
            random.uniform(0, picture.size * 2).tolist(), tuple(random.integers(160, size=3)), 2
        )
    boxes = []
    for place, name in enumerate(names):
        *colour, outline = name.split()
        side, (x, y) = random.uniform(34, 48), random.uniform(8, 28, 2) + np.array([80 * place, 8])
        pen.polygon(
            [(x + u * side, y + v * side) for u, v in OUTLINES[outline]], (*colour, "white")[0]
        )
        boxes.append((x, y, x + side, y + side))
    pixels = (np.asarray(picture) + random.normal(0, 3, (96, picture.width, 3))).clip(0, 255)
    return Scene(pixels.astype(np.uint8), np.array(boxes), classes=names)


def shapes_scenes(names, count=24, seed=0):
    random = np.random.default_rng(seed)
    return [shapes_scene(random, random.permutation(names).tolist()) for _ in range(count)]
