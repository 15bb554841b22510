"""Training from crops."""

import numpy as np
import pytest

import hogscan
from hogscan.training import trainer
from support import RING_IN_CROP, assert_finds_the_rings, ring_examples, ring_scene


def train(**options):
    crops, negatives = ring_examples()
    usual = {"crops": crops, "negatives": negatives, "object_box": RING_IN_CROP, "threads": 1}
    return hogscan.train(**usual | options)


@pytest.fixture(scope="module")
def rings():
    return train()


def test_it_finds_the_objects_at_other_sizes(target, rings):
    assert_finds_the_rings(rings.detect(ring_scene()).boxes)


def test_dalal_triggs_with_a_window_inside_the_crops():
    detector = train(descriptor=hogscan.DalalTriggs(4), window=(40, 40))
    assert detector.descriptor == hogscan.DalalTriggs(4)
    assert detector.templates[0].object_box == (4, 4, 36, 36)
    assert_finds_the_rings(detector.detect(ring_scene()).boxes)


def test_shortcuts_keep_the_result_of_the_exact_scan(target, rings):
    fast, exact = (rings.detect(ring_scene(), exact=exact) for exact in (False, True))
    assert_finds_the_rings(exact.boxes)
    np.testing.assert_allclose(fast.scores, exact.scores, rtol=0, atol=0.05)
    np.testing.assert_allclose(fast.boxes, exact.boxes, rtol=0, atol=1)


def test_the_same_seed_gives_the_same_model_on_any_thread_count(rings):
    assert train(threads=3).to_bytes() == rings.to_bytes()


def test_another_seed_gives_another_model(rings):
    assert not np.array_equal(train(seed=1).templates[0].weights, rings.templates[0].weights)


def test_mining_lowers_the_scores_of_the_background(rings):
    def strongest_background(detector):
        found = [detector.detect(image, threshold=-9) for image in ring_examples()[1]]
        return max(each.scores[0] for each in found)

    assert strongest_background(rings) < strongest_background(train(rounds=0))


def test_the_report_has_the_held_out_results(rings):
    report = rings.report
    assert report["objects"] == 24
    assert report["threshold"] == rings.settings.threshold
    assert min(report["held_out"]["precision"], report["held_out"]["recall"]) > 0.9


def test_training_works_within_a_small_cache(rings, monkeypatch):
    capacity = rings.report["positives"] + rings.report["negatives"] // 2
    monkeypatch.setattr(trainer, "cache_capacity", lambda _: capacity)
    detector = train()
    assert detector.report["positives"] == rings.report["positives"]
    assert detector.report["positives"] + detector.report["negatives"] <= capacity
    assert_finds_the_rings(detector.detect(ring_scene()).boxes)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"crops": []}, "crops"),
        ({"negatives": None}, "negatives"),
        ({"negatives": [np.zeros((8, 8), np.uint8)]}, "negatives"),
        ({"window": (64, 128)}, "64x128"),
        ({"object_box": (0, 0, 60, 60)}, "object_box"),
        ({"c": 0}, "c must"),
        ({"rounds": -1}, "rounds"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_refused(options, cause):
    with pytest.raises(hogscan.Error, match=cause):
        train(**options)


def test_a_damaged_crop_is_named(tmp_path):
    (tmp_path / "broken.png").write_text("not a picture")
    with pytest.raises(hogscan.Error, match=r"broken\.png"):
        train(crops=tmp_path)
