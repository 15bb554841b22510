"""A network's passes against plain NumPy, and its gradients against differences."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from hogscan import _core
from hogscan.training.network.export import exported
from hogscan.training.network.layers import SHARD, Layers, product
from hogscan.training.network.loss import BACKGROUND, BOX_UNIT, Targets, add_disagreement, loss_of
from hogscan.training.network.shapes import Convolution, Shape
from hogscan.training.verifying.augmenting import make_twins
from support import run_network

SHAPE = Shape(
    (10, 13), 0.25, (Convolution(4, 2, 16), Convolution(3, 1, 32)), 16, classes=2, turn_bins=6
)


@pytest.fixture(scope="module")
def case():
    random, layers = np.random.default_rng(0), Layers(SHAPE)
    parameters = [
        values + random.normal(0, 0.2, values.shape).astype(np.float32)
        for values in layers.initial_parameters(random)
    ]
    levels = random.integers(128, size=(SHARD, 13, 10, 4)).astype(np.uint8)
    patches = (levels.astype(np.float32) - _core.PATCH_ZERO) / _core.PATCH_DEVIATION
    return layers, parameters, levels, patches


def plain_outputs(layers, parameters, patches):
    values = patches.astype(np.float64)
    for index, layer in enumerate(layers.geometries):
        weights, other = (
            parameters[2 * index].reshape(layer.weight_shape),
            parameters[2 * index + 1],
        )
        windows = sliding_window_view(values, weights.shape[:2], (1, 2))
        values = np.tensordot(
            windows[:, :: layer.stride, :: layer.stride], weights, ((4, 5, 3), (0, 1, 2))
        )
        if layer is layers.geometries[-1]:
            return values[:, 0, 0] + other
        standard = (values - values.mean((0, 1, 2))) / np.sqrt(values.var((0, 1, 2)) + 1e-5)
        values = (standard * other[0] + other[1]).clip(0, _core.LARGEST_ACTIVATION)


@pytest.mark.parametrize(("rows", "terms", "columns"), [(1, 1, 16), (7, 193, 48), (101, 400, 32)])
def test_products(target, rows, terms, columns):
    left, right = (
        np.random.default_rng(0).normal(size=s) for s in [(rows, terms), (terms, columns)]
    )
    np.testing.assert_allclose(product(left, right), left @ right, atol=2e-4)


def test_offsets_past_an_array_are_refused():
    square, offsets = np.zeros((16, 16), np.float32), np.arange(16, dtype=np.int32)
    for rows in (offsets * 17, -offsets):
        with pytest.raises(_core.Error):
            _core.add_product(square, rows, offsets, square, square.copy(), offsets)


def test_the_forward_pass(target, case):
    layers, parameters, _, patches = case
    expected = plain_outputs(layers, parameters, patches)
    np.testing.assert_allclose(layers.forward(parameters, patches).outputs, expected, atol=1e-3)


def test_gradients_equal_differences(target, case):
    layers, parameters, _, patches = case
    random = np.random.default_rng(1)
    targets = Targets(
        random.choice([BACKGROUND, 0, 1], SHARD),
        random.normal(0, 0.2, (SHARD, 4)),
        random.uniform(-4, 4, SHARD),
    )
    wanted = random.random((SHARD, 2))
    done = layers.forward(parameters, patches)
    gradients = layers.backward(parameters, done, loss_of(done.outputs, targets, wanted, 6)[1])
    for index, gradient in enumerate(gradients):
        direction = random.normal(size=gradient.shape)
        losses = []
        for step in (1e-7, -1e-7):
            moved = [
                *parameters[:index],
                parameters[index] + step * direction,
                *parameters[index + 1 :],
            ]
            losses.append(loss_of(plain_outputs(layers, moved, patches), targets, wanted, 6)[0])
        assert (gradient * direction).sum() == pytest.approx(
            (losses[0] - losses[1]) / 2e-7, rel=0.01
        )


def test_the_exported_network_gives_the_trained_outputs(case):
    layers, parameters, levels, patches = case
    expected = layers.forward(parameters, patches).outputs[:, :12] * ([BOX_UNIT] * 4 + [1] * 8)
    outputs = run_network(exported(layers, parameters, [patches]), levels)
    np.testing.assert_allclose(outputs, expected, atol=0.02)


def test_disagreement_pulls_twins_to_the_same_odds_and_the_same_place():
    outputs, gradient = np.zeros((2, 4, 5), np.float32)
    outputs[:, 4] = 0.5, 0, -2, 3
    # The first twin's box follows its move, and the second's does not.
    outputs[1, 0] = 0.1 / BOX_UNIT
    moves = np.array([[0, 0, 0, 0], [0.1, 0, 0, 0]] * 2)
    add_disagreement(outputs, Targets(np.zeros(4, int), moves, np.zeros(4)), 4, gradient)
    assert gradient[:, 4].tolist() == [0.5, -0.5, -1, 1]
    np.testing.assert_allclose(gradient[:, 0], [0, 0, 1, -1], atol=1e-6)


def test_a_twin_is_its_neighbour_moved_as_stated():
    patches = np.zeros((40, 9, 11, 4), np.uint8)
    patches[::2, 4, 5] = 1
    moves = make_twins(patches, np.random.default_rng(0))
    places = np.argwhere(patches[..., 0])[:, :0:-1]
    assert (places - moves == (5, 4)).all()
    assert moves.any()
