"""Linear discriminants against background that is known by its statistics alone.

After Hariharan, Malik and Ramanan (2012): the covariance of two cells depends only on their offset.
recipes/background.py measures it.
"""

from functools import cache
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.sparse.linalg import LinearOperator, cg

from hogscan.boxes import Floats

STATISTICS = Path(__file__).with_name("background.npz")
# Added to each variance, as a part of their mean. Less lets a template lean on the example's noise.
_RIDGE = 0.8
# Patches of one colour are common in the statistics, but seldom of the example's very colour.
_COLOUR_CHANNELS, _COLOUR_GAIN = slice(31, 34), 6
_SIGNED_CHANNELS, _SHAPE_CHANNELS, _HUE_CHANNELS = 18, 31, slice(32, 34)
# A share, and cells.
_HUE_SYMMETRY, _HUE_BLUR = 0.8, 1.2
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


def _without_surroundings(difference: Floats, are_plain: bool) -> Floats:
    """Towards its rim a crop shows what lay behind the object, which differs next time.

    So there an edge may have either sign. The corners count for little, unless the surroundings
    are plain: then every edge is the object's own.
    """
    y, x = ((np.arange(count) + 0.5) / count * 2 - 1 for count in difference.shape[:2])
    radii = np.hypot(y[:, None], x)[..., None]
    result = difference.copy()
    signed = result[..., :_SIGNED_CHANNELS]
    opposite = np.roll(signed, _SIGNED_CHANNELS // 2, axis=2)
    signed += np.interp(radii, *_SIGN_FADES) * (opposite - signed)
    return result if are_plain else np.asarray(result * np.interp(radii, *_WEIGHT_FADES))


def _with_rough_colour(difference: Floats) -> Floats:
    """Objects of a kind share their hues, but not where exactly those lie, nor their light."""
    result = difference.copy()
    hues = difference[..., _HUE_CHANNELS]
    even = (hues + hues[::-1] + hues[:, ::-1] + hues[::-1, ::-1]) / 4
    result[..., _SHAPE_CHANNELS:] = 0
    result[..., _HUE_CHANNELS] = gaussian_filter(
        hues + _HUE_SYMMETRY * (even - hues), (_HUE_BLUR, _HUE_BLUR, 0), mode="nearest"
    )
    return result


def discriminant(example: Floats, on_plain: bool) -> tuple[Floats, float, float]:
    """For a grid of features: weights and a bias, and the deviation of the background's scores.

    The example scores 1, and the background 0 on average. `on_plain` says that nothing was
    behind the object.
    """
    rows, columns, channels = example.shape
    mean, covariances = _statistics()
    mean, covariances = mean[:channels], covariances[:, :, :channels, :channels]
    ridge = _RIDGE * float(
        np.diagonal(covariances[len(covariances) // 2, len(covariances) // 2])[
            :_SHAPE_CHANNELS
        ].mean()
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
    lasting = _with_rough_colour(_without_surroundings(difference, on_plain))
    weights = cg(system, lasting.ravel(), rtol=0.003, maxiter=100)[0]
    weights.reshape(example.shape)[..., _COLOUR_CHANNELS] *= _COLOUR_GAIN
    weights /= weights @ difference.ravel()
    grid = weights.reshape(example.shape)
    return grid, -float((grid * mean).sum()), float(np.sqrt(weights @ spread(weights)))
