"""Dense descriptors against the NumPy reference, on every target."""

import numpy as np
import pytest

import hogscan
from hogscan import DalalTriggs, Felzenszwalb
from support import reference_of

DALAL_TRIGGS = [
    {},
    {"cell": 4},
    {"cell": 3, "block": 9},
    {"cell": 10, "block_stride": 5},
    {"cell": (6, 8)},
    {"cell": (7, 5), "block": (7, 15), "block_stride": (3, 10)},
    {"block": 8},
    {"block_stride": 16},
    {"block_stride": 24},
    {"bins": 4},
    {"bins": 12, "gamma": False},
    {"bins": 18, "signed": True},
    {"bins": 7, "signed": True},
    {"sigma": 8, "clip": 0.3},
    *({"normalisation": name} for name in ("l2", "l1", "l1-sqrt", "none")),
]
BOTH = pytest.mark.parametrize(
    "descriptor", [DalalTriggs(), Felzenszwalb(6, colour=True)], ids=["dalal", "felzenszwalb"]
)


def assert_matches_reference(descriptor, image):
    grid, expected = descriptor.compute(image), reference_of(descriptor)(image)
    assert grid.dtype == np.float32
    assert grid.shape == expected.shape == descriptor.shape(image.shape[1::-1])
    tolerance = 1e-3 * max(expected.max(), 1)
    np.testing.assert_allclose(grid, expected, rtol=0, atol=tolerance, err_msg=str(image.shape))


@pytest.mark.parametrize("options", DALAL_TRIGGS, ids=str)
def test_dalal_triggs(target, photo, options):
    assert_matches_reference(DalalTriggs(**options), photo[60:151, 150:293])


@pytest.mark.parametrize("cell", [3, 4, 5, 6, 7, 8, 11, 16, 64])
@pytest.mark.parametrize("extra", [False, True], ids=["31", "35"])
def test_felzenszwalb(target, photo, cell, extra):
    assert_matches_reference(Felzenszwalb(cell, extra), photo[60:163, 70:361])


@BOTH
def test_every_partial_vector_width(target, photo, descriptor):
    width, height = descriptor.smallest
    for more in range(140):
        image = photo[100 : 100 + height + more % 19, 170 : 170 + width + more]
        assert_matches_reference(descriptor, image)


@BOTH
def test_a_very_wide_image(target, photo, descriptor):
    assert_matches_reference(descriptor, np.hstack([photo[100:137]] * 6)[:, :3001])


@BOTH
@pytest.mark.parametrize("pattern", ["black", "white", "rows", "columns", "diagonals", "noise"])
def test_extreme_gradients(target, descriptor, pattern):
    y, x = np.mgrid[:45, :51]
    lit = {
        "black": x < 0,
        "white": x >= 0,
        "rows": y % 4 < 2,
        "columns": x % 4 < 2,
        "diagonals": (x + y) % 6 < 3,
        "noise": np.random.default_rng(0).random(x.shape) < 0.5,
    }[pattern]
    assert_matches_reference(descriptor, lit.astype(np.uint8) * 255)


def test_a_batch_has_one_flat_descriptor_per_window(colour):
    windows = [colour[y : y + 128, 200:264] for y in (0, 50, 333)]
    batch = DalalTriggs().compute_batch(windows)
    assert batch.shape == (3, 3780)
    np.testing.assert_array_equal(batch, [DalalTriggs().compute(w).ravel() for w in windows])


def test_a_batch_of_unequal_windows_is_refused(grey):
    with pytest.raises(hogscan.Error, match="window 1"):
        DalalTriggs().compute_batch([grey[:128, :64], grey[:64, :128]])


@BOTH
@pytest.mark.parametrize("shape", [(0, 0), (1, 1), (5, 100)], ids=str)
def test_an_image_without_a_descriptor_is_refused(descriptor, shape):
    with pytest.raises(hogscan.Error, match=f"{shape[1]}x{shape[0]}"):
        descriptor.compute(np.zeros(shape, np.uint8))


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (DalalTriggs, "cell", 0),
        (DalalTriggs, "cell", 7.5),
        (DalalTriggs, "cell", (8, 8, 8)),
        (DalalTriggs, "block", 12),
        (DalalTriggs, "block_stride", 0),
        (DalalTriggs, "bins", 0),
        (DalalTriggs, "sigma", -1),
        (DalalTriggs, "clip", float("nan")),
        (DalalTriggs, "normalisation", "l3"),
        (Felzenszwalb, "cell", 2),
        (Felzenszwalb, "cell", 2**40),
    ],
)
def test_a_bad_parameter_is_refused_by_name(kind, name, value):
    with pytest.raises(hogscan.Error, match=name.replace("_", ".")):
        kind(**{name: value})
