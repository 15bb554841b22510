"""Python's suppression equals the reference and the C++ library's."""

import numpy as np
import pytest

import hogscan
import reference
from hogscan.boxes import shared_areas
from hogscan.suppression import Rule, suppress_sorted
from support import candidates, random_detector


@pytest.mark.parametrize("count", [0, 1, 2, 50, 700, 1300])
@pytest.mark.parametrize("overlap", [0, 0.25, 0.5, 1])
def test_python_equals_the_reference(count, overlap):
    random = np.random.default_rng(count)
    # Coarse values give tied scores, boxes that touch, and overlaps exactly at the limit.
    corners = 4 * random.integers(-10, (10 + count // 8, 10), (count, 2))
    boxes = np.hstack([corners, corners + 4 * random.integers(0, 12, (count, 2))])
    scores = random.integers(20, size=count)
    expected = reference.suppress(boxes, scores, overlap)
    assert hogscan.suppress(boxes, scores, overlap).tolist() == expected


def test_overlap_is_of_the_smaller_box():
    assert hogscan.suppress([(0, 0, 100, 100), (10, 10, 20, 20)], [1, 2], 0.9).tolist() == [1]


def test_a_dropped_box_suppresses_nothing():
    chain = [(0, 0, 10, 10), (4, 0, 14, 10), (8, 0, 18, 10)]
    assert hogscan.suppress(chain, [3, 2, 1], 0.5).tolist() == [0, 2]


def test_detect_suppresses_as_the_reference_does(grey):
    detector, image = random_detector(hogscan.Felzenszwalb()), grey[:200, 100:400]
    _, boxes, scores = candidates(detector, image)
    kept = reference.suppress(boxes, scores, 0.3)
    found = detector.detect(image, overlap=0.3)
    assert 1 < len(kept) < len(scores)
    np.testing.assert_array_equal(found.scores, scores[kept])
    np.testing.assert_array_equal(found.boxes, boxes[kept].clip(0, (300, 200, 300, 200)))


@pytest.mark.parametrize("averaging", [False, True])
@pytest.mark.parametrize("overlap", [None, 0, 0.7, 1])
@pytest.mark.parametrize("side", [56, 300])
def test_python_equals_cpp(colour, averaging, overlap, side):
    detector = random_detector(
        hogscan.Felzenszwalb(), [(32, 48), (48, 32)], averaging=averaging, padding=8, overlap=0.4
    )
    image = colour[:side, 150 : 150 + side]
    found = detector.detect(image, overlap=overlap)
    _, boxes, scores = candidates(detector, image)
    kept, expected = suppress_sorted(
        boxes, scores, Rule(0.4 if overlap is None else overlap, 1, 2 * averaging)
    )
    assert len(found) > 0
    np.testing.assert_array_equal(found.scores, scores[kept])
    np.testing.assert_allclose(found.boxes, expected.clip(0, side), rtol=0, atol=1e-4)


@pytest.mark.parametrize("side", [1, 2000], ids=["apart", "all touching"])
def test_a_crowd_is_not_compared_pair_by_pair(side, monkeypatch):
    corners = np.indices((120, 120)).reshape(2, -1).T
    compared = []

    def counting(box, others):
        compared.append(len(others))
        return shared_areas(box, others)

    monkeypatch.setattr("hogscan.suppression.shared_areas", counting)
    kept = hogscan.suppress(np.hstack([corners, corners + side]), np.zeros(len(corners)), 0.9999)
    assert len(kept) == len(corners)
    assert sum(compared) < 0.05 * len(corners) ** 2


@pytest.mark.parametrize(
    ("boxes", "scores", "overlap", "cause"),
    [
        ([(0, 0, 1, 1)], [1, 2], 0.5, r"\(1, 4\) and \(2,\)"),
        ([(0, 0, 1, np.inf)], [1], 0.5, "finite"),
        ([(0, 0, 1, 1)], [np.nan], 0.5, "finite"),
        ([(0, 0, 1, 1)], [1], 50, "overlap"),
    ],
)
def test_bad_input_is_refused(boxes, scores, overlap, cause):
    with pytest.raises(hogscan.Error, match=cause):
        hogscan.suppress(boxes, scores, overlap)
