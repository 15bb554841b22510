"""Fitting one network. A round draws fresh examples from some pictures and learns each once.

Every random choice follows from the seed and from its place in the run, and gradients are added
in a fixed order. So neither the number of threads nor a checkpoint changes the result.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from hogscan.boxes import Floats
from hogscan.training.network.export import exported
from hogscan.training.network.layers import SHARD, Layers, Values
from hogscan.training.network.loss import Targets, loss_of, wanted_probabilities
from hogscan.training.network.optimiser import Optimiser
from hogscan.training.verifying.augmenting import augmented
from hogscan.training.verifying.checkpoint import Checkpoint
from hogscan.training.verifying.examples import NOT_POOLED, Examples, Pool, Sampler
from hogscan.training.verifying.pictures import Pictures
from hogscan.training.workers import Workers
from hogscan.verifier import BOX_OUTPUTS, Network

_SHARDS_PER_STEP = 4
_PICTURES_PER_ROUND = 384
_SHARDS_FOR_EXPORT = 32
# The streams of random numbers.
_WEIGHTS, _TURNS, _PICTURE, _ORDER, _SHARD = range(5)


@dataclass(frozen=True)
class _Lesson:
    """What one shard gives."""

    loss: float
    gradients: list[Values]
    probabilities: Floats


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
        self._optimiser = Optimiser(self._parameters, steps)
        #: The pools' backgrounds, one after another.
        self._starts = np.cumsum([0, *(len(pool.background) for pool in pools)])
        self._hardness = np.full(self._starts[-1], 0.5, np.float32)
        self._round = self._step = 0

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

    def _draw_from(self, visit: int) -> Examples:
        turn, place = divmod(visit, len(self._pictures))
        index = int(self._random(_TURNS, turn).permutation(len(self._pictures))[place])
        start, end = self._starts[index : index + 2]
        examples = self._sampler.draw(
            self._pictures[index],
            self._pictures.scenes[index],
            self._pools[index],
            self._hardness[start:end],
            self._random(_PICTURE, visit),
        )
        examples.sources[examples.sources != NOT_POOLED] += start
        return examples

    def _draw_round(self) -> tuple[Examples, NDArray[np.intp]]:
        """The examples, and their indices by step, shard and place."""
        visits = range(self._round * _PICTURES_PER_ROUND, (self._round + 1) * _PICTURES_PER_ROUND)
        parts = list(self._workers.map_here(self._draw_from, visits))
        columns = ([getattr(part, own.name) for part in parts] for own in fields(Examples))
        examples = Examples(*map(np.concatenate, columns))
        order = self._random(_ORDER, self._round).permutation(len(examples.classes))
        steps = max(len(order) // (_SHARDS_PER_STEP * SHARD), 1)
        return examples, np.resize(order, (steps, _SHARDS_PER_STEP, SHARD))

    def _learn(self, examples: Examples, shard: tuple[int, NDArray[np.intp]]) -> _Lesson:
        number, chosen = shard
        patches = augmented(examples.patches[chosen], self._random(_SHARD, self._step, number))
        done = self._layers.forward(self._parameters, patches)
        targets = Targets(examples.classes[chosen], examples.corrections[chosen])
        wanted = wanted_probabilities(done.outputs, targets, self._sampler.shape.classes)
        loss, gradient = loss_of(done.outputs, targets, wanted)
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

    def network(self) -> Network:
        """As it is now."""
        examples, steps = self._draw_round()
        random = self._random(_SHARD)
        shards = steps.reshape(-1, SHARD)[:_SHARDS_FOR_EXPORT]
        patches = [augmented(examples.patches[chosen], random) for chosen in shards]
        return exported(self._layers, self._parameters, patches)

    def run(self, checkpoint: Checkpoint) -> Network:
        self._restore(checkpoint)
        total = self._optimiser.steps
        with self._workers.bar(f"Training the {self._name}", total, "step") as bar:
            bar.update(self._step)
            while self._step < total:
                examples, steps = self._draw_round()
                losses = []
                for shards in steps[: total - self._step]:
                    losses.append(self._take_step(examples, shards))
                    bar.update()
                bar.set_postfix(loss=f"{np.mean(losses):.3f}", refresh=False)
                self._round += 1
                if checkpoint.is_due or self._step == total:
                    self._save(checkpoint)
        return self.network()
