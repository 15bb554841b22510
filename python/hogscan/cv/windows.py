"""The descriptors of windows at any places in an image with a mirrored border."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from hogscan.boxes import Size
from hogscan.cv.arrays import Integers, batches
from hogscan.descriptors import DalalTriggs
from hogscan.io.images import Pixels


def every_corner(size: Size, window: Size, stride: Size, padding: Size) -> Integers:
    """The x and y of each window of a scan, row by row."""
    xs, ys = (
        np.arange(-pad, side + pad - span + 1, step)
        for side, span, step, pad in zip(size, window, stride, padding, strict=True)
    )
    return np.column_stack([np.tile(xs, len(ys)), np.repeat(ys, len(xs))])


def fit_inside(corners: Integers, size: Size, window: Size, padding: Size) -> NDArray[np.bool_]:
    fits = (corners + padding >= 0) & (corners + window <= np.add(size, padding))
    return np.asarray(fits.all(axis=1))


def _mirrored(start: int, stop: int, length: int) -> Integers:
    period = max(2 * length - 2, 1)
    phase = np.arange(start, stop) % period
    return np.minimum(phase, period - phase)


def describe(
    pixels: Pixels, descriptor: DalalTriggs, window: Size, corners: Integers
) -> NDArray[np.float32]:
    """A row in OpenCV's order for each window. Windows on the same grid share its blocks."""
    height, width = pixels.shape[:2]
    if (width, height) == window and corners.tolist() == [[0, 0]]:
        return descriptor.compute(pixels).transpose(1, 0, 2).reshape(1, -1)
    rows, columns, channels = descriptor.shape(window)
    described = np.empty((len(corners), columns, rows, channels), np.float32)
    step = descriptor.step
    shifts = corners % step @ (step[1], 1)
    for shift in np.unique(shifts):
        members = np.flatnonzero(shifts == shift)
        own = corners[members]
        # The gradients on a window's edge need the pixels beyond it.
        start, stop = own.min(axis=0) - step, own.max(axis=0) + window + 1
        part = pixels.take(_mirrored(start[1], stop[1], height), axis=0)
        grid = descriptor.compute(part.take(_mirrored(start[0], stop[0], width), axis=1))
        views = sliding_window_view(grid, (rows, columns, channels))[:, :, 0]
        x, y = ((own - start) // step).T
        for some in batches(len(members)):
            described[members[some]] = views[y[some], x[some]].transpose(0, 2, 1, 3)
    return described.reshape(len(corners), rows * columns * channels)
