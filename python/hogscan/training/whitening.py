"""Linear discriminants against background that is known by its statistics alone.

After Hariharan, Malik and Ramanan (2012): the covariance of two cells depends only on their offset.
recipes/background.py measures it.
"""

from functools import cache
from pathlib import Path

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from hogscan.boxes import Floats

STATISTICS = Path(__file__).with_name("background.npz")
# Added to each variance, as a part of their mean. Less lets a template lean on the example's noise.
_RIDGE = 0.8
# Patches of one colour are common in the statistics, but seldom of the example's very colour.
_COLOUR_CHANNELS, _COLOUR_GAIN = slice(31, 34), 3
_SIGNED_CHANNELS = 18
# Distances from the middle, where 1 is a side's, and the values there.
_SIGN_FADES, _WEIGHT_FADES = ((0.3, 0.8), (0, 0.5)), ((0.5, 1.1), (1, 0))


@cache
def _statistics() -> tuple[Floats, Floats]:
    """Each channel's mean, and the covariances by rows down, columns across, and two channels."""
    with np.load(STATISTICS) as file:
        mean, downwards = file["mean"], file["covariances"].astype(np.float32)
    every = np.concatenate([downwards[:0:-1, ::-1].swapaxes(2, 3), downwards])
    # Fading them out, unlike cutting them off, leaves a matrix that is a covariance.
    fading = np.bartlett(len(every) + 2)[1:-1].astype(np.float32)
    return mean, every * (fading[:, None] * fading)[:, :, None, None]


def _without_surroundings(difference: Floats) -> Floats:
    """Towards its rim a crop shows what lay behind the object, which differs next time.

    So there an edge may have either sign, and the corners count for little.
    """
    y, x = ((np.arange(count) + 0.5) / count * 2 - 1 for count in difference.shape[:2])
    radii = np.hypot(y[:, None], x)[..., None]
    result = difference.copy()
    signed = result[..., :_SIGNED_CHANNELS]
    opposite = np.roll(signed, _SIGNED_CHANNELS // 2, axis=2)
    signed += np.interp(radii, *_SIGN_FADES) * (opposite - signed)
    return np.asarray(result * np.interp(radii, *_WEIGHT_FADES))


def discriminant(example: Floats) -> tuple[Floats, float, float]:
    """For a grid of features: weights and a bias, and the deviation of the background's scores.

    The example scores 1, and the background 0 on average.
    """
    rows, columns, channels = example.shape
    mean, covariances = _statistics()
    mean, covariances = mean[:channels], covariances[:, :, :channels, :channels]
    ridge = _RIDGE * float(
        np.diagonal(covariances[len(covariances) // 2, len(covariances) // 2])[:31].mean()
    )
    reach = len(covariances) // 2
    size = rows + 2 * reach, columns + 2 * reach
    spectrum = np.fft.rfft2(covariances[::-1, ::-1], size, axes=(0, 1))

    def spread(weights: Floats) -> Floats:
        """The covariance matrix times the weights, as a convolution."""
        waves = np.fft.rfft2(weights.reshape(example.shape), size, axes=(0, 1))
        whole = np.fft.irfft2((spectrum @ waves[..., None])[..., 0], size, axes=(0, 1))
        return np.asarray(whole[reach : reach + rows, reach : reach + columns].ravel())

    difference = example - mean
    system = LinearOperator((example.size,) * 2, lambda w: spread(w) + ridge * w, dtype=float)
    weights = cg(system, _without_surroundings(difference).ravel(), rtol=0.003, maxiter=100)[0]
    weights.reshape(example.shape)[..., _COLOUR_CHANNELS] *= _COLOUR_GAIN
    weights /= weights @ difference.ravel()
    grid = weights.reshape(example.shape)
    return grid, -float((grid * mean).sum()), float(np.sqrt(weights @ spread(weights)))
