"""One template's training examples, in bounded memory."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hogscan._core import Error
from hogscan.boxes import Floats
from hogscan.model import Template
from hogscan.training.rejection import DEVIATIONS, calibrate_stages
from hogscan.training.svm import Features, fit_svm


class ExampleCache:
    """Each example remembers the fold of its picture, so that a fold can be left out."""

    def __init__(
        self, template: Template, capacity: int, penalties: Floats, deviations: float = DEVIATIONS
    ) -> None:
        self._deviations = deviations
        self.template = template
        #: Of each channel's weights.
        self.penalties = penalties
        # Pages that are never written cost nothing.
        self._features = np.empty((capacity, template.weights.size), np.float32)
        self._labels = np.empty(capacity, np.float32)
        self._folds = np.empty(capacity, np.int8)
        self._keys: list[object] = []
        self._held: set[object] = set()

    def __len__(self) -> int:
        return len(self._keys)

    @property
    def positives(self) -> int:
        return int((self._labels[: len(self)] > 0).sum())

    def add(self, features: Features, label: int, fold: int, key: object = None) -> None:
        """An example whose `key` is already held is passed over."""
        if key is not None and key in self._held:
            return
        row = len(self)
        self._features[row] = features[: self._features.shape[1]]
        self._labels[row], self._folds[row] = label, fold
        self._keys.append(key)
        self._held.add(key)

    def _scores(self, template: Template) -> NDArray[np.float32]:
        return self._features[: len(self)] @ template.weights.ravel() + np.float32(template.bias)

    def make_room(self, c: float) -> None:
        """If it is full, drops the easiest quarter of the negatives."""
        if len(self) < len(self._labels):
            return
        # By stale weights the newcomers would all seem hardest, and drive out what holds the model.
        self.template = self.solve(c)
        negatives = np.flatnonzero(self._labels < 0)
        by_score = negatives[np.argsort(self._scores(self.template)[negatives], kind="stable")]
        # From the back, so that the row moved into each gap is one that stays.
        for row in np.sort(by_score[: len(negatives) // 4 + 1])[::-1]:
            last = len(self) - 1
            self._held.discard(self._keys[row])
            for column in (self._features, self._labels, self._folds):
                column[row] = column[last]
            self._keys[row] = self._keys[last]
            self._keys.pop()

    def solve(self, c: float, without_fold: int | None = None) -> Template:
        """The template for these examples, from a warm start at `template`."""
        features, labels = self._features[: len(self)], self._labels[: len(self)]
        if not (labels < 0).any():
            width, height = self.template.window
            raise Error(
                f"no background window of {width}x{height} fits the pictures; add pictures "
                "without the object as negatives"
            )
        if without_fold is not None:
            labels = labels * (self._folds[: len(self)] != without_fold)
        start = self.template.weights, self.template.bias
        penalties = np.broadcast_to(self.penalties, self.template.weights.shape).ravel()
        weights, bias = fit_svm(features, labels, c, start, penalties)
        weights = weights.reshape(self.template.weights.shape)
        stages = calibrate_stages(features, weights, bias, self._deviations)
        return replace(self.template, weights=weights, bias=bias, stages=stages)

    def loss(self, template: Template) -> float:
        shortfalls = np.maximum(1 - self._labels[: len(self)] * self._scores(template), 0)
        return float(np.square(shortfalls).sum())

    def positive_scores(self, template: Template, fold: int) -> NDArray[np.float32]:
        chosen = (self._labels[: len(self)] > 0) & (self._folds[: len(self)] == fold)
        return self._scores(template).compress(chosen)
