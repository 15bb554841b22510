"""`hogscan.cv` against OpenCV 4."""

import pickle
import tracemalloc

import cv2
import numpy as np
import pytest

import hogscan
from hogscan import cv
from support import run_python, share_within

SMALL = ((24, 32), (12, 16), (6, 8), (6, 8), 6)


def both(*arguments):
    """Ours and OpenCV's, with the same coefficients."""
    hogs = cv.HOGDescriptor(*arguments), cv2.HOGDescriptor(*arguments)
    random = np.random.default_rng(0).normal(0, 0.1, hogs[1].getDescriptorSize() + 1)
    for hog in hogs:
        hog.setSVMDetector(random if arguments else cv2.HOGDescriptor_getDefaultPeopleDetector())
    return hogs


def assert_alike(found, expected, pixels=0, score=0.05):
    assert len(expected[0])
    assert [(a.shape, a.dtype) for a in found] == [(a.shape, a.dtype) for a in expected]
    distances = abs(expected[0][:, None] - found[0]).max(axis=2)
    assert distances.min(axis=1).max() <= pixels
    assert found[1][distances.argmin(axis=1)] == pytest.approx(expected[1], abs=score)


@pytest.mark.parametrize("arguments", [(), SMALL, (*SMALL, 1, 3.0, 0, 0.2, True, 9, True)])
def test_attributes(arguments):
    ours, theirs = both(*arguments)
    for name in (name for name in dir(theirs) if name[0] != "_"):
        if not callable(getattr(theirs, name)):
            assert np.array_equal(getattr(ours, name), getattr(theirs, name)), name
    for name in ("getDescriptorSize", "checkDetectorSize", "getWinSigma"):
        assert getattr(ours, name)() == getattr(theirs, name)()
    with pytest.raises(AttributeError, match="read-only"):
        ours.nbins = 3


def test_constants_and_keywords():
    for name in (name for name in dir(cv2) if name.startswith("HOG")):
        assert getattr(cv, name) == getattr(cv2, name) or callable(getattr(cv, name))
    names = ("_winSize", "_blockSize", "_blockStride", "_cellSize", "_nbins")
    assert cv.HOGDescriptor(**dict(zip(names, SMALL, strict=True)), _nlevels=3).nlevels == 3


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"winStride": (4, 12), "padding": (5, 3)},
        {"winStride": (24, 24), "padding": (100, 0)},
        {"padding": (8, 8), "locations": [(3, 5), (-6, -8), (500, 0), (9, 13), (0, 0)]},
    ],
    ids=str,
)
def test_compute(grey, options):
    found, expected = (hog.compute(grey[100:180, 200:272], **options) for hog in both(*SMALL))
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    assert share_within(found, expected, 1e-3) == 1


def test_compute_of_one_window(colour):
    found, expected = (hog.compute(colour[50:178, 200:264]) for hog in both())
    assert share_within(found, expected, 1e-3) > 0.98


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"winStride": (4, 12), "padding": (5, 3)},
        {"searchLocations": [(3, 5), (500, 0), (0, 1)]},
    ],
    ids=str,
)
def test_detect(grey, options):
    found, expected = (hog.detect(grey[100:180, 200:272], -99, **options) for hog in both(*SMALL))
    assert_alike(found, expected, score=0.01)
    assert np.array_equal(found[0], expected[0])


@pytest.mark.parametrize(
    "options",
    [
        {"hitThreshold": -2},
        {"hitThreshold": -1.9, "winStride": (4, 4), "padding": (16, 16), "scale": 1.2},
        {"hitThreshold": -2, "groupThreshold": 0},
        {"hitThreshold": -99, "scale": 1, "groupThreshold": 0, "padding": (8, 8)},
    ],
    ids=str,
)
def test_detect_multi_scale(grey, options):
    image = np.ascontiguousarray(grey[::2, ::2])
    assert_alike(*(hog.detectMultiScale(image, **options) for hog in both()), pixels=1)


def test_mean_shift_and_nlevels(grey):
    hogs = both(*SMALL, 1, -1, 0, 0.2, True, 5)
    options = {"scale": 1.1, "groupThreshold": 0.05, "useMeanshiftGrouping": True}
    assert_alike(*(hog.detectMultiScale(grey[::3, ::3], **options) for hog in hogs), pixels=1)


