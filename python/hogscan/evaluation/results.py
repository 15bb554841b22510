"""The curves and figures that follow from matched detections."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hogscan.boxes import Floats
from hogscan.detections import Detections
from hogscan.evaluation.matching import FALSE, IGNORED, TRUE, Outcomes, assign
from hogscan.labels.scene import Scene

_REFERENCE_FALSE_PER_IMAGE = np.logspace(-2, 0, 9)
# Keeps the logarithm of a perfect result finite.
_LEAST_MISS_RATE = 1e-10


@dataclass(frozen=True, eq=False)
class Matched:
    """One picture's detections, with what `matching.assign` says of them."""

    scene: Scene
    found: Detections
    outcomes: Outcomes
    found_at: Floats

    @staticmethod
    def of(found: Detections, scene: Scene, iou: float, aspect: float | None) -> "Matched":
        return Matched(scene, found, *assign(found, scene, iou, aspect))


@dataclass(frozen=True, eq=False)
class Curves:
    """Entry i holds for the i + 1 strongest detections of all pictures together."""

    scores: Floats
    precision: Floats
    recall: Floats
    false_positives_per_image: Floats

    @property
    def miss_rate(self) -> Floats:
        return 1 - self.recall


@dataclass(frozen=True, eq=False)
class Mistake:
    """A false positive, or a miss. A miss has the score that would have found it, if any."""

    scene_index: int
    box: Floats
    score: float | None


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The first two figures are over all thresholds; the next four hold at `threshold`.

    A `threshold` of None means that every detection counts.
    """

    average_precision: float
    log_average_miss_rate: float
    precision: float
    recall: float
    true_positives: int
    false_positives: int
    threshold: float | None
    objects: int
    images: int
    curves: Curves = field(repr=False)
    #: Each picture's detections down to the lowest score, and those that `threshold` gives.
    matched: Sequence[Matched] = field(repr=False)
    reported: Sequence[Matched] = field(repr=False)

    def summary(self) -> dict[str, Any]:
        """The figures, ready for JSON."""
        return {
            name: round(value, 4) if isinstance(value, float) else value
            for name, value in vars(self).items()
            if name not in ("curves", "matched", "reported")
        }

    def strongest_false_positives(self, count: int) -> list[Mistake]:
        """Strongest first, also from below the threshold."""
        mistakes = []
        for index, (own, reported) in enumerate(zip(self.matched, self.reported, strict=True)):
            is_weak = ~passes(own.found.scores, self.threshold)
            for found, is_false in (
                (reported.found, reported.outcomes == FALSE),
                (own.found, (own.outcomes == FALSE) & is_weak),
            ):
                false = np.flatnonzero(is_false)
                for i in false[np.argsort(-found.scores[false], kind="stable")[:count]]:
                    mistakes.append(Mistake(index, found.boxes[i], float(found.scores[i])))
        return sorted(mistakes, key=lambda mistake: -(mistake.score or 0))[:count]

    def misses(self) -> list[Mistake]:
        """The objects not found at the threshold, the least nearly found first."""
        missed = []
        for index, (own, reported) in enumerate(zip(self.matched, self.reported, strict=True)):
            is_missed = np.isinf(reported.found_at)
            for box, score in zip(own.scene.boxes[is_missed], own.found_at[is_missed], strict=True):
                missed.append(Mistake(index, box, float(score) if np.isfinite(score) else None))
        return sorted(missed, key=lambda miss: -np.inf if miss.score is None else miss.score)


def passes(scores: Any, threshold: float | None) -> Any:
    """In the scores' own precision: a score of 0.7 in float32 must reach a threshold of 0.7."""
    if threshold is None:
        return np.isfinite(scores)
    return np.float32(scores) >= np.float32(threshold)


def summarise(
    matched: Sequence[Matched], reported: Sequence[Matched], threshold: float | None
) -> Evaluation:
    objects = sum(len(own.found_at) for own in matched)
    outcomes = np.concatenate([own.outcomes for own in matched])
    scores = np.concatenate([own.found.scores for own in matched])
    order = np.argsort(-scores, kind="stable")
    order = order[outcomes[order] != IGNORED]
    scores, is_true = scores[order], outcomes[order] == TRUE
    true, false = np.cumsum(is_true), np.cumsum(~is_true)
    curves = Curves(scores, true / (true + false), true / objects, false / len(matched))

    envelope = np.maximum.accumulate(curves.precision[::-1])[::-1]
    affordable = np.searchsorted(
        curves.false_positives_per_image, _REFERENCE_FALSE_PER_IMAGE, side="right"
    )
    miss_rates = np.append(1, curves.miss_rate)[affordable].clip(min=_LEAST_MISS_RATE)
    verdicts = np.concatenate([own.outcomes for own in reported])
    right, wrong = int((verdicts == TRUE).sum()), int((verdicts == FALSE).sum())
    return Evaluation(
        average_precision=float(envelope[is_true].sum() / objects),
        log_average_miss_rate=float(np.exp(np.log(miss_rates).mean())),
        precision=right / max(right + wrong, 1),
        recall=right / objects,
        true_positives=right,
        false_positives=wrong,
        threshold=threshold,
        objects=objects,
        images=len(matched),
        curves=curves,
        matched=matched,
        reported=reported,
    )
