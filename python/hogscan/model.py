"""The parts of a model, and their counterparts in the core."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from hogscan import _core
from hogscan.boxes import Box, Size
from hogscan.descriptors import Descriptor, corners, number, pair, whole_number

Stage = tuple[int, float, float]


@dataclass(frozen=True, eq=False)
class Template:
    """A linear classifier of windows: the score is `weights . features + bias`.

    `weights` are in the order of the descriptor's grid for one window. `object_box` is where the
    object lies in the window, by default all of it. `size` is the height there of the upright
    object, by default the box's. `stages` are the trainer's limits for early rejection.
    """

    window: Size
    weights: NDArray[np.float32]
    bias: float = 0.0
    object_box: Box = (0, 0, 0, 0)
    size: float = 0.0
    stages: tuple[Stage, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "window", pair("window", self.window))
        object.__setattr__(self, "object_box", corners("object_box", self.object_box))
        object.__setattr__(self, "bias", number("bias", self.bias))
        object.__setattr__(self, "size", number("size", self.size))
        if not any(self.object_box):
            object.__setattr__(self, "object_box", (0, 0, *self.window))
        if not self.size:
            object.__setattr__(self, "size", self.object_box[3] - self.object_box[1])

    def to_core(self) -> _core.Template:
        stages = [_core.Stage(*stage) for stage in self.stages]
        return _core.Template(
            self.window, self.object_box, self.size, self.weights, self.bias, stages
        )

    @staticmethod
    def from_core(core: _core.Template, descriptor: Descriptor) -> "Template":
        weights = core.weights.reshape(descriptor.shape(core.window))
        weights.flags.writeable = False
        stages = tuple((stage.row, stage.intercept, stage.slope) for stage in core.stages)
        return Template(core.window, weights, core.bias, core.object_box, core.size, stages)


@dataclass(frozen=True)
class Settings:
    """The defaults of `Detector.detect`, which explains most of them.

    `min_size` defaults to the templates' own size and `stride` to the descriptor's step.
    `averaging` moves each kept box to the score-weighted mean of the similar boxes that it
    suppressed. `grey` scans the luma of colour images. `size_prior` is added to a score for each
    doubling of the object's size over the template's, up to two either way.
    """

    threshold: float = 0.0
    min_size: float | None = None
    max_size: float | None = None
    scale_step: float = 1.05
    stride: int | None = None
    padding: int = 0
    overlap: float = 0.5
    averaging: bool = False
    grey: bool = False
    size_prior: float = 0.0

    def to_core(self, descriptor: Descriptor, own_size: float) -> _core.Settings:
        return _core.Settings(
            number("threshold", self.threshold),
            own_size if self.min_size is None else number("min_size", self.min_size),
            number("max_size", self.max_size or 0),
            number("scale_step", self.scale_step),
            min(descriptor.step) if self.stride is None else whole_number("stride", self.stride),
            whole_number("padding", self.padding),
            number("overlap", self.overlap),
            bool(self.averaging),
            bool(self.grey),
            number("size_prior", self.size_prior),
        )

    @staticmethod
    def from_core(core: _core.Settings) -> "Settings":
        values = {field.name: getattr(core, field.name) for field in fields(Settings)}
        values["max_size"] = core.max_size or None
        return Settings(**values)
