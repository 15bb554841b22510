"""OpenCV's order of coefficients: by block column first, with the bias last."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hogscan._core import Error
from hogscan.boxes import Size
from hogscan.descriptors import Descriptor
from hogscan.model import Template


def from_opencv_order(
    coefficients: ArrayLike, descriptor: Descriptor, window: Size
) -> tuple[NDArray[np.float32], float]:
    """Weights in our order, and the bias, which is 0 if it is left out."""
    values = np.asarray(coefficients, np.float32).ravel()
    rows, columns, channels = descriptor.shape(window)
    count = rows * columns * channels
    if len(values) not in (count, count + 1):
        raise Error(
            f"a {window[0]}x{window[1]} window needs {count} coefficients, or {count + 1} with the "
            f"bias, but there are {len(values)}"
        )
    if not np.isfinite(values).all():
        raise Error("the coefficients must be finite")
    weights = values[:count].reshape(columns, rows, channels).transpose(1, 0, 2)
    return weights, float(values[count:].sum())


def to_opencv_order(template: Template) -> NDArray[np.float32]:
    """What `setSVMDetector` takes, for a template of a detector."""
    return np.append(template.weights.transpose(1, 0, 2), np.float32(template.bias))
