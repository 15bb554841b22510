"""Templates, and their counterparts in the core."""

import zlib
from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hogscan import _core
from hogscan.boxes import Box, Size
from hogscan.checks import corners, number, pair, whole_number
from hogscan.descriptors import Descriptor

Stage = tuple[int, float, float]


def _checksum(weights: ArrayLike) -> int:
    return zlib.crc32(np.ascontiguousarray(weights, np.float32).data)


class _Stages(tuple[Stage, ...]):
    """Remembers its weights, as it would drop the wrong windows for any others."""

    weights_checksum: int


@dataclass(frozen=True, eq=False)
class Template:
    """A linear classifier of windows: the score is `weights . features + bias`.

    `weights` are in the order of the descriptor's grid for one window. `object_box` is where the
    object lies in the window, by default all of it. `size` is the height there of the upright
    object, by default the box's. `stages` are the trainer's limits for early rejection.
    They hold for any bias, and are not used once the weights have changed. `class_index` and
    `angle` say what it finds, and how many degrees anticlockwise that is turned.
    """

    window: Size
    weights: NDArray[np.float32]
    bias: float = 0.0
    object_box: Box = (0, 0, 0, 0)
    size: float = 0.0
    stages: tuple[Stage, ...] = ()
    class_index: int = 0
    angle: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "window", pair("window", self.window))
        object.__setattr__(self, "object_box", corners("object_box", self.object_box))
        object.__setattr__(self, "bias", number("bias", self.bias))
        object.__setattr__(self, "size", number("size", self.size))
        object.__setattr__(self, "class_index", whole_number("class_index", self.class_index))
        object.__setattr__(self, "angle", number("angle", self.angle))
        if not any(self.object_box):
            object.__setattr__(self, "object_box", (0, 0, *self.window))
        if not self.size:
            object.__setattr__(self, "size", self.object_box[3] - self.object_box[1])
        if not isinstance(self.stages, _Stages):
            stages = _Stages(self.stages)
            stages.weights_checksum = _checksum(self.weights)
            object.__setattr__(self, "stages", stages)

    def to_core(self) -> _core.Template:
        are_current = cast(_Stages, self.stages).weights_checksum == _checksum(self.weights)
        stages = [
            _core.Stage(row=row, intercept=intercept, slope=slope)
            for row, intercept, slope in (self.stages if are_current else ())
        ]
        return _core.Template(**vars(self) | {"stages": stages})

    @staticmethod
    def from_core(core: _core.Template, descriptor: Descriptor) -> "Template":
        weights = core.weights.reshape(descriptor.shape(core.window))
        weights.flags.writeable = False
        stages = tuple((stage.row, stage.intercept, stage.slope) for stage in core.stages)
        shape = core.window, weights, core.bias, core.object_box, core.size
        return Template(*shape, stages, core.class_index, core.angle)
