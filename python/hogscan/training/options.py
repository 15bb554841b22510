"""What a caller may override in training."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields

from hogscan._core import Error
from hogscan.boxes import Box, Size
from hogscan.descriptors import Descriptor, number, pair, whole_number
from hogscan.model import Settings

_LONGEST_WINDOW = 2048
_MOST_ANGLES = 72


@dataclass(frozen=True)
class TrainingOptions:
    """`hogscan.train` explains these. None is chosen from the data."""

    descriptor: Descriptor | None
    cell: int | None
    window: Size | None
    object_box: Box | None
    margin: int | None
    mirror: bool
    rotations: Sequence[float]
    c: float | None
    rounds: int
    min_size: float | None
    scale_step: float | None
    stride: int | None
    padding: int | None
    overlap: float | None
    threshold: float | None

    def __post_init__(self) -> None:
        if self.c is not None and not 0 < number("c", self.c) <= 1e6:
            raise Error(f"c must be above 0 and at most 1e6, not {self.c}")
        if self.rounds not in range(101):
            raise Error(f"rounds must be a whole number from 0 to 100, not {self.rounds}")
        if self.margin is not None and not 0 <= whole_number("margin", self.margin) <= 256:
            raise Error(f"margin must be from 0 to 256 pixels, not {self.margin}")
        if self.descriptor is not None and self.cell is not None:
            raise Error("give cell or a descriptor, not both")
        if not all(math.isfinite(number("a rotation", angle)) for angle in self.rotations):
            raise Error(f"rotations must be finite angles in degrees, not {self.rotations}")
        if len(self.angles) > _MOST_ANGLES:
            raise Error(f"rotations may give {_MOST_ANGLES} angles, not {len(self.angles)}")
        if self.window is not None and not all(
            0 < side <= _LONGEST_WINDOW for side in pair("window", self.window)
        ):
            raise Error(f"window sides must be 1 to {_LONGEST_WINDOW} pixels, not {self.window}")

    @property
    def angles(self) -> list[float]:
        """Upright first, then each other rotation once."""
        return list(dict.fromkeys([0.0, *(180.0 - (180 - a) % 360 for a in self.rotations)]))

    def settings(self, **chosen: float | bool) -> Settings:
        """The trainer's choices, under the caller's."""
        given = {field.name: getattr(self, field.name, None) for field in fields(Settings)}
        values = {"averaging": True, **chosen} | {k: v for k, v in given.items() if v is not None}
        return Settings(**values)  # type: ignore[arg-type]
