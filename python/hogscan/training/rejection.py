"""Calibrating early rejection: how low may a window's running score be, and still recover?"""

import numpy as np

from hogscan.boxes import Floats
from hogscan.model import Stage
from hogscan.training.svm import Features

# Limits lie this many standard deviations below the running score that a window is expected to
# have if it ends at the threshold.
# A template that only proposes may lose a few weak windows.
DEVIATIONS, PROPOSING_DEVIATIONS = 3.0, 1.75
# For the rounding of features and weights to bytes.
_ROUNDING = 0.04
_FEWEST_EXAMPLES = 20


def _row_order(parts: Floats) -> list[int]:
    """Greedily, the rows whose sum best separates the total."""
    centred = parts - parts.mean(axis=0)
    total = centred.sum(axis=1)
    order: list[int] = []
    running = np.zeros(len(parts))
    while len(order) < parts.shape[1]:
        trials = running[:, None] + centred
        correlation = total @ trials / (np.linalg.norm(trials, axis=0) + 1e-12)
        correlation[order] = -np.inf
        order.append(int(correlation.argmax()))
        running = trials[:, order[-1]]
    return order


def calibrate_stages(
    features: Features, weights: Features, bias: float, deviations: float = DEVIATIONS
) -> tuple[Stage, ...]:
    """From a template's training examples. `weights` are rows x columns x channels."""
    rows = len(weights)
    parts = np.einsum(
        "nrk,rk->nr", features.reshape(len(features), rows, -1), weights.reshape(rows, -1)
    )
    order = _row_order(parts.astype(np.float64))
    running = np.cumsum(parts[:, order], axis=1, dtype=np.float64)
    scores = running[:, -1] + bias
    # Only windows that a scan might be asked to report say anything about recovering.
    near = scores > -1.3
    if near.sum() < _FEWEST_EXAMPLES or scores[near].std() < 0.05:
        return ()
    design = np.column_stack([np.ones(near.sum()), running[near, -1]])
    fit = np.linalg.lstsq(design, running[near], rcond=None)[0]
    spread = (running[near] - design @ fit).std(axis=0)
    intercepts = fit[0] - deviations * spread - _ROUNDING
    return tuple(zip(order, intercepts.tolist(), np.maximum(fit[1], 0).tolist(), strict=True))
