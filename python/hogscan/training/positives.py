"""Positive examples: an object and its context, brought to a template's size and angle."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from PIL import Image

from hogscan import _core
from hogscan.boxes import Floats, centres
from hogscan.detector import Detector
from hogscan.io.images import Pixels, as_pixels
from hogscan.training.layout import Pose
from hogscan.training.svm import Features

# Objects are varied until a template has about this many examples.
_ENOUGH_EXAMPLES = 500
_MOST_COPIES = 16
# The last step down is left to the scanner's own resampler, as it is in a scan.
_OVERSAMPLING = 1.4


@dataclass(frozen=True)
class Placement:
    """The object's centre in its picture, and picture pixels per template pixel in x and y."""

    centre: Floats
    scale: Floats
    mirrored: bool = False
    tilt: float = 0.0


def copies_for(objects: int, mirror: bool, room: int) -> int:
    """`room` is for this many objects or copies, each with its mirror image."""
    objects = max(objects, 1)
    wanted = math.ceil(_ENOUGH_EXAMPLES / (objects * (1 + mirror)))
    return min(wanted, _MOST_COPIES, room // objects)


def variations(
    placement: Placement, copies: int, mirror: bool, cell: int, random: np.random.Generator
) -> Iterator[Placement]:
    """The placement itself, then others that are off by as much as a scan's nearest window is."""
    for mirrored in (False, True)[: 1 + mirror]:
        yield replace(placement, mirrored=mirrored)
        for _ in range(copies - 1):
            shift = random.uniform(-0.35, 0.35, 2) * cell * placement.scale
            zoom = np.exp(random.uniform(-0.04, 0.04) + random.uniform(-0.03, 0.03, 2))
            tilt = random.uniform(-5, 5)
            yield Placement(placement.centre + shift, placement.scale * zoom, mirrored, tilt)


def window_features(
    detector: Detector, pixels: Pixels, index: int, corner: tuple[int, int], scale: float = 1.0
) -> Features:
    window = np.array([(scale, *corner, index)], _core.WINDOW)
    options = _core.Options(threads=1, padding=0)
    features: Features = detector.core.features(as_pixels(pixels), window, options)[0]
    return features


class Cutter:
    """Cuts examples from the surroundings of one object in an 8-bit picture."""

    def __init__(
        self,
        pixels: Pixels,
        placement: Placement,
        reach: float,
        border: Literal["edge", "symmetric"] = "edge",
    ) -> None:
        """`reach` is how many template pixels around the centre will be needed.

        Past the picture, `border` repeats its last pixels, as the scanner does, or reflects it.
        """
        self._shrink = max(int(placement.scale.min() / _OVERSAMPLING), 1)
        radius = reach * placement.scale.max()
        size = np.array(pixels.shape[1::-1])
        first = np.clip(placement.centre - radius, 0, size - 1).astype(int)
        last = np.clip(placement.centre + radius, first + 1, size).astype(int)
        part = Image.fromarray(pixels[first[1] : last[1], first[0] : last[0]])
        small = np.asarray(part.reduce(self._shrink))
        missing = np.array([first - placement.centre + radius, placement.centre + radius - last])
        before, after = np.ceil(missing.clip(0) / self._shrink).astype(int)
        widths = [(before[1], after[1]), (before[0], after[0]), (0, 0)]
        self._picture = Image.fromarray(np.pad(small, widths[: small.ndim], border))
        self._origin = first - before * self._shrink

    def features(self, detector: Detector, index: int, pose: Pose, at: Placement) -> Features:
        context = context_of(detector)
        oversampling = min(max(float(at.scale.min()), 1), _OVERSAMPLING)
        turn = math.radians(pose.angle + at.tilt)
        rotation = np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]])
        stretch = at.scale * (-1 if at.mirrored else 1, 1) / self._shrink
        linear = stretch[:, None] * rotation
        middle = centres(np.array(pose.template.object_box)) + context
        offset = (at.centre - self._origin) / self._shrink - linear @ middle
        width, height = (
            math.ceil((side + 2 * context) * oversampling) for side in pose.template.window
        )
        patch = self._picture.transform(
            (width, height),
            Image.Transform.AFFINE,
            np.column_stack([linear / oversampling, offset]).ravel().tolist(),
            Image.Resampling.BILINEAR,
        )
        return window_features(detector, np.asarray(patch), index, (context, context), oversampling)


def context_of(detector: Detector) -> int:
    """How far outside a window pixels still change its features."""
    return 3 * max(detector.descriptor.step) // 2 + 2


def reach_of(detector: Detector, pose: Pose) -> float:
    """From the object's centre to past the farthest pixel that any variation of it needs."""
    middle = centres(np.array(pose.template.object_box))
    corner = np.maximum(middle, pose.template.window - middle) + context_of(detector)
    return 1.1 * math.hypot(*corner) + max(detector.descriptor.step)
