"""From a network as it was trained to the one that the core runs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hogscan._core import ACTIVATION_ONE, LARGEST_ACTIVATION, PATCH_DEVIATION, PATCH_ZERO
from hogscan.boxes import Floats
from hogscan.training.network.layers import Layers, Values
from hogscan.training.network.loss import BOX_UNIT
from hogscan.verifier import BOX_OUTPUTS, Layer, Network

# As in the core's normalisation.
_VARIANCE_FLOOR = 1e-5


def _rounded(values: Floats) -> Values:
    """To ten bits, which is finer than the bytes that they become. The file then compresses."""
    mantissas, exponents = np.frexp(values)
    return np.asarray(np.ldexp(np.round(mantissas * 1024) / 1024, exponents), np.float32)


def exported(layers: Layers, parameters: Sequence[Values], shards: Sequence[Values]) -> Network:
    """Normalisation on these patches goes into the weights, and values are scaled to 0..1."""
    moments = [layers.forward(parameters, patches).moments for patches in shards]
    # A trained input is scale * (the core's input) + offset.
    scale, offset = ACTIVATION_ONE / PATCH_DEVIATION, -PATCH_ZERO / PATCH_DEVIATION
    result = []
    for index, layer in enumerate(layers.geometries):
        weights: Floats = parameters[2 * index].reshape(layer.weight_shape).astype(np.float64)
        if layer is layers.geometries[-1]:
            units = np.array([BOX_UNIT] * BOX_OUTPUTS + [1] * (layers.shape.outputs - BOX_OUTPUTS))
            weights, biases = (
                weights[..., : len(units)] * units,
                parameters[-1][: len(units)] * units,
            )
            ceiling = 1.0
        else:
            means, variances = np.array([own[index] for own in moments]).swapaxes(0, 1)
            gains, shifts = parameters[2 * index + 1]
            factors = gains / np.sqrt(variances.mean(axis=0) + means.var(axis=0) + _VARIANCE_FLOOR)
            ceiling = LARGEST_ACTIVATION
            weights, biases = weights * factors, shifts - means.mean(axis=0) * factors
        weights = _rounded(weights * scale / ceiling)
        biases = biases / ceiling + offset * (weights / scale).sum(axis=(0, 1, 2))
        result.append(Layer(weights, biases.astype(np.float32), layer.stride))
        scale, offset = ceiling, 0
    return Network(layers.shape.patch, layers.shape.context, tuple(result))


def with_odds(network: Network, slope: float, intercepts: Sequence[float]) -> Network:
    """The same network, giving slope * log-odds + the intercept of each class."""
    *hidden, last = network.layers
    weights, biases = last.weights.copy(), last.biases.copy()
    odds = slice(BOX_OUTPUTS, BOX_OUTPUTS + len(intercepts))
    weights[..., odds] *= slope
    biases[odds] = slope * biases[odds] + intercepts
    return replace(network, layers=(*hidden, Layer(weights, biases)))
