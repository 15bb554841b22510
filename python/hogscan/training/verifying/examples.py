"""Drawing a network's examples from one picture: boxes, their patches and their targets."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hogscan import _core
from hogscan.boxes import Floats, areas, centres, iou, shared_areas, sides
from hogscan.io.images import Pixels
from hogscan.labels.scene import Scene
from hogscan.training.network.loss import BACKGROUND, corrected, corrections
from hogscan.training.network.shapes import Shape

#: A box that overlaps an object this much is asked to move onto it.
MATCHING_IOU = 0.3
#: Marks an example that does not come from the pool's background.
NOT_POOLED = -1

_PER_OBJECT, _MOST_OBJECTS = 10, 6
_SHARE_OF_REAL_BOXES = 0.6
# Deviations of shift and of log size: of a box made from a label, and of every box.
_MADE_UP_JITTER = np.array([0.1, 0.1, 0.16, 0.16])
_JITTER = np.array([0.035, 0.035, 0.05, 0.05])
_SHARE_TURNED, _TURN_DEVIATION = 0.4, np.radians(11)
_SHARE_CUT, _DEEPEST_CUT, _LEAST_VISIBLE = 0.15, 0.45, 0.45


@dataclass(frozen=True)
class Pool:
    """The boxes that the earlier stages hand on in one picture."""

    background: Floats
    on_objects: Floats
    #: For each of `on_objects`, its object.
    owners: NDArray[np.intp]


@dataclass(frozen=True)
class Examples:
    patches: NDArray[np.uint8]
    classes: NDArray[np.intp]
    corrections: Floats
    #: Each one's place in the pool's background.
    sources: NDArray[np.intp]


def _best_objects(boxes: Floats, objects: Floats) -> NDArray[np.intp]:
    """For each box, the object that it matches, or -1."""
    if not len(objects):
        return np.full(len(boxes), -1)
    overlaps = iou(boxes[:, None], objects)
    return np.where(overlaps.max(axis=1) >= MATCHING_IOU, overlaps.argmax(axis=1), -1)


def _are_unknown(boxes: Floats, ignored: Floats) -> NDArray[np.bool_]:
    """Whether a box lies mostly in an ignore region, or would match it."""
    shared = shared_areas(boxes[:, None], ignored)
    inside = shared >= 0.5 * areas(boxes)[:, None]
    return np.asarray((inside | (iou(boxes[:, None], ignored) >= 0.2)).any(axis=1))


def pool_of(boxes: Floats, scene: Scene) -> tuple[Pool, NDArray[np.bool_]]:
    """Also which of the boxes are its background."""
    owners = _best_objects(boxes, scene.boxes)
    is_background = (owners < 0) & ~_are_unknown(boxes, scene.ignored)
    return Pool(boxes[is_background], boxes[owners >= 0], owners[owners >= 0]), is_background


def _cut(pixels: Pixels, box: Floats, random: np.random.Generator) -> tuple[int, int, int, int]:
    """A part of the picture, with one border through or beside the box."""
    part = [0, 0, pixels.shape[1], pixels.shape[0]]
    edge = int(random.integers(4))
    depth = random.uniform(-0.1, _DEEPEST_CUT) * sides(box)[edge % 2]
    place = box[edge] + (depth if edge < 2 else -depth)
    part[edge] = int(np.clip(place, edge // 2, part[2 + edge % 2] - 1 + edge // 2))
    return part[0], part[1], part[2], part[3]


@dataclass(frozen=True)
class Sampler:
    shape: Shape
    mirror: bool
    #: The ratios of width to height that the boxes can have; none if they can have any.
    aspects: tuple[float, ...]
    #: How many times the usual number of examples a picture gives.
    plenty: int
    drawings: bool = False

    def count_on(self, objects: Floats) -> int:
        return min(len(objects), _MOST_OBJECTS) * _PER_OBJECT * self.plenty

    def _on_objects(self, objects: Floats, pool: Pool, random: np.random.Generator) -> Floats:
        count = self.count_on(objects)
        chosen = random.integers(max(len(objects), 1), size=count)
        boxes = corrected(objects[chosen], random.normal(0, _MADE_UP_JITTER, (count, 4)))
        if self.aspects:
            logs = np.log(self.aspects) - np.log(np.divide(*sides(boxes).T))[:, None]
            stretch = logs[np.arange(count), abs(logs).argmin(axis=1)]
            boxes = corrected(boxes, stretch[:, None] * (0, 0, 0.5, -0.5))
        if len(pool.owners):
            lots = (pool.owners == chosen[:, None]) * random.random((count, len(pool.owners)))
            is_real = lots.any(axis=1) & (random.random(count) < _SHARE_OF_REAL_BOXES)
            boxes[is_real] = pool.on_objects[lots.argmax(axis=1)[is_real]]
        return boxes

    def draw(
        self,
        pixels: Pixels,
        scene: Scene,
        pool: Pool,
        expected: Floats,
        random: np.random.Generator,
    ) -> Examples:
        """`expected` is how often each box of the pool's background is drawn, on average."""
        sources = np.repeat(np.arange(len(expected)), random.poisson(expected))
        on_objects = self._on_objects(scene.boxes, pool, random)
        boxes = np.concatenate([on_objects, pool.background[sources]])
        sources = np.concatenate([np.full(len(on_objects), NOT_POOLED), sources])
        boxes = corrected(boxes, random.normal(0, _JITTER, boxes.shape))

        objects, ignored = scene.boxes, scene.ignored
        part = (0, 0, pixels.shape[1], pixels.shape[0])
        if len(objects) and random.random() < _SHARE_CUT:
            part = _cut(pixels, objects[random.integers(len(objects))], random)
            is_visible = shared_areas(objects, np.array(part)) >= _LEAST_VISIBLE * areas(objects)
            ignored = np.concatenate([ignored, objects[~is_visible]])
            objects = objects[is_visible].clip(part[:2] * 2, part[2:] * 2)
        owners = _best_objects(boxes, objects)
        is_used = shared_areas(boxes, np.array(part)) >= _LEAST_VISIBLE * areas(boxes)
        is_used &= (owners >= 0) | ~_are_unknown(boxes, ignored)
        boxes, owners = boxes[is_used], owners[is_used]
        goals = np.where(owners[:, None] >= 0, objects[owners], boxes) if len(objects) else boxes

        mirrored = self.mirror & (random.random(len(boxes)) < 0.5)
        wanted = corrections(boxes, goals)
        wanted[mirrored, 0] *= -1
        places = np.column_stack(
            [*_turned(boxes - part[:2] * 2, goals - part[:2] * 2, random), mirrored]
        )
        shape = _core.PatchShape(size=self.shape.patch, context=self.shape.context)
        patches = _core.cut_patches(pixels[part[1] : part[3], part[0] : part[2]], shape, places)
        return Examples(patches, np.where(owners >= 0, 0, BACKGROUND), wanted, sources[is_used])


def _turned(boxes: Floats, goals: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Some of the boxes, turned about their objects' centres, which so keep their place in them."""
    angles = random.normal(0, _TURN_DEVIATION, len(boxes)) * (
        random.random(len(boxes)) < _SHARE_TURNED
    )
    offsets = (centres(boxes) - centres(goals)) @ (1, 1j)
    moves = offsets * (np.exp(1j * angles) - 1)
    return boxes + np.column_stack([moves.real, moves.imag] * 2), angles
