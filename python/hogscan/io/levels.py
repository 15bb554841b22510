"""Bringing samples of any type and range to one that the core takes."""

import numpy as np

from hogscan.io.pixels import Pixels

_WHITE = 2**16 - 1
#: The share of samples at each end that says nothing about the range.
_RARE = 0.001
#: An outlier lies this many times the width of the usual range beyond it. Nearer ones leave the
#: scene 10 bits, and may be small bright objects.
_OUTLIER_WIDTHS = 32
#: Floats in 0..1 that cover this much of it need no stretching.
_WELL_EXPOSED = 0.5
_MOST_SAMPLED = 250_000


def _usual_range(values: Pixels) -> tuple[float, float]:
    # An odd step meets every channel and column of most pictures.
    sample = values[:: len(values) // _MOST_SAMPLED | 1]
    # The extremes are left out, as a "no data" value may fill any share of the picture.
    inner = sample[(sample > values.min()) & (sample < values.max())]
    if inner.size:
        low, high = np.quantile(inner, [_RARE, 1 - _RARE], method="nearest").tolist()
        if low < high:
            return low, high
    return float(values.min()), float(values.max())


def _black_and_white(values: Pixels, low: float, high: float) -> tuple[float, float]:
    reach = _OUTLIER_WIDTHS * (high - low)
    below, above = values < np.float64(low - reach), values > np.float64(high + reach)
    scene = values[~(below | above)]
    black, white = float(scene.min()), float(scene.max())
    # A whole area of outliers, such as a masked background, keeps its edge.
    step = (white - black) / 2
    return black - step * (below.mean() > _RARE), white + step * (above.mean() > _RARE)


def to_levels(samples: Pixels) -> Pixels:
    """uint8, uint16 or floats in 0..1. Samples of another range are stretched over 16 bits."""
    if samples.dtype.kind == "u" and samples.itemsize <= 2:
        return samples
    is_known = np.isfinite(samples)
    values = samples[is_known]
    if not values.size:
        return np.zeros(samples.shape, np.uint16)
    if samples.dtype.kind != "f" and values.min() >= 0 and values.max() <= _WHITE:
        return samples.astype(np.uint16)
    low, high = _usual_range(values)
    if values.size < samples.size:
        # A typical value makes the weakest edges around a hole.
        samples = np.where(is_known, samples, np.quantile(values, 0.5, method="nearest"))
    if values.min() >= 0 and values.max() <= 1 and high - low >= _WELL_EXPOSED:
        return samples.astype(np.float32)
    black, white = _black_and_white(values, low, high)
    levels = samples.astype(np.float64)
    levels.clip(black, white, out=levels)
    levels -= black
    levels *= _WHITE / ((white - black) or 1)
    return levels.round(out=levels).astype(np.uint16)
