"""Training from crops."""

import numpy as np
import pytest

import hogscan
from hogscan.boxes import centres, sides
from hogscan.training import trainer
from hogscan.training.aligning import aligned
from hogscan.training.layout import Pose
from hogscan.training.positives import Placement, cut_examples
from support import RING_IN_CROP, assert_finds_the_rings, ring_examples, ring_scene, scene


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
    monkeypatch.setattr(trainer, "cache_capacity", lambda *_: capacity)
    detector = train()
    assert detector.report["positives"] == rings.report["positives"]
    assert detector.report["positives"] + detector.report["negatives"] <= capacity
    assert_finds_the_rings(detector.detect(ring_scene()).boxes)


def test_templates_share_a_limit_on_examples_down_to_a_floor(rings):
    four = rings.replace(templates=rings.templates[:1] * 4)
    assert [trainer.cache_capacity(four, most) for most in (8000, 400)] == [2000, 1000]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"crops": []}, "crops"),
        ({"negatives": None, "descriptor": hogscan.DalalTriggs()}, "negatives"),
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


def test_templates_of_several_sizes_share_fewer_levels():
    detector = train(sizes=3)
    assert detector.settings.scale_step == pytest.approx(2 ** (3 / 8))
    sizes = sorted(template.size for template in detector.templates)
    np.testing.assert_allclose(sizes, 32 * 2 ** (np.arange(-1, 2) / 8), rtol=1e-6)
    assert_finds_the_rings(detector.detect(ring_scene()).boxes)


def test_aligning_moves_a_box_onto_its_object(rings):
    image = scene(np.random.default_rng(0), (120, 120), [(40, 40, 72, 72)])
    moved = aligned(rings, image, np.array([42.0, 38, 74, 70]))
    np.testing.assert_allclose(centres(moved), (56, 56), atol=1)
    assert_finds_the_rings(train(align=True, window=(40, 40)).detect(ring_scene()).boxes)


def test_a_positive_is_what_a_scan_scores(rings):
    image, template = ring_scene(), rings.templates[0]
    found = rings.replace(averaging=False).detect(image, features=True)
    pose = Pose(template, (32, 32), 0)
    for box, expected in zip(found.boxes, found.features, strict=True):
        at = Placement(centres(box), np.full(2, sides(box)[1] / 32))
        [(_, features)] = cut_examples(rings, [pose], image, [(0, [at])], np.random.default_rng(0))
        np.testing.assert_array_equal(features, expected)
