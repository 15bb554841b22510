"""Fitting one network. A round draws fresh examples from some pictures and learns each once.

Every random choice follows from the seed and from its place in the run, and gradients are added
in a fixed order. So neither the number of threads nor a checkpoint changes the result.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from hogscan.boxes import Floats
from hogscan.labels.scene import Scene
from hogscan.training.balance import balancing_weights
from hogscan.training.network.export import exported
from hogscan.training.network.layers import SHARD, Layers, Values
from hogscan.training.network.loss import Targets, add_disagreement, loss_of, wanted_probabilities
from hogscan.training.network.optimiser import Optimiser
from hogscan.training.verifying.augmenting import disguise, make_twins, recoloured
from hogscan.training.verifying.checkpoint import Checkpoint
from hogscan.training.verifying.examples import NOT_POOLED, Examples, Pool, Sampler
from hogscan.training.verifying.pictures import Pictures
from hogscan.training.workers import Workers
from hogscan.verifier import BOX_OUTPUTS, Network

_SHARDS_PER_STEP = 4
_EXAMPLES_PER_ROUND = 20_000
_BACKGROUND_PER_OBJECT = 1.0
# The fewest and the most examples that an object gives in one visit.
_PER_OBJECT = 10, 100
# A picture counts for no more objects than this, so that crowds do not outweigh the rest.
_MOST_OBJECTS = 6
# The weight of any background box, beside its probability of being taken for an object.
_EASY_WEIGHT = 0.05
_SHARDS_FOR_EXPORT = 32
# Twins halve the distinct examples of a step, so a network first learns without them.
_SHARE_BEFORE_TWINS = 2 / 3
# The streams of random numbers.
_WEIGHTS, _TURNS, _PICTURE, _ORDER, _SHARD = range(5)


@dataclass(frozen=True)
class _Lesson:
    """What one shard gives."""

    loss: float
    gradients: list[Values]
    probabilities: Floats


def _examples_per_object(scenes: Sequence[Scene]) -> list[Floats]:
    """For one visit to each picture. Visits have a cost, so in a small set each gives more."""
    weights = [own * min(_MOST_OBJECTS / max(len(own), 1), 1) for own in balancing_weights(scenes)]
    for_a_round = _EXAMPLES_PER_ROUND / (1 + _BACKGROUND_PER_OBJECT) / sum(map(np.sum, weights))
    return [own * np.clip(for_a_round, *_PER_OBJECT) for own in weights]


class Fitting:
    def __init__(
        self,
        name: str,
        sampler: Sampler,
        pictures: Pictures,
        pools: Sequence[Pool],
        steps: int,
        seed: Sequence[int],
        workers: Workers,
    ) -> None:
        self._name, self._sampler, self._pictures, self._pools = name, sampler, pictures, pools
        self._seed, self._workers = seed, workers
        self._layers = Layers(sampler.shape)
        self._parameters = self._layers.initial_parameters(self._random(_WEIGHTS))
        self._optimiser = Optimiser(self._parameters, steps, sampler.variety.longest_step)
        #: The pools' backgrounds, one after another.
        self._starts = np.cumsum([0, *(len(pool.background) for pool in pools)])
        self._hardness = np.full(self._starts[-1], 0.5, np.float32)
        self._round = self._step = 0
        self._twins_from = int(_SHARE_BEFORE_TWINS * steps) if sampler.variety.consistency else 0
        self._per_object = _examples_per_object(pictures.scenes)
        self._on_objects = sum(float(own.sum()) for own in self._per_object)
        per_picture = self._on_objects * (1 + _BACKGROUND_PER_OBJECT) / len(pictures)
        self._visits_per_round = math.ceil(_EXAMPLES_PER_ROUND / per_picture)

    @property
    def _consistency(self) -> float:
        return self._sampler.variety.consistency if self._step >= self._twins_from else 0

    def _random(self, *place: int) -> np.random.Generator:
        return np.random.default_rng([*self._seed, *place])

    def _state(self) -> dict[str, NDArray[Any]]:
        arrays = [
            *self._parameters,
            *self._optimiser.momenta,
            *self._optimiser.squares,
            self._hardness,
        ]
        return {f"{self._name} {index}": values for index, values in enumerate(arrays)}

    def _save(self, checkpoint: Checkpoint) -> None:
        checkpoint.save(self._state() | {self._name: np.array([self._round, self._step])})

    def _restore(self, checkpoint: Checkpoint) -> None:
        if (progress := checkpoint.get(self._name)) is not None:
            self._round, self._step = progress.tolist()
            for name, values in self._state().items():
                values[...] = checkpoint.get(name)

    def _draw_from(self, expected: Floats, visit: tuple[int, int]) -> Examples:
        number, index = visit
        start, end = self._starts[index : index + 2]
        examples = self._sampler.draw(
            self._pictures[index],
            self._pictures.scenes[index],
            self._pools[index],
            (self._per_object[index], expected[start:end]),
            self._random(_PICTURE, number),
        )
        examples.sources[examples.sources != NOT_POOLED] += start
        return examples

    def _draw_round(self) -> tuple[Examples, NDArray[np.intp]]:
        """The examples, and their indices by step, shard and place."""
        numbers = self._round * self._visits_per_round + np.arange(self._visits_per_round)
        turns, places = np.divmod(numbers, len(self._pictures))
        orders = {
            turn: self._random(_TURNS, turn).permutation(len(self._pictures)) for turn in set(turns)
        }
        visits = [
            (n, orders[turn][place]) for n, turn, place in zip(numbers, turns, places, strict=True)
        ]
        weights = self._hardness.astype(np.float64) + _EASY_WEIGHT
        expected = weights * (_BACKGROUND_PER_OBJECT * self._on_objects / max(weights.sum(), 1))
        parts = list(self._workers.map_here(partial(self._draw_from, expected), visits))
        columns = ([getattr(part, own.name) for part in parts] for own in fields(Examples))
        examples = Examples(*map(np.concatenate, columns))
        order = self._random(_ORDER, self._round).permutation(len(examples.classes))
        steps = max(len(order) // (_SHARDS_PER_STEP * SHARD), 1)
        if self._consistency:
            order, steps = order.repeat(2), 2 * steps
        return examples, np.resize(order, (steps, _SHARDS_PER_STEP, SHARD))

    def _learn(self, examples: Examples, shard: tuple[int, NDArray[np.intp]]) -> _Lesson:
        number, chosen = shard
        shape, variety = self._sampler.shape, self._sampler.variety
        random = self._random(_SHARD, self._step, number)
        patches, corrections = examples.patches[chosen], examples.corrections[chosen]
        disguise(patches, variety, random)
        if self._consistency:
            corrections[:, :2] += (
                make_twins(patches, random) * (1 + 2 * shape.context) / shape.patch
            )
        done = self._layers.forward(self._parameters, recoloured(patches, variety, random))
        targets = Targets(examples.classes[chosen], corrections, examples.turns[chosen])
        wanted = wanted_probabilities(done.outputs, targets, shape.classes)
        loss, gradient = loss_of(done.outputs, targets, wanted, shape.turn_bins)
        if self._consistency:
            add_disagreement(done.outputs, targets, self._consistency, gradient)
        odds = done.outputs[:, BOX_OUTPUTS : BOX_OUTPUTS + wanted.shape[1]].max(axis=1)
        return _Lesson(loss, self._layers.backward(self._parameters, done, gradient), expit(odds))

    def _take_step(self, examples: Examples, shards: NDArray[np.intp]) -> float:
        lessons = list(self._workers.map_here(partial(self._learn, examples), enumerate(shards)))
        parts = zip(*(lesson.gradients for lesson in lessons), strict=True)
        self._optimiser.update(
            self._parameters, [sum(own[1:], own[0]) for own in parts], self._step
        )
        sources = examples.sources[shards.ravel()]
        probabilities = np.concatenate([lesson.probabilities for lesson in lessons])
        self._hardness[sources[sources != NOT_POOLED]] = probabilities[sources != NOT_POOLED]
        self._step += 1
        return float(np.mean([lesson.loss for lesson in lessons]))

    def _take_round(self) -> Iterator[float]:
        """Yields each step's loss. Its examples are freed before the next round draws its own."""
        examples, steps = self._draw_round()
        end = self._twins_from if self._step < self._twins_from else self._optimiser.steps
        for shards in steps[: end - self._step]:
            yield self._take_step(examples, shards)
        self._round += 1

    def network(self) -> Network:
        """As it is now."""
        examples, steps = self._draw_round()
        variety, random, patches = self._sampler.variety, self._random(_SHARD), []
        for chosen in steps.reshape(-1, SHARD)[:_SHARDS_FOR_EXPORT]:
            disguise(shard := examples.patches[chosen], variety, random)
            patches.append(recoloured(shard, variety, random))
        return exported(self._layers, self._parameters, patches)

    def run(self, checkpoint: Checkpoint) -> Network:
        self._restore(checkpoint)
        total = self._optimiser.steps
        with self._workers.bar(f"Training the {self._name}", total, "step") as bar:
            bar.update(self._step)
            while self._step < total:
                losses = []
                for loss in self._take_round():
                    losses.append(loss)
                    bar.update()
                bar.set_postfix(loss=f"{np.mean(losses):.3f}", refresh=False)
                if checkpoint.is_due or self._step == total:
                    self._save(checkpoint)
        return self.network()
