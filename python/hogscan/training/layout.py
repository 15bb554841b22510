"""The shapes of templates, before they have weights."""

import math
from dataclasses import dataclass

import numpy as np

from hogscan.boxes import Box, Floats, Size, centred_box, sides, squares
from hogscan.descriptors import Descriptor
from hogscan.model import Template
from hogscan.training.options import TrainingOptions


@dataclass(frozen=True)
class Pose:
    """One template: the upright object's width and height in it, and how far it is turned."""

    template: Template
    upright: tuple[float, float]
    angle: float


def mismatch(sizes: Floats, pose: Pose) -> Floats:
    """The factor, from 1 up, between each box's aspect ratio and the template's."""
    scales = sizes / pose.upright
    return np.asarray(scales.max(axis=-1) / scales.min(axis=-1))


def _blank(descriptor: Descriptor, window: Size, box: Box, size: float, angle: float) -> Template:
    weights = np.zeros(descriptor.shape(window), np.float32)
    return Template(window, weights, 0, box, size, angle=angle)


def _turned(size: tuple[float, float], angle: float) -> tuple[float, float]:
    """Between a turned rectangle's bounds and an ellipse's, since the object may be either."""
    cos, sin = abs(math.cos(math.radians(angle))), abs(math.sin(math.radians(angle)))
    parts = [(size[0] * cos, size[1] * sin), (size[0] * sin, size[1] * cos)]
    width, height = ((a + b + math.hypot(a, b)) / 2 for a, b in parts)
    return width, height


def _resized(window: Size, box: Box, zoom: float, step: Size) -> tuple[Size, Box]:
    if zoom == 1:
        return window, box
    width, height = (max(round(a * zoom / b), 2) * b for a, b in zip(window, step, strict=True))
    middle = np.tile(np.divide(window, 2), 2)
    x0, y0, x1, y1 = ((box - middle) * zoom + np.tile((width / 2, height / 2), 2)).tolist()
    return (width, height), (x0, y0, x1, y1)


def _pose(descriptor: Descriptor, window: Size, box: Box, angle: float, is_square: bool) -> Pose:
    """A turned template has about the area of the upright one."""
    upright = (box[2] - box[0], box[3] - box[1])
    if angle:
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        width, height = (
            max(round(math.hypot(along * cos, across * sin) / step), 2) * step
            for along, across, step in zip(window, window[::-1], descriptor.step, strict=True)
        )
        window = (width, height)
        box = centred_box(window, _turned(upright, angle))
    if is_square:
        side = float(sides(squares(np.array(centred_box(window, upright))))[0])
        box = centred_box(window, (side, side))
    return Pose(_blank(descriptor, window, box, upright[1], angle), upright, angle)


def poses_of(
    descriptor: Descriptor, window: Size, box: Box, options: TrainingOptions
) -> list[Pose]:
    """One for each size and angle that the options ask for. The first is the one given."""
    # A verifier can tell an angle only from a patch that is not stretched.
    is_square = options.any_angle and options.proposes
    return [
        _pose(descriptor, *_resized(window, box, zoom, descriptor.step), angle, is_square)
        for zoom in options.zooms
        for angle in options.angles
    ]
