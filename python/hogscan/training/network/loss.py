"""What a network is asked for: the object's box, and odds that say how well that box fits."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_softmax

from hogscan.boxes import Floats, centres, iou, sides
from hogscan.training.network.layers import Values
from hogscan.verifier import BOX_OUTPUTS

#: Corrections are learned in this unit, which makes them about as large as log-odds.
BOX_UNIT = 0.2
#: The class of a patch that shows no object.
BACKGROUND = -1

_BOX_WEIGHT = 1.0
# In box units. Smaller errors are squared.
_NEGLIGIBLE_ERROR = 0.15
_WIDE_GAP = 0.3
# The wanted probability rises from 0 to 1 between these overlaps of the corrected box.
_POOR_FIT, _GOOD_FIT = 0.35, 0.7


def corrections(boxes: Floats, objects: Floats) -> Floats:
    """What takes each box to its object, as the core applies it."""
    shifts = (centres(objects) - centres(boxes)) / sides(boxes)
    return np.hstack([shifts, np.log(sides(objects) / sides(boxes))])


def corrected(boxes: Floats, by: Floats) -> Floats:
    middle, half = centres(boxes) + by[:, :2] * sides(boxes), sides(boxes) * np.exp(by[:, 2:]) / 2
    return np.hstack([middle - half, middle + half])


@dataclass(frozen=True)
class Targets:
    classes: NDArray[np.intp]
    corrections: Floats
    #: How far each object is turned in its patch, in radians anticlockwise.
    turns: Floats


def wanted_probabilities(outputs: Values, targets: Targets, classes: int) -> Floats:
    unit = np.array([[0.0, 0, 1, 1]])
    guessed = corrected(unit, (outputs[:, :BOX_OUTPUTS] * BOX_UNIT).clip(-1, 1))
    fit = (iou(guessed, corrected(unit, targets.corrections)) - _POOR_FIT) / (_GOOD_FIT - _POOR_FIT)
    return np.asarray(fit.clip(0, 1)[:, None] * (targets.classes[:, None] == np.arange(classes)))


def _wanted_turns(turns: Floats, bins: int) -> Floats:
    """Shared between the two nearest bins."""
    distances = (turns[:, None] / (2 * np.pi) * bins - np.arange(bins) + bins / 2) % bins - bins / 2
    return np.asarray((1 - abs(distances)).clip(0))


def loss_of(
    outputs: Values, targets: Targets, wanted: Floats, turn_bins: int
) -> tuple[float, Values]:
    """The mean over the patches, and its gradient."""
    odds = outputs[:, BOX_OUTPUTS : BOX_OUTPUTS + wanted.shape[1]]
    errors = outputs[:, :BOX_OUTPUTS] - targets.corrections / BOX_UNIT
    is_object = (targets.classes != BACKGROUND)[:, None]
    errors *= is_object
    slopes = (errors / _NEGLIGIBLE_ERROR).clip(-1, 1)
    loss = _BOX_WEIGHT * (slopes * (errors - slopes * _NEGLIGIBLE_ERROR / 2)).sum()
    loss += (np.logaddexp(0, odds) - wanted * odds).sum()
    gradient = np.zeros_like(outputs)
    gradient[:, :BOX_OUTPUTS] = _BOX_WEIGHT * slopes
    gradient[:, BOX_OUTPUTS : BOX_OUTPUTS + wanted.shape[1]] = expit(odds) - wanted
    if turn_bins:
        bins = slice(first := BOX_OUTPUTS + wanted.shape[1], first + turn_bins)
        logs, shares = (
            log_softmax(outputs[:, bins], axis=1),
            _wanted_turns(targets.turns, turn_bins),
        )
        loss -= (shares * logs * is_object).sum()
        gradient[:, bins] = (np.exp(logs) - shares) * is_object
    return float(loss) / len(outputs), gradient / np.float32(len(outputs))


def add_disagreement(outputs: Values, targets: Targets, weight: float, gradient: Values) -> None:
    """Adds the gradient of a cost for the gaps between the answers for each pair of neighbours.

    The cost is squared up to a gap of 1 in log-odds, or of `_WIDE_GAP` in a box, and linear beyond.
    """
    answers = outputs.copy()
    answers[:, :BOX_OUTPUTS] -= targets.corrections / BOX_UNIT
    answers[:, :BOX_OUTPUTS] *= (targets.classes != BACKGROUND)[:, None] / _WIDE_GAP
    pull = np.float32(weight / len(outputs)) * (answers[::2] - answers[1::2]).clip(-1, 1)
    gradient[::2] += pull
    gradient[1::2] -= pull
