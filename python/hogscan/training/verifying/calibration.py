"""A verified detector on its held-out pictures: its scores as log-odds, and its thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from hogscan import _core
from hogscan.detections import Detections, boxes_of
from hogscan.detector import Detector
from hogscan.evaluation.matching import FALSE, IGNORED, TRUE, match
from hogscan.training.held_out import HeldOut
from hogscan.training.network.export import with_odds
from hogscan.training.scenes import from_size
from hogscan.training.verifying.pictures import Pictures
from hogscan.training.workers import Workers
from hogscan.verifier import LOWEST_ODDS, Verifier

# How firmly the fit holds to the scores as they are. It matters where detections are few.
_PULL_ON_SLOPE, _PULL_ON_LINEAR, _PULL_ON_ALL, _PULL_ON_A_CLASS = 3.0, 2.0, 0.2, 1.0


@dataclass(frozen=True)
class Trial:
    """The core's records of all detections, whether each is right, and the objects per class."""

    found: NDArray[np.void]
    outcomes: NDArray[np.int8]
    objects: NDArray[np.intp]
    images: int

    def results(self, class_index: int | None = None) -> HeldOut:
        """Of one class, or of all together."""
        chosen = range(len(self.objects)) if class_index is None else [class_index]
        is_own = np.isin(self.found["class_index"], chosen)
        true, false = (
            self.found["score"][is_own & (self.outcomes == one)].tolist() for one in (TRUE, FALSE)
        )
        return HeldOut(
            true, false, int(self.objects[chosen].sum()), self.images, lowest=LOWEST_ODDS
        )

    def fitted_odds(self) -> tuple[float, float, Sequence[float]]:
        """The weights of the score and of the linear score, and each class's intercept."""
        found, is_true = (
            self.found[self.outcomes != IGNORED],
            self.outcomes[self.outcomes != IGNORED] == TRUE,
        )
        linear_mean = float(found["linear_score"].mean()) if len(found) else 0
        classes = np.eye(len(self.objects))[found["class_index"]]
        design = np.column_stack(
            [found["score"], found["linear_score"] - linear_mean, np.ones(len(found)), classes]
        )
        start = np.eye(design.shape[1])[0]
        pulls = np.array(
            [_PULL_ON_SLOPE, _PULL_ON_LINEAR, _PULL_ON_ALL, *[_PULL_ON_A_CLASS] * len(self.objects)]
        )

        def cost(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            odds, away = design @ weights, weights - start
            loss = (np.logaddexp(0, odds) - is_true * odds).sum() + pulls @ away**2
            return float(loss), (expit(odds) - is_true) @ design + 2 * pulls * away

        bounds = [(0.25, None), (0, None)] + [(None, None)] * (len(start) - 2)
        slope, linear, shared, *own = minimize(cost, start, jac=True, bounds=bounds).x.round(3)
        return float(slope), float(linear), np.add(own, shared - linear * linear_mean).tolist()


def rescaled(
    verifier: Verifier, slope: float, linear_weight: float, intercepts: Sequence[float]
) -> Verifier:
    """It looks at the same boxes, and gives them the scores that `fitted_odds` describes."""
    first, *later = verifier.looks
    shift = float(np.mean(intercepts))
    return replace(
        verifier,
        networks=tuple(with_odds(network, slope, intercepts) for network in verifier.networks),
        looks=(first, *(replace(one, from_score=slope * one.from_score + shift) for one in later)),
        linear_weight=linear_weight,
        support=slope * verifier.support,
    )


def trial_of(
    detector: Detector, pictures: Pictures, workers: Workers, *, in_grey: bool = False
) -> Trial:
    scanner = (detector.replace(grey=True) if in_grey else detector).core
    options, labels = _core.Options(threshold=LOWEST_ODDS, threads=1), detector.labels

    def test(index: int) -> tuple[NDArray[np.void], NDArray[np.int8], list[int]]:
        scene = from_size(detector.settings.min_size or 0, pictures.scenes[index])
        found = scanner.detect(pictures[index], options)
        outcomes = np.full(len(found), FALSE, np.int8)
        for class_index in np.unique(found["class_index"]):
            is_own = found["class_index"] == class_index
            own = Detections(boxes_of(found)[is_own], found["score"][is_own])
            outcomes[is_own] = match(own, scene.of_classes([labels[class_index]]))
        return found, outcomes, [scene.classes.count(name) for name in labels]

    found, outcomes, objects = zip(
        *workers.map_here(test, range(len(pictures)), "Testing"), strict=True
    )
    return Trial(
        np.concatenate(found), np.concatenate(outcomes), np.sum(objects, axis=0), len(pictures)
    )
