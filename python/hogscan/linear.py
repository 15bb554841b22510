"""Templates from linear classifiers that were trained elsewhere."""

import math

import numpy as np
from numpy.typing import ArrayLike

from hogscan._core import Error
from hogscan.boxes import Box, Size
from hogscan.checks import pair
from hogscan.descriptors import Descriptor
from hogscan.model import Template


def linear_template(
    coef: ArrayLike, intercept: ArrayLike, descriptor: Descriptor, window: Size, object_box: Box
) -> Template:
    """`coef` is a row, a column or the descriptor's grid; sparse arrays too."""
    dense = coef.toarray() if hasattr(coef, "toarray") else coef
    weights, bias = np.asarray(dense, np.float32), np.ravel(intercept)
    width, height = pair("window", window)
    shape = descriptor.shape(window)
    if len(bias) != 1 or (weights.squeeze().ndim > 1 and weights.shape != shape):
        raise Error(
            f"a detector takes one row of coef and one intercept, not {weights.shape} and "
            f"{len(bias)}; of a model with several classes, give coef_[k] and intercept_[k]"
        )
    if weights.size != math.prod(shape):
        raise Error(
            f"a {width}x{height} window has {math.prod(shape)} features with this descriptor, but "
            f"coef has {weights.size}"
        )
    return Template(window, weights.reshape(shape), float(bias[0]), object_box)
