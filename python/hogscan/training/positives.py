"""Positive examples: the scanner's own windows on an object, and on varied copies of it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hogscan import _core
from hogscan.boxes import Floats, centres, sides
from hogscan.detector import Detector
from hogscan.io.images import Pixels, as_pixels
from hogscan.training.layout import Pose
from hogscan.training.lighting import SHARE_RELIT, relit, sees_light
from hogscan.training.svm import Features

#: A template's index, and features for it.
Example = tuple[int, Features]
#: What lies past a picture's border: its last pixels, as in a scan, or its reflection.
Border = Literal["edge", "symmetric"]

# Objects are varied until a template has about this many examples.
_ENOUGH_EXAMPLES = 500
_MOST_COPIES = 16
_OTHER_LIGHTS = 3
# A picture is warped at this many times the template's resolution, if it has them, so that the
# blur of warping is lost in the scanner's own resampling.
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
        for copy in range(1, copies):
            shift = random.uniform(-0.35, 0.35, 2) * cell * placement.scale
            zoom, tilt = np.full(2, random.uniform(-0.04, 0.04)), 0.0
            if copy % 2:
                zoom, tilt = zoom + random.uniform(-0.04, 0.04, 2), random.uniform(-6, 6)
            scale = placement.scale * np.exp(zoom)
            yield Placement(placement.centre + shift, scale, mirrored, tilt)


def _window_on(detector: Detector, index: int, pose: Pose, at: Placement) -> NDArray[np.void]:
    half = sides(np.array(pose.template.object_box)) * at.scale / 2
    return detector.core.window_on((*(at.centre - half), *(at.centre + half)), index)


def _reach(pose: Pose, cell: int) -> Floats:
    """From the object's centre, in template pixels, to the last that change its features."""
    middle = centres(np.array(pose.template.object_box))
    return np.asarray(1.05 * np.maximum(middle, pose.template.window - middle) + 1.5 * cell + 2)


class _Surroundings:
    """The part of a picture around one object, from which turned and stretched copies are made."""

    def __init__(self, pixels: Pixels, at: Placement, reach: Floats, border: Border) -> None:
        self._reach = reach
        self._shrink = max(int(at.scale.min() / _OVERSAMPLING), 1)
        radius = 1.2 * math.hypot(*reach) * at.scale.max()
        size = np.array(pixels.shape[1::-1])
        first = np.clip(at.centre - radius, 0, size - 1).astype(int)
        last = np.clip(at.centre + radius, first + 1, size).astype(int)
        part = Image.fromarray(pixels[first[1] : last[1], first[0] : last[0]])
        small = np.asarray(part.reduce(self._shrink))
        missing = np.array([first - at.centre + radius, at.centre + radius - last])
        before, after = np.ceil(missing.clip(0) / self._shrink).astype(int)
        widths = [(before[1], after[1]), (before[0], after[0]), (0, 0)]
        self._picture = Image.fromarray(np.pad(small, widths[: small.ndim], border))
        self._origin = first - before * self._shrink

    def warped(self, at: Placement, angle: float) -> tuple[Pixels, Placement]:
        """A copy that needs no more than scaling, and the object's place in it."""
        scale = min(float(at.scale.min()), _OVERSAMPLING)
        half = np.ceil(self._reach * scale)
        turn = math.radians(angle + at.tilt)
        rotation = np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]])
        stretch = at.scale * (-1 if at.mirrored else 1, 1) / (scale * self._shrink)
        linear = stretch[:, None] * rotation
        offset = (at.centre - self._origin) / self._shrink - linear @ half
        copy = self._picture.transform(
            (2 * int(half[0]), 2 * int(half[1])),
            Image.Transform.AFFINE,
            np.column_stack([linear, offset]).ravel().tolist(),
            Image.Resampling.BILINEAR if scale == _OVERSAMPLING else Image.Resampling.BICUBIC,
        )
        return np.asarray(copy), Placement(half, np.full(2, scale))


def _cut(
    detector: Detector,
    poses: list[Pose],
    pixels: Pixels,
    wanted: Iterable[tuple[int, Iterable[Placement]]],
    turned_border: Border,
) -> list[Example]:
    cell, options = detector.descriptor.step[0], _core.Options(threads=1)

    def scanned(picture: Pixels, places: list[tuple[int, Placement]]) -> Iterator[Example]:
        if places:
            windows = np.concatenate([_window_on(detector, i, poses[i], at) for i, at in places])
            rows = detector.core.features(as_pixels(picture), windows.astype(_core.WINDOW), options)
            yield from zip((index for index, _ in places), rows, strict=True)

    examples: list[Example] = []
    as_is, mirrored = [], []
    for index, placements in wanted:
        pose, surroundings = poses[index], None
        for at in placements:
            if pose.angle or at.tilt or at.scale[0] != at.scale[1]:
                border = turned_border if pose.angle else "edge"
                surroundings = surroundings or _Surroundings(pixels, at, _reach(pose, cell), border)
                copy, inside = surroundings.warped(at, pose.angle)
                examples += scanned(copy, [(index, inside)])
            elif at.mirrored:
                centre = np.array([pixels.shape[1] - at.centre[0], at.centre[1]])
                mirrored.append((index, replace(at, centre=centre)))
            else:
                as_is.append((index, at))
    return [*examples, *scanned(pixels, as_is), *scanned(pixels[:, ::-1], mirrored)]


def cut_examples(
    detector: Detector,
    poses: list[Pose],
    pixels: Pixels,
    wanted: Iterable[tuple[int, Iterable[Placement]]],
    random: np.random.Generator,
    turned_border: Border = "edge",
) -> list[Example]:
    """From an 8-bit picture, in no particular order.

    Each item of `wanted` is a template's index and the variations of one object.
    """
    if not sees_light(detector.descriptor):
        return _cut(detector, poses, pixels, wanted, turned_border)
    chances = [1 - SHARE_RELIT] + [SHARE_RELIT / _OTHER_LIGHTS] * _OTHER_LIGHTS
    by_light = defaultdict(list)
    for index, placements in wanted:
        for at in placements:
            by_light[random.choice(len(chances), p=chances)].append((index, [at]))
    examples = []
    for light, own in by_light.items():
        lit = relit(pixels, random) if light else pixels
        examples += _cut(detector, poses, lit, own, turned_border)
    return examples
