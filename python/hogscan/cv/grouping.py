"""OpenCV's grouping of similar rectangles, which are rows of x, y, width, height."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hogscan._core import Error
from hogscan.checks import whole_number
from hogscan.cv.arrays import Doubles, Found, Integers, as_found, batches, none_is_default, rows_of

_EPS = 0.2


def _join(roots: Integers, a: Integers, b: Integers) -> None:
    """Gives the clusters of each a[i] and b[i] one root, their first member."""
    while (apart := roots[a] != roots[b]).any():
        a, b = roots[a[apart]], roots[b[apart]]
        np.minimum.at(roots, np.maximum(a, b), np.minimum(a, b))
        while ((above := roots[roots]) != roots).any():
            roots[:] = above


def _clusters(rects: Integers, eps: float) -> Integers:
    """The cluster of each, numbered by first member. Only those near in x are compared."""
    order = np.argsort(rects[:, 0], kind="stable")
    x, y, width, height = rects[order].T.copy()
    edges = (x, y, x + width, y + height)
    reach = x + eps * (width + height) * 0.5
    roots = np.arange(len(rects))
    for own in batches(len(rects)):
        near = slice(own.start, np.searchsorted(x, reach[own].max(), "right"))
        across, down = (np.minimum(side[own, None], side[near]) for side in (width, height))
        slack = (eps * (across + down) * 0.5).astype(np.int64)
        similar = np.logical_and.reduce([abs(e[own, None] - e[near]) <= slack for e in edges])
        a, b = np.nonzero(similar)
        _join(roots, order[own][a], order[near][b])
    return np.unique(roots, return_inverse=True)[1]


def _survivors(means: Integers, counts: Integers, threshold: int, eps: float) -> Integers:
    """The clusters that are large enough, and not inside a better supported one."""
    large = np.flatnonzero(counts > threshold)
    counts, start, size = counts[large], means[large, :2], means[large, 2:]
    end, margin = start + size, np.rint(size * eps)
    lowest, highest = start - margin, end + margin
    swallowed = np.zeros(len(large), bool)
    for own in batches(len(large)):
        count = counts[own, None]
        yields = (counts > np.maximum(count, 3)) | (count < 3)
        for axis in (0, 1):
            yields &= start[own, axis, None] >= lowest[:, axis]
            yields &= end[own, axis, None] <= highest[:, axis]
        np.fill_diagonal(yields[:, own], False)
        swallowed[own] = yields.any(axis=1)
    return large[~swallowed]


def _group(
    rects: Integers, threshold: int, eps: float, precision: type[np.float32 | np.float64]
) -> tuple[Integers, Integers, NDArray[np.intp]]:
    """The surviving mean rectangles, their cluster numbers, and the cluster of each input."""
    clusters = _clusters(rects, eps)
    counts = np.bincount(clusters)
    sums = np.stack([np.bincount(clusters, column) for column in rects.T], axis=1)
    # Halves round as in OpenCV only when multiplied by the reciprocal, in its precision.
    means = np.rint(sums.astype(precision) * np.reciprocal(counts[:, None].astype(precision)))
    rounded = means.astype(np.int64)
    kept = _survivors(rounded, counts, threshold, eps)
    return rounded[kept], kept, clusters


def group_scored(rects: Integers, scores: Doubles, threshold: int) -> tuple[Integers, Doubles]:
    """As in `detectMultiScale`: a cluster gets its best score."""
    if threshold <= 0 or not len(rects):
        return rects, scores
    means, kept, clusters = _group(rects, threshold, _EPS, np.float64)
    best = np.full(len(rects), -np.inf)
    np.maximum.at(best, clusters, scores)
    return means, best[kept]


@none_is_default
def groupRectangles(
    rectList: ArrayLike | None, groupThreshold: int | None, eps: float = _EPS
) -> Found:
    """The mean and the size of each cluster of more than `groupThreshold` similar rectangles."""
    rects = rows_of("rectList", rectList, 4)
    if not 0 <= eps < math.inf:
        raise Error(f"eps must be finite and not negative, not {eps}")
    least = whole_number("groupThreshold", groupThreshold or 0)
    if least <= 0 or not len(rects):
        return as_found(rects, np.ones(len(rects), np.int32))
    means, kept, clusters = _group(rects, least, eps, np.float32)
    return as_found(means, np.bincount(clusters)[kept].astype(np.int32))
