"""Agreement with OpenCV and VLFeat on real photos."""

import cv2
import numpy as np
import pytest

import hogscan
import reference
import vlfeat
from support import EVERY_WINDOW, share_within

needs_vlfeat = pytest.mark.skipif(not vlfeat.available(), reason="libvl.so.1 is not installed")


def opencv_grid(image, descriptor):
    """OpenCV's descriptor of one window that is the whole image, in our order."""
    size = image.shape[1::-1]
    cell = np.broadcast_to(descriptor.cell, 2).tolist()
    peer = cv2.HOGDescriptor(
        size, descriptor.smallest, descriptor.step, cell, descriptor.bins, 1,
        descriptor.sigma or -1, 0, 0.2, descriptor.gamma, 64, descriptor.signed,
    )  # fmt: skip
    rows, columns, channels = descriptor.shape(size)
    return peer.compute(image).reshape(columns, rows, channels).transpose(1, 0, 2)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"gamma": False},
        {"signed": True, "bins": 18},
        {"cell": 10, "block_stride": 5},
        {"cell": (6, 8), "block": (18, 16), "bins": 6, "sigma": 8},
    ],
    ids=str,
)
def test_dalal_triggs_matches_opencv(target, photo, options):
    descriptor, image = hogscan.DalalTriggs(**options), photo[:480, :480]
    assert share_within(descriptor.compute(image), opencv_grid(image, descriptor), 1e-3) >= 0.99


def test_the_reference_matches_opencv(photo):
    image = photo[:256, 128:384]
    expected = opencv_grid(image, hogscan.DalalTriggs())
    assert share_within(reference.dalal_triggs(image), expected, 1e-3) >= 0.99


@pytest.mark.parametrize(("stride", "padding"), [(8, 0), (4, 0), (16, 0), (8, 16)])
def test_window_scores_match_opencv(target, photo, stride, padding):
    image = np.ascontiguousarray(photo[:320, 100:356])
    coefficients = cv2.HOGDescriptor.getDefaultPeopleDetector()
    peer = cv2.HOGDescriptor()
    peer.setSVMDetector(coefficients)
    corners, scores = peer.detect(image, -1e9, (stride, stride), (padding, padding))
    # Boxes are clipped, but each still has one true edge along each axis.
    boxes = np.hstack([corners, np.add(corners, (64, 128))]).clip(0, (256, 320, 256, 320))
    expected = dict(zip(map(tuple, boxes.tolist()), np.ravel(scores), strict=True))

    found = hogscan.Detector.from_opencv(coefficients).detect(
        image, max_size=128, stride=stride, padding=padding, **EVERY_WINDOW
    )
    assert sorted(map(tuple, found.boxes.tolist())) == sorted(expected)
    errors = [abs(score - expected[tuple(box.tolist())]) for box, score in found]
    assert np.median(errors) < 0.005
    assert max(errors) < 0.1


def test_a_wrong_number_of_opencv_coefficients_is_refused():
    with pytest.raises(hogscan.Error, match=r"3780.*1981"):
        hogscan.Detector.from_opencv(cv2.HOGDescriptor.getDaimlerPeopleDetector())


@needs_vlfeat
@pytest.mark.parametrize("cell", [4, 6, 8])
@pytest.mark.parametrize(("width", "height"), [(512, 512), (333, 251), (205, 487)])
def test_felzenszwalb_matches_vlfeat(target, photo, cell, width, height):
    image = photo[:height, :width]
    grid = hogscan.Felzenszwalb(cell).compute(image)
    assert share_within(grid, vlfeat.hog(image, cell), 1e-3) >= 0.999


@needs_vlfeat
def test_the_reference_matches_vlfeat(photo):
    image = photo[:251, 100:433]
    assert share_within(reference.felzenszwalb(image, 6), vlfeat.hog(image, 6), 1e-3) >= 0.999
