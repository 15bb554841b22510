"""Forward and backward passes. Every layer but the last is normalised and ends in a capped ReLU.

A convolution is a matrix product with a row for each place in each patch and a term for each input
of one value. The core takes both as offsets, so no pass copies its input.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hogscan import _core
from hogscan.training.network.shapes import Shape
from hogscan.verifier import BOX_OUTPUTS, PATCH_CHANNELS

Values = NDArray[np.float32]
Offsets = NDArray[np.int32]

#: Patches in one pass. They share the statistics of normalisation.
SHARD = 64


def _every(count: int, step: int = 1) -> Offsets:
    return np.arange(0, count * step, step, dtype=np.int32)


def product(left: Values, right: Values) -> Values:
    """`left @ right` on one thread, whatever the BLAS. `right` has whole groups of columns."""
    rows, terms = left.shape
    out = np.zeros((rows, right.shape[1]), np.float32)
    _core.add_product(
        left, _every(rows, terms), _every(terms), right, out, _every(rows, out.shape[1])
    )
    return out


class Geometry:
    """Where one layer finds its inputs, for a shard. Sizes are rows, then columns."""

    def __init__(
        self, size: Sequence[int], inputs: int, kernel: Sequence[int], stride: int, outputs: int
    ) -> None:
        self.weight_shape = (kernel[0], kernel[1], inputs, outputs)
        self.stride, self.outputs = stride, outputs
        self.out_size = [(side - k) // stride + 1 for side, k in zip(size, kernel, strict=True)]
        self._pitch = size[1] * inputs
        places = _every(SHARD * size[0] * size[1], inputs).reshape(SHARD, *size)
        self._rows = places[:, ::stride, ::stride][
            :, : self.out_size[0], : self.out_size[1]
        ].ravel()
        self._terms = (_every(kernel[0], self._pitch)[:, None] + _every(kernel[1] * inputs)).ravel()
        self._out_rows = _every(len(self._rows), outputs)

    @property
    def terms(self) -> int:
        return len(self._terms)

    def forward(self, inputs: Values, weights: Values) -> Values:
        out = np.zeros((len(self._rows), self.outputs), np.float32)
        _core.add_product(inputs, self._rows, self._terms, weights, out, self._out_rows)
        return out

    def weight_gradient(self, inputs: Values, gradient: Values) -> Values:
        out = np.zeros((self.terms, self.outputs), np.float32)
        _core.add_product(inputs, self._terms, self._rows, gradient, out, _every(*out.shape))
        return out

    def input_gradient(self, inputs: Values, weights: Values, gradient: Values) -> Values:
        """One row of the kernel at a time, whose inputs lie side by side."""
        out = np.zeros_like(inputs)
        for row, own in enumerate(np.split(weights, self.weight_shape[0])):
            places = self._rows + np.int32(row * self._pitch)
            _core.add_product(gradient, self._out_rows, _every(self.outputs), own.T, out, places)
        return out


@dataclass
class Pass:
    """What a forward pass leaves for the backward one."""

    #: What goes into each layer, and what comes out of each hidden one before normalisation.
    inputs: list[Values]
    sums: list[Values]
    #: Each hidden layer's means and variances.
    moments: list[Values]
    outputs: Values


class Layers:
    """The parameters are a list: each layer's weights, then its gains and shifts or its biases."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.geometries: list[Geometry] = []
        size, channels = list(shape.patch[::-1]), PATCH_CHANNELS
        for layer in shape.convolutions:
            kernel = [layer.kernel] * 2
            self.geometries.append(Geometry(size, channels, kernel, layer.stride, layer.channels))
            size, channels = self.geometries[-1].out_size, layer.channels
        groups = -(-shape.outputs // _core.CHANNEL_GROUP)
        self.geometries += [
            Geometry(size, channels, size, 1, shape.hidden),
            Geometry([1, 1], shape.hidden, [1, 1], 1, groups * _core.CHANNEL_GROUP),
        ]

    def initial_parameters(self, random: np.random.Generator) -> list[Values]:
        parameters = []
        for layer in self.geometries[:-1]:
            parameters.append(random.normal(0, layer.terms**-0.5, (layer.terms, layer.outputs)))
            parameters.append(np.repeat([[1.0], [0.0]], layer.outputs, axis=1))
        last = self.geometries[-1]
        biases = np.zeros(last.outputs)
        biases[BOX_OUTPUTS : BOX_OUTPUTS + self.shape.classes] = -np.log(self.shape.classes)
        parameters += [np.zeros((last.terms, last.outputs)), biases]
        return [values.astype(np.float32) for values in parameters]

    def forward(self, parameters: Sequence[Values], patches: Values) -> Pass:
        inputs, sums, moments = [patches], [], []
        for index, layer in enumerate(self.geometries[:-1]):
            sums.append(layer.forward(inputs[-1], parameters[2 * index]))
            moments.append(np.empty((2, layer.outputs), np.float32))
            inputs.append(_core.normalise(sums[-1], parameters[2 * index + 1], moments[-1]))
        outputs = self.geometries[-1].forward(inputs[-1], parameters[-2]) + parameters[-1]
        return Pass(inputs, sums, moments, outputs)

    def backward(self, parameters: Sequence[Values], done: Pass, gradient: Values) -> list[Values]:
        """The gradients of the parameters, from that of the outputs."""
        backwards = [gradient.sum(axis=0)]
        for index, layer in reversed(list(enumerate(self.geometries))):
            backwards.append(layer.weight_gradient(done.inputs[index], gradient))
            if index:
                gradient = layer.input_gradient(done.inputs[index], parameters[2 * index], gradient)
                below = done.sums[index - 1], parameters[2 * index - 1], done.moments[index - 1]
                backwards.append(_core.normalise_backward(*below, gradient))
        return backwards[::-1]
