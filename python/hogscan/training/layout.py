"""The shapes of templates, before they have weights."""

import math
from dataclasses import dataclass

import numpy as np

from hogscan.boxes import Box, Floats, Size, centred_box
from hogscan.descriptors import Descriptor
from hogscan.model import Template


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


def _blank(descriptor: Descriptor, window: Size, box: Box, size: float) -> Template:
    return Template(window, np.zeros(descriptor.shape(window), np.float32), 0, box, size)


def _turned(size: tuple[float, float], angle: float) -> tuple[float, float]:
    """Between a turned rectangle's bounds and an ellipse's, since the object may be either."""
    cos, sin = abs(math.cos(math.radians(angle))), abs(math.sin(math.radians(angle)))
    parts = [(size[0] * cos, size[1] * sin), (size[0] * sin, size[1] * cos)]
    width, height = ((a + b + math.hypot(a, b)) / 2 for a, b in parts)
    return width, height


def poses_of(descriptor: Descriptor, window: Size, box: Box, angles: list[float]) -> list[Pose]:
    """The upright template, and one of about the same area for each other angle."""
    upright = (box[2] - box[0], box[3] - box[1])
    poses = []
    for angle in angles:
        turned_window, turned_box = window, box
        if angle:
            cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
            width, height = (
                max(round(math.hypot(along * cos, across * sin) / step), 2) * step
                for along, across, step in zip(window, window[::-1], descriptor.step, strict=True)
            )
            turned_window = (width, height)
            turned_box = centred_box(turned_window, _turned(upright, angle))
        poses.append(
            Pose(_blank(descriptor, turned_window, turned_box, upright[1]), upright, angle)
        )
    return poses
