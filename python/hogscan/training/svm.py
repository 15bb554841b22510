"""A linear SVM with squared hinge loss, by Newton's method with conjugate gradients.

It minimises sum(p * w^2) / 2 + c * sum(max(0, 1 - y * (w . x + b))^2), with a penalty p for each
weight. The bias has none.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse.linalg import LinearOperator, cg

from hogscan.boxes import Floats

Features = NDArray[np.float32]

_NEWTON_STEPS = 60
# A step that gains less than this part of the objective is the last.
_TOLERANCE = 1e-3


def _newton_target(
    active: Features, labels: Floats, c: float, penalties: Features, start: Floats
) -> tuple[Floats, float]:
    """Ridge regression on the examples inside the margin. Centres `active` in place."""
    mean = active.mean(axis=0)
    # Centring takes the bias, and HOG's one huge eigenvalue, out of the system.
    active -= mean

    def curvature(vector: Floats) -> Floats:
        product: Floats = penalties * vector + np.float32(2 * c) * ((active @ vector) @ active)
        return product

    weights = start.astype(np.float32)
    pull = np.float32(2 * c) * ((labels - active @ weights) @ active) - penalties * weights
    system = LinearOperator((len(mean), len(mean)), matvec=curvature, dtype=np.float32)
    scaling = LinearOperator(system.shape, matvec=lambda v: v / penalties, dtype=np.float32)
    weights += cg(system, pull, rtol=0.1, maxiter=50, M=scaling)[0]
    return weights, float(labels.mean() - mean @ weights)


def fit_svm(
    features: Features,
    labels: Floats,
    c: float,
    start: tuple[Floats, float] | None = None,
    penalties: ArrayLike = 1,
) -> tuple[Features, float]:
    """Weights and bias. `labels` are 1 or -1, or 0 to leave an example out."""
    labels = labels.astype(np.float32)
    penalties = np.asarray(penalties, np.float32)
    used = labels != 0
    weights, bias = start or (np.zeros(features.shape[1]), 0.0)
    weights = weights.astype(np.float32).ravel()
    scores = features @ weights + np.float32(bias)

    def objective(at: Floats, scored: Floats) -> float:
        shortfall = np.maximum(1 - labels * scored, 0)[used].astype(np.float64)
        return float(penalties * at @ at) / 2 + c * float(shortfall @ shortfall)

    value = objective(weights, scores)
    for _ in range(_NEWTON_STEPS):
        active = used & (labels * scores < 1)
        target, target_bias = np.zeros_like(weights), bias
        if active.any():
            target, target_bias = _newton_target(
                features[active], labels[active], c, penalties, weights
            )
        direction = target - weights
        change = features @ direction + np.float32(target_bias - bias)
        lengths = [1.25 * 0.8**i for i in range(30)]
        values = [objective(weights + t * direction, scores + t * change) for t in lengths]
        gain = value - min(values)
        if gain <= 0:
            break
        value, length = min(zip(values, lengths, strict=True))
        weights, scores = weights + length * direction, scores + length * change
        bias += length * (target_bias - bias)
        if gain < _TOLERANCE * value and length > 0.5:
            break
    return weights, bias
