"""What a verifier's training takes from the data: the split, the sizes, and how long to learn."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hogscan._core import Error
from hogscan.boxes import sides
from hogscan.checks import pair
from hogscan.descriptors import Felzenszwalb
from hogscan.labels.scene import Scene
from hogscan.training.choices import choose_max_size
from hogscan.training.options import TrainingOptions
from hogscan.training.survey import Survey
from hogscan.training.symmetry import Symmetries
from hogscan.training.verifying.augmenting import Variety

# Runs of this many neighbouring pictures are held out: one in six, or fewer in a large set.
_RUN, _ONE_IN, _MOST_HELD_OUT = 4, 6, 320
# A class with fewer objects than this keeps them all for learning.
_FEWEST_TO_HOLD_OUT = 6
_STEPS_PER_OBJECT, _FEWEST_STEPS, _MOST_STEPS = 6, 400, 2400
# Any angle takes a sieve and a larger judge.
_MOST_STEPS_TO_TURN = 800, 1600
# From this many steps on, two networks pay.
_LONG_RUN = 4000
# About an object's height in a template. Smaller objects make a scan enlarge the picture.
_OWN_SIZE = 24
_SMALLEST_SIZE = 8
_BELOW_SMALLEST = 0.6
_LARGE_PICTURE = 1e6


def split(scenes: Sequence[Scene], originals: Sequence[int]) -> tuple[list[Scene], list[Scene]]:
    """Those to learn from, and those to hold out. Either may lack objects."""
    distinct, ranks = np.unique(originals, return_inverse=True)
    runs = ranks // min(_RUN, max(len(distinct) // 64, 1))
    is_held_out = runs % max(_ONE_IN, len(distinct) // _MOST_HELD_OUT) == 1
    left = Counter(
        name for s, held in zip(scenes, is_held_out, strict=True) if not held for name in s.classes
    )
    every = Counter(name for scene in scenes for name in scene.classes)
    scarce = {
        name
        for name, count in every.items()
        if len(every) > 1 and (count < _FEWEST_TO_HOLD_OUT or 2 * left[name] < count)
    }
    needed = [
        rank for scene, rank in zip(scenes, ranks, strict=True) if scarce & set(scene.classes)
    ]
    is_held_out &= ~np.isin(ranks, needed)
    return [s for s, held in zip(scenes, is_held_out, strict=True) if not held], [
        s for s, held in zip(scenes, is_held_out, strict=True) if held
    ]


@dataclass(frozen=True)
class Plan:
    #: With the features and sizes filled in. Sizes are those in the shrunken pictures.
    options: TrainingOptions
    symmetries: Symmetries
    learned: list[Scene]
    held_out: list[Scene]
    #: Large pictures of large objects are learned from this many times smaller.
    shrink: int

    @property
    def is_possible(self) -> bool:
        return all(any(len(s.boxes) for s in part) for part in (self.learned, self.held_out))

    def check(self) -> None:
        if not self.is_possible:
            raise Error(
                "a verifier needs several distinct pictures with objects, as some are held out; "
                "label more, or give verifier=False"
            )

    @property
    def objects(self) -> int:
        return sum(len(scene.boxes) for scene in self.learned)

    @property
    def steps(self) -> tuple[int, int]:
        """Of the sieve, with 0 for none, and of the judge."""
        if isinstance(self.options.steps, Iterable):
            return pair("steps", self.options.steps)
        usual = min(max(_STEPS_PER_OBJECT * self.objects, _FEWEST_STEPS), _MOST_STEPS)
        if self.options.any_angle:
            usual = min(usual, _MOST_STEPS_TO_TURN[1])
        steps = int(self.options.steps or usual)
        if steps >= _LONG_RUN:
            return max(steps // 3, 2000), steps
        return (min(steps, _MOST_STEPS_TO_TURN[0]) if self.options.any_angle else 0), steps

    @property
    def is_long(self) -> bool:
        return self.steps[1] >= _LONG_RUN

    @property
    def variety(self) -> Variety:
        """A short run has little time to spend on pictures unlike its own."""
        hardship, share_grey, step = (1, 0.45, 0.03) if self.is_long else (0.25, 0.1, 0.07)
        share_grey, recolouring = (0, 0.3) if self.symmetries.needs_colour else (share_grey, 1)
        options = self.options
        return Variety(
            hardship, share_grey, recolouring, options.drawings, options.consistency, step
        )


def _min_size(scenes: Sequence[Scene]) -> float:
    heights = np.concatenate([sides(scene.boxes)[:, 1] for scene in scenes])
    # A stray tiny label would make every scan slow. A verifier reaches below the first level.
    smallest = max(heights.min(), 0.5 * np.quantile(heights, 0.05), _SMALLEST_SIZE)
    return math.floor(max(_BELOW_SMALLEST * smallest, min(smallest, _OWN_SIZE)))


def plan_for(
    scenes: Sequence[Scene],
    pictures: Sequence[Survey],
    originals: Sequence[int],
    symmetries: Symmetries,
    options: TrainingOptions,
) -> Plan:
    least = _min_size(scenes) if options.min_size is None else options.min_size
    most = choose_max_size(scenes, pictures, options)
    shrink, area = 1, np.median([math.prod(picture.size) for picture in pictures])
    while (
        least / shrink >= 1.3 * _OWN_SIZE
        and area / shrink**2 > _LARGE_PICTURE / 2
        and area > _LARGE_PICTURE
    ):
        shrink *= 2
    if options.descriptor is None and options.cell is None:
        has_colour = not all(picture.grey for picture in pictures)
        options = replace(options, descriptor=Felzenszwalb(4, colour=has_colour))
    options = replace(
        options, verifier=True, min_size=least / shrink, max_size=most and most / shrink
    )
    return Plan(options, symmetries, *split(scenes, originals), shrink)
