"""OpenCV's mean-shift grouping: the modes of the hits' density over x, y and log scale."""

import math

import numpy as np

from hogscan.boxes import Size
from hogscan.cv.arrays import Doubles, Integers, batches

_BANDWIDTH = np.array([8, 16, math.log(1.3)])
_MOST_STEPS = 100
_SETTLED = 1e-5


def _bandwidths(points: Doubles) -> Doubles:
    bandwidths: Doubles = _BANDWIDTH * np.exp(points[..., 2:] * (1, 1, 0))
    return bandwidths


def _distances(points: Doubles, origins: Doubles) -> Doubles:
    """Squared, in bandwidths at the origins."""
    squares: Doubles = (((points - origins) / _bandwidths(origins)) ** 2).sum(axis=-1)
    return squares


class _Density:
    def __init__(self, hits: Doubles, scores: Doubles) -> None:
        self.hits = hits
        self.bandwidths = _bandwidths(hits)
        self.heights = scores / np.sqrt(self.bandwidths.sum(axis=1))

    def shares(self, points: Doubles) -> Doubles:
        """What each hit adds to the density at each point."""
        squares = sum(
            ((points[:, axis, None] - self.hits[:, axis]) / self.bandwidths[:, axis]) ** 2
            for axis in range(3)
        )
        shares: Doubles = self.heights * np.exp(-squares / 2)
        return shares

    def step(self, points: Doubles) -> Doubles:
        shares = self.shares(points)
        return (shares @ (self.hits / self.bandwidths)) / (shares @ (1 / self.bandwidths))

    def climb(self, starts: Doubles) -> Doubles:
        points, moving = self.step(starts), np.arange(len(starts))
        for _ in range(_MOST_STEPS):
            before = points[moving]
            points[moving] = self.step(before)
            moving = moving[_distances(points[moving], before) > _SETTLED]
            if not len(moving):
                break
        return points


def group_by_mean_shift(
    rects: Integers, scores: Doubles, scales: Doubles, threshold: float, window: Size
) -> tuple[Integers, Doubles]:
    """A window at each mode whose density is above the threshold, and that density."""
    if not len(rects):
        return rects, scores
    hits = np.column_stack([np.rint(rects[:, :2] + rects[:, 2:] / 2), np.log(scales)])
    density = _Density(hits, scores)
    # Negative scores can cancel out and fling a point away; such points are dropped.
    with np.errstate(all="ignore"):
        peaks = np.vstack([density.climb(hits[own]) for own in batches(len(hits))])
        peaks = peaks[(abs(peaks) < (2**30, 2**30, 12)).all(axis=1)]
    distinct = []
    while len(peaks):
        distinct.append(peaks[0].copy())
        peaks = peaks[_distances(peaks, peaks[0]) >= 1]
    modes = np.reshape(distinct, (-1, 3))
    weights = np.array([density.shares(mode[None]).sum() for mode in modes])
    sizes = (np.exp(modes[:, 2:]) * window).astype(np.int64)
    corners = (modes[:, :2] - sizes // 2).astype(np.int64)
    kept = weights > threshold
    return np.hstack([corners, sizes])[kept], weights[kept]
