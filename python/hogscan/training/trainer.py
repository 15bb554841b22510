"""The loop that every kind of training shares: solve, mine, solve again."""

import math
import sys
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from hogscan._core import Error
from hogscan.detector import Detector
from hogscan.labels.scene import Scene
from hogscan.training.cache import ExampleCache
from hogscan.training.lighting import channel_penalties
from hogscan.training.mining import Mined, hard_negatives, likely_proposals, random_negatives
from hogscan.training.positives import Example
from hogscan.training.rejection import DEVIATIONS, PROPOSING_DEVIATIONS
from hogscan.training.workers import Workers

# For all templates together. The solver briefly needs as much again for one of them.
_CACHE_BYTES = 600 << 20
_FEWEST_EXAMPLES = 1000
# The fewest examples of this many take 1.2 GB.
_MOST_WEIGHTS = 300_000
_BLANK_NEGATIVES = 16
# Pictures in one round of mining. More than this fill the cache with no gain.
_MOST_MINED = 1250
_IN_NO_FOLD = -1
_LOSS_LEFT_BY_NEEDED_COLOUR = 0.6


def cache_capacity(detector: Detector, most_examples: int) -> int:
    """How many examples each template may hold. At most half are positives."""
    values = sum(template.weights.size for template in detector.templates)
    if values > _MOST_WEIGHTS:
        raise Error(
            f"the templates would have {values} weights, and at most {_MOST_WEIGHTS} can be "
            "trained; use fewer rotations, a smaller window or margin, or a larger cell"
        )
    fitting = _CACHE_BYTES // (4 * values)
    return max(min(fitting, most_examples // len(detector.templates)), _FEWEST_EXAMPLES)


def default_c(positives: int, values: int) -> float:
    """Less regularisation where few examples or short vectors would otherwise weigh too little."""
    return float(f"{0.01 * math.sqrt(2500 / max(positives, 100)) * 3500 / values:.2g}")


class Trainer:
    """Fills in the weights of a blank detector. `scenes` are mined, and `folds` are theirs.

    One that `proposes` boxes to a verifier is trained for recall. `most_examples` is shared
    among the templates.
    """

    def __init__(
        self,
        blank: Detector,
        scenes: Sequence[Scene],
        folds: Sequence[int],
        workers: Workers,
        proposes: bool = False,
        most_examples: int = sys.maxsize,
    ) -> None:
        self.blank = blank
        self.scenes = scenes
        self.folds = folds
        self.workers = workers
        self.proposes = proposes
        penalties = np.ones(1) if proposes else channel_penalties(blank.descriptor)
        deviations = PROPOSING_DEVIATIONS if proposes else DEVIATIONS
        self.capacity = cache_capacity(blank, most_examples)
        self.caches = [
            ExampleCache(t, self.capacity, penalties, deviations) for t in blank.templates
        ]
        self.c = 0.0

    @property
    def positives(self) -> int:
        """The most that any template has."""
        return max(cache.positives for cache in self.caches)

    @property
    def detector(self) -> Detector:
        return self.blank.replace(templates=[cache.template for cache in self.caches])

    @property
    def facts(self) -> dict[str, Any]:
        """For the report."""
        positives = sum(cache.positives for cache in self.caches)
        negatives = sum(map(len, self.caches)) - positives
        return {"c": self.c, "positives": positives, "negatives": negatives}

    def add_positives(self, examples: Iterable[Example], fold: int) -> None:
        for index, features in examples:
            self.caches[index].add(features, 1, fold)

    def fit(
        self,
        c: float | None,
        rounds: int,
        random: np.random.Generator,
        mine_from: float | None = None,
    ) -> None:
        """Negatives come from objects of height `mine_from` up, by default the model's least."""
        values = max(cache.template.weights.size for cache in self.caches)
        self.c = c or default_c(self.positives, values)
        budget = min(max(3 * self.positives, 600), 12000, self.capacity // 2)
        mining = {
            "min_size": mine_from or self.blank.settings.min_size,
            "size_prior": 0,
            "border_prior": 0,
        }
        everything = random.permutation(len(self.scenes))
        sampled = everything[: min(budget, _MOST_MINED // 4)]
        jobs = self._jobs(sampled, random)
        sample = partial(
            random_negatives, self.detector.replace(**mining), math.ceil(budget / len(jobs))
        )
        self._learn(sampled, self.workers.map("Sampling background", sample, jobs))
        self._add_blank_negatives()

        miner = likely_proposals if self.proposes else hard_negatives
        per_scene = min(max(budget // len(self.scenes), 20), 100)
        for number in range(rounds):
            order = np.roll(everything, -number * _MOST_MINED)[:_MOST_MINED]
            # The first models are poor and improve quickly, so they are replaced more often.
            cuts = [[1 / 8, 1 / 4, 1 / 2], [1 / 2], []][min(number, 2)] if len(order) >= 32 else []
            with self.workers.bar(f"Mining {number + 1}/{rounds}", len(order)) as bar:
                for batch in np.split(order, [int(cut * len(order)) for cut in cuts]):
                    mine = partial(miner, self.detector.replace(**mining), per_scene)
                    self._learn(batch, self.workers.map_onto(bar, mine, self._jobs(batch, random)))
        for cache in self.caches:
            self._allow_colour_if_needed(cache)

    def _allow_colour_if_needed(self, cache: ExampleCache) -> None:
        penalties = cache.penalties
        if penalties.max() == 1:
            return
        cache.penalties = np.ones(1)
        with_colour = cache.solve(self.c)
        if cache.loss(with_colour) < _LOSS_LEFT_BY_NEEDED_COLOUR * cache.loss(cache.template):
            cache.template = with_colour
        else:
            cache.penalties = penalties

    def _jobs(self, indices: Iterable[int], random: np.random.Generator) -> list[tuple[Scene, int]]:
        return [(self.scenes[index], int(random.integers(2**63))) for index in indices]

    def _add_blank_negatives(self) -> None:
        """Pictures of clutter alone do not teach that an empty page holds no object."""
        for cache in self.caches:
            for grey in np.linspace(0, 255, _BLANK_NEGATIVES):
                page = np.full(cache.template.window[::-1], grey, np.uint8)
                cache.make_room(self.c)
                cache.add(self.blank.descriptor.compute(page).ravel(), -1, _IN_NO_FOLD)

    def _learn(self, indices: Iterable[int], mined: Iterable[Mined]) -> None:
        for scene, (windows, features) in zip(indices, mined, strict=True):
            for window, row in zip(windows.tolist(), features, strict=True):
                cache = self.caches[window[-1]]
                cache.make_room(self.c)
                cache.add(row, -1, self.folds[scene], (scene, window))
        for cache in self.caches:
            cache.template = cache.solve(self.c)

    def without_fold(self, fold: int) -> Detector:
        """The detector that the examples of the other folds give."""
        return self.blank.replace(templates=[cache.solve(self.c, fold) for cache in self.caches])