@pytest.mark.parametrize(("threshold", "eps"), [(0, 0.2), (1, 0.2), (2, 0.5), (3, 0.3), (1, 0)])
def test_group_rectangles(threshold, eps):
    random = np.random.default_rng(1)
    centres = random.integers((-50, -50, 10, 10), (900, 900, 150, 150), (400, 4))
    rects = centres[random.integers(400, size=1500)] + random.integers(2, size=(1500, 4)) * 3
    found, expected = (m.groupRectangles(rects.tolist(), threshold, eps) for m in (cv, cv2))
    assert_alike(found, expected, score=np.inf)
    assert all(map(np.array_equal, found, expected))


def test_grouping_a_long_chain_takes_little_memory():
    rects = np.random.default_rng(0).permutation([(x, 0, 20, 20) for x in range(20001)])
    tracemalloc.start()
    means, counts = cv.groupRectangles(rects, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (means.tolist(), counts.tolist()) == ([[10000, 0, 20, 20]], [20001])
    assert peak < 20e6


@pytest.mark.parametrize("shape", [(0, 0), (1, 1), (20, 500, 3), (500, 20), (127, 64)])
def test_images_smaller_than_the_window(shape):
    hog, image = both()[0], np.zeros(shape, np.uint8)
    assert hog.detect(image, -99) == hog.detectMultiScale(image, -99) == ((), ())
    assert hog.detectMultiScale(image, useMeanshiftGrouping=True, padding=(64, 64)) == ((), ())
    assert hog.detect(image, -99, searchLocations=[(0, 0)]) == ((), ())
    with pytest.raises(cv.error, match="smaller than winSize"):
        hog.compute(image)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda hog: hog.setSVMDetector(np.ones(5)), "3780.* 5"),
        (lambda hog: hog.detectMultiScale(None), "NoneType"),
        (lambda hog: hog.detect(np.zeros((9, 9), "u1"), winStride=(0, 4)), "winStride"),
        (lambda hog: cv.HOGDescriptor((64, 128)), "at least"),
        (lambda hog: cv.HOGDescriptor((25, 32), *SMALL[1:]), "whole block strides"),
        (lambda hog: cv.groupRectangles([(1, 2, 3)] * 4, 1), "rows of 4"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(hogscan.Error, match=message):
        call(both()[0])


def test_detecting_without_coefficients_warns(grey):
    with pytest.warns(UserWarning, match="setSVMDetector"):
        assert cv.HOGDescriptor().detectMultiScale(grey) == ((), ())


def test_our_people_detector_finds_a_drawn_figure():
    coefficients = cv.HOGDescriptor_getDefaultPeopleDetector()
    assert (coefficients.shape, coefficients.dtype) == ((3781,), np.float32)
    hog = cv.HOGDescriptor()
    hog.setSVMDetector(coefficients)
    scene = np.random.default_rng(0).integers(195, 205, (240, 320), np.uint8)
    cv2.ellipse(scene, (160, 68), (8, 11), 0, 0, 360, 40, -1)
    cv2.rectangle(scene, (148, 82), (172, 130), 40, -1)
    for side in (-1, 1):
        cv2.line(scene, (160 + 13 * side, 87), (160 + 19 * side, 128), 40, 7)
        cv2.line(scene, (160 + 6 * side, 130), (160 + 11 * side, 180), 40, 10)
    (rect,), _ = pickle.loads(pickle.dumps(hog)).detectMultiScale(scene)
    assert rect[:2] + rect[2:] / 2 == pytest.approx((160, 121), abs=12)
    assert 0.6 < 128 / rect[3] < 0.9


def test_opencv_is_not_imported():
    run_python(
        "-c", "import sys, hogscan; hogscan.cv.HOGDescriptor(); assert 'cv2' not in sys.modules"
    )


def test_none_stands_for_any_default(grey):
    image = np.ascontiguousarray(grey[::3, ::3])
    hogs = both(*SMALL, *[None] * 7)
    assert (hogs[0].nlevels, hogs[0].gammaCorrection) == (64, False)
    assert_alike(*(hog.detect(image, None, None, None, None) for hog in hogs))
    found = hogs[0].detectMultiScale(image, None, None, None, scale=None, groupThreshold=None)
    assert_alike(found, hogs[0].detectMultiScale(image), score=0)
    rects = [[0, 0, 10, 10]] * 3
    assert_alike(*(module.groupRectangles(rects, None, None) for module in (cv, cv2)))
    hogs[0].setSVMDetector(None)
    assert hogs[0].svmDetector == ()
