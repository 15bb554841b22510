"""Pictures of features and weights, and `hogscan show`."""

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import hogscan
from hogscan import DalalTriggs, Felzenszwalb
from hogscan.cli import main
from support import random_detector

DESCRIPTORS = [
    Felzenszwalb(),
    Felzenszwalb(5, colour=True),
    DalalTriggs(),
    DalalTriggs(bins=18, signed=True),
    DalalTriggs(cell=(10, 6), block=(30, 12), block_stride=(5, 6)),
]


def ramp(degrees):
    y, x = np.mgrid[-60:60, -60:60]
    return 0.5 + (x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))) / 180


def middle_cell(picture, descriptor):
    width, height = (25, 15) if descriptor.step == (5, 6) else (25, 25)
    cell = np.asarray(picture.convert("L"), float)[5 * height : 6 * height, 5 * width : 6 * width]
    return cell - cell.min()


@pytest.mark.parametrize("bin_index", [0, 2, 7])
@pytest.mark.parametrize("descriptor", DESCRIPTORS)
def test_strokes_lie_along_the_edge_at_the_bins_centre(descriptor, bin_index):
    gradient = 20 * bin_index + (10 if isinstance(descriptor, DalalTriggs) else 0)
    cell = middle_cell(hogscan.draw_hog(ramp(gradient), descriptor), descriptor)
    y, x = np.indices(cell.shape).reshape(2, -1)
    across = np.linalg.eigh(np.cov(x, y, aweights=cell.ravel())).eigenvectors[:, 0]
    expected = np.cos(np.radians(gradient)), np.sin(np.radians(gradient))
    assert abs(across @ expected) > np.cos(np.radians(3))


def test_a_signed_stroke_has_the_bright_side_on_its_right():
    descriptor = DalalTriggs(bins=18, signed=True)
    up, down = (middle_cell(hogscan.draw_hog(ramp(a), descriptor), descriptor) for a in (10, 190))
    assert up[:11].any() and not up[14:].any()
    assert down[14:].any() and not down[:11].any()


def test_a_dalal_triggs_cell_is_drawn_where_it_lies():
    image = np.zeros((64, 96), np.uint8)
    image[19:21, 67:69] = 255
    drawn = np.asarray(hogscan.draw_hog(image, DalalTriggs()).convert("L"), float)
    cells = drawn.reshape(8, 25, 12, 25).sum(axis=(1, 3))
    assert np.unravel_index(cells.argmax(), cells.shape) == (2, 8)


def test_colour_tints_cells_and_a_flat_picture_has_no_strokes():
    flat = np.full((32, 32, 3), (140, 100, 80), np.uint8)
    tinted = np.asarray(hogscan.draw_hog(flat, Felzenszwalb(colour=True)))
    np.testing.assert_allclose(tinted, np.broadcast_to(0.45 * flat[0, 0], tinted.shape), atol=2)
    assert not np.asarray(hogscan.draw_hog(flat)).any()


def test_positive_weights_are_on_the_left_and_negative_ones_on_the_right():
    def drawn(weight):
        weights = np.zeros((4, 4, 31), np.float32)
        weights[1, 1, 18] = weight
        detector = hogscan.Detector(Felzenszwalb(), [hogscan.Template((32, 32), weights)])
        return np.asarray(hogscan.draw_weights(detector))

    nothing = drawn(0)
    left, right = (np.nonzero(drawn(weight) != nothing)[1] for weight in (1, -1))
    assert left.max() < nothing.shape[1] / 2 < right.min()


@pytest.mark.parametrize("descriptor", DESCRIPTORS)
def test_every_template_is_drawn(descriptor):
    windows = [(120, 120)] * 5
    areas = [
        (np.asarray(hogscan.draw_weights(random_detector(descriptor, own))) == (0, 230, 90))
        .all(axis=2)
        .sum()
        for own in (windows[:1], windows)
    ]
    assert areas[1] > 3 * areas[0] > 0


def test_show(tmp_path, monkeypatch, colour):
    def show(*arguments):
        return CliRunner().invoke(main, ["show", "models/mine.hogscan", *arguments])

    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    detector = random_detector(Felzenszwalb())
    detector.save("models/mine.hogscan")
    for _ in range(2):
        assert "window 32x48" in show().output
        np.testing.assert_array_equal(
            hogscan.read_image("mine.png"), hogscan.draw_weights(detector)
        )
    assert show().exit_code == 0

    Image.fromarray(colour[:64, :64]).save("mine.png")
    assert "already exists" in show().output
    assert "overwrite the input" in show("--image", "mine.png", "-o", "mine.png").output
    assert "picture format" in show("-o", "models/mine.hogscan").output
    assert show("--image", "mine.png", "-o", "hog.bmp").exit_code == 0
    np.testing.assert_array_equal(hogscan.read_image("hog.bmp"), hogscan.draw_hog(colour[:64, :64]))
