"""What a caller may override in training."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Literal

import numpy as np

from hogscan._core import Error
from hogscan.boxes import Box, Floats, Size
from hogscan.checks import corners, number, pair, whole_number
from hogscan.descriptors import DalalTriggs, Descriptor, Felzenszwalb
from hogscan.io.files import PathLike
from hogscan.options import Settings

_LONGEST_WINDOW = 2048
_MOST_ANGLES = 72
_MOST_SIZES = 8
_COARSE_STEP = 1.15
_SIZES_PER_OCTAVE = 8
# A verifier corrects the size of a box.
_PROPOSED_SIZES_PER_OCTAVE = 2
# Degrees between the templates for any angle.
_PROPOSED_TURN, _LINEAR_TURN = 30, 15


@dataclass(frozen=True)
class TrainingOptions:
    """`hogscan.train` explains these. None is chosen from the data."""

    descriptor: Descriptor | None = None
    cell: int | None = None
    window: Size | None = None
    object_box: Box | None = None
    margin: int | None = None
    mirror: bool | None = None
    rotations: Sequence[float] | Literal["any"] = ()
    sizes: int = 1
    align: bool = False
    c: float | None = None
    rounds: int | None = None
    min_size: float | None = None
    max_size: float | None = None
    scale_step: float | None = None
    stride: int | None = None
    padding: int | None = None
    overlap: float | None = None
    threshold: float | None = None
    border_prior: float | None = None
    verifier: bool | Literal["auto"] = "auto"
    steps: int | tuple[int, int] | None = None
    width: float = 1
    proposals: int = 300
    drawings: bool = False
    consistency: float = 0
    memory: float = 220
    checkpoint: PathLike | None = None

    def __post_init__(self) -> None:
        if self.descriptor is not None and not isinstance(self.descriptor, Descriptor):
            self._take_named_descriptor(self.descriptor)
        if not isinstance(self.rotations, str):
            object.__setattr__(self, "rotations", tuple(self.rotations))
        elif self.rotations != "any":
            raise Error(f'rotations must be angles in degrees or "any", not {self.rotations!r}')
        if self.sizes not in range(1, _MOST_SIZES + 1):
            raise Error(f"sizes must be a whole number from 1 to {_MOST_SIZES}, not {self.sizes}")
        if self.verifier not in (True, False, "auto"):
            raise Error(f'verifier must be True, False or "auto", not {self.verifier!r}')
        for name in ("min_size", "max_size"):
            if (
                getattr(self, name) is not None
                and not 1 <= number(name, getattr(self, name)) <= 1e9
            ):
                raise Error(f"{name} must be from 1 to 1e9, not {getattr(self, name)}")
        if not 10 <= whole_number("proposals", self.proposals) <= 2000:
            raise Error(f"proposals must be from 10 to 2000, not {self.proposals}")
        if self.steps is not None and not all(
            1 <= one <= 10**6 for one in pair("steps", self.steps)
        ):
            raise Error(f"steps must be from 1 to 1,000,000, not {self.steps}")
        if not 0.25 <= number("width", self.width) <= 4:
            raise Error(f"width must be from 0.25 to 4, not {self.width}")
        if not 0 <= number("consistency", self.consistency) <= 10:
            raise Error(f"consistency must be from 0 to 10, not {self.consistency}")
        if not number("memory", self.memory) >= 0:
            raise Error(f"memory must be 0 or more megabytes, not {self.memory}")
        if self.c is not None and not 0 < number("c", self.c) <= 1e6:
            raise Error(f"c must be above 0 and at most 1e6, not {self.c}")
        if self.rounds is not None and self.rounds not in range(101):
            raise Error(f"rounds must be a whole number from 0 to 100, not {self.rounds}")
        if self.margin is not None and not 0 <= whole_number("margin", self.margin) <= 256:
            raise Error(f"margin must be from 0 to 256 pixels, not {self.margin}")
        if self.descriptor is not None and self.cell is not None:
            raise Error("give cell or a descriptor, not both")
        if not all(math.isfinite(number("a rotation", angle)) for angle in self._turns):
            raise Error(f"rotations must be finite angles in degrees, not {self.rotations}")
        object.__setattr__(self, "verifier", self._implied_verifier())
        if len(self.angles) > _MOST_ANGLES:
            raise Error(f"rotations may give {_MOST_ANGLES} angles, not {len(self.angles)}")
        if self.window is not None and not all(
            0 < side <= _LONGEST_WINDOW for side in pair("window", self.window)
        ):
            raise Error(f"window sides must be 1 to {_LONGEST_WINDOW} pixels, not {self.window}")

    def _take_named_descriptor(self, name: object) -> None:
        cell = 8 if self.cell is None else self.cell
        if name == "felzenszwalb":  # The default, whose cell is chosen from the data.
            object.__setattr__(self, "descriptor", None)
            return
        if name not in ("felzenszwalb-colour", "dalal-triggs"):
            raise Error(
                "descriptor must be a DalalTriggs, a Felzenszwalb, "
                f'"felzenszwalb", "felzenszwalb-colour" or "dalal-triggs", not {name!r}'
            )
        named = DalalTriggs(cell) if name == "dalal-triggs" else Felzenszwalb(cell, colour=True)
        object.__setattr__(self, "descriptor", named)
        object.__setattr__(self, "cell", None)

    def _implied_verifier(self) -> bool | Literal["auto"]:
        """Options that only one kind of model has decide "auto"."""
        names = ("steps", "width", "proposals", "drawings", "consistency", "checkpoint")
        asking = [name for name in names if getattr(self, name) != getattr(TrainingOptions, name)]
        if asking and not self.verifier:
            raise Error(f"{asking[0]} is for a verifier; add verifier=True")
        lists_angles = not self.any_angle and len(self.angles) > 1
        if lists_angles and (asking or self.verifier != "auto") and self.verifier:
            raise Error('a verifier takes rotations="any", not a list of angles')
        if self.verifier != "auto":
            return bool(self.verifier)
        fixes_templates = any(x is not None for x in (self.descriptor, self.window, self.threshold))
        if not asking and (fixes_templates or lists_angles):
            return False
        return True if asking or self.any_angle else "auto"

    @property
    def proposes(self) -> bool:
        """Whether the templates only propose boxes to a verifier."""
        return self.verifier is True

    @property
    def any_angle(self) -> bool:
        return self.rotations == "any"

    @property
    def _turns(self) -> Sequence[float]:
        if isinstance(self.rotations, str):
            return range(0, 360, _PROPOSED_TURN if self.proposes else _LINEAR_TURN)
        return self.rotations

    @property
    def mining_rounds(self) -> int:
        return (1 if self.proposes else 2) if self.rounds is None else self.rounds

    @property
    def angles(self) -> list[float]:
        """Upright first, then each other rotation once."""
        return list(dict.fromkeys([0.0, *(180.0 - (180 - a) % 360 for a in self._turns)]))

    @property
    def level_step(self) -> float:
        if self.scale_step is None:
            sizes = _PROPOSED_SIZES_PER_OCTAVE if self.proposes else _SIZES_PER_OCTAVE
            return float(2 ** (self.sizes / sizes))
        if not 1 < number("scale_step", self.scale_step) <= 1e6:
            raise Error(f"scale_step must be finite and above 1, not {self.scale_step}")
        return self.scale_step

    @property
    def size_step(self) -> float:
        """The ratio between the object sizes that templates and levels together search."""
        return float(self.level_step ** (1 / self.sizes))

    @property
    def zooms(self) -> list[float]:
        """The templates' sizes over the given one, which comes first."""
        steps = range(-((self.sizes - 1) // 2), self.sizes // 2 + 1)
        return [self.size_step**step for step in sorted(steps, key=abs)]

    @property
    def needs_svm(self) -> bool:
        """Whether they ask for what a discriminant from examples alone cannot give."""
        given = (self.window, self.margin, self.c, self.rounds, self.align or None)
        return any(x is not None for x in given) or isinstance(self.descriptor, DalalTriggs)

    def box_in(self, crop: Size) -> Floats:
        """Where the object lies in crops of this size."""
        box = np.array(
            (0, 0, *crop) if self.object_box is None else corners("object_box", self.object_box)
        )
        if not ((box[:2] >= 0) & (box[:2] < box[2:]) & (box[2:] <= crop)).all():
            raise Error(
                f"object_box must be x0, y0, x1, y1 within the crops ({crop[0]}x{crop[1]}), not "
                f"{self.object_box}"
            )
        return box

    def for_alignment(self) -> "TrainingOptions":
        """Of a quick model with one upright template."""
        return replace(self, rotations=(), sizes=1, align=False, rounds=1, scale_step=_COARSE_STEP)

    def settings(self, **chosen: float | bool) -> Settings:
        """The trainer's choices, under the caller's."""
        given = {field.name: getattr(self, field.name, None) for field in fields(Settings)}
        usual = {"averaging": True, "integer_gradients": True, "scale_step": self.level_step}
        values = usual | chosen | {k: v for k, v in given.items() if v is not None}
        return Settings(**values)  # type: ignore[arg-type]
