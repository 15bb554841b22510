"""Training from pictures with boxes."""

import tracemalloc

import numpy as np
import pytest
from PIL import Image, ImageDraw

import hogscan
from hogscan.boxes import iou
from hogscan.labels import Scene
from hogscan.training import mining, trainer
from support import assert_finds_the_rings, ring_scene, scene

RING = (30, 20, 70, 60)
ARROW = (50, 68, 110, 92)


def pictures(box=RING, count=3, size=(120, 90)):
    random = np.random.default_rng(0)
    return [scene(random, size, [box], clutter=10) for _ in range(count)]


def train(images=None, box=RING, **options):
    images = pictures(box) if images is None else images
    return hogscan.train(images, [[box]] * len(images), threads=1, **options)


def arrow(seed, angle=0):
    """It points right, before it is turned anticlockwise. Returns the picture and its box."""
    mask = Image.new("L", (160, 160))
    corners = [(50, 77), (90, 77), (90, 68), (109, 80), (90, 91), (90, 83), (50, 83)]
    ImageDraw.Draw(mask).polygon(corners, 255)
    mask = mask.rotate(angle)
    picture = Image.fromarray(scene(np.random.default_rng(seed), mask.size, clutter=8))
    picture.paste(240, mask=mask)
    return np.asarray(picture), np.array(mask.getbbox(), float)


def train_arrows(source="scenes", **options):
    images = [arrow(seed)[0] for seed in range(2 if source == "scenes" else 8)]
    if source == "scenes":
        return train(images, ARROW, rounds=1, **options)
    return hogscan.train(
        crops=[image[60:100, 40:120] for image in images],
        negatives=[scene(np.random.default_rng(seed), (160, 160), clutter=20) for seed in range(3)],
        object_box=(10, 8, 70, 32),
        threads=1,
        **options,
    )


def best_score(detector, image):
    return detector.detect(image, threshold=-9).scores[0]


def test_it_finds_the_objects_at_other_sizes():
    detector = train()
    assert_finds_the_rings(detector.detect(ring_scene()).boxes)
    assert detector.report["held_out"]["recall"] == 1


def test_overrides_take_effect():
    settings = {"min_size": 30, "overlap": 0.25, "threshold": 0.125, "padding": 0}
    detector = train(window=(48, 48), cell=6, margin=4, c=0.5, **settings)
    assert detector.descriptor == hogscan.Felzenszwalb(6)
    assert detector.templates[0].window == (48, 48)
    assert detector.templates[0].object_box == pytest.approx((4, 4, 44, 44))
    assert {name: getattr(detector.settings, name) for name in settings} == settings
    assert detector.report["c"] == 0.5


def test_a_lower_c_gives_smaller_weights():
    low, high = (np.linalg.norm(train(c=c, rounds=0).templates[0].weights) for c in (1e-4, 1))
    assert low < high / 1.2


@pytest.mark.parametrize(
    "options", [{"descriptor": hogscan.DalalTriggs(4)}, {"margin": 0}, {"margin": 7}], ids=str
)
def test_other_layouts_find_the_objects(options):
    detector = train(**options)
    assert detector.descriptor == options.get("descriptor", hogscan.Felzenszwalb(4))
    assert detector.report["margin"] == options.get("margin", 4)
    assert_finds_the_rings(detector.detect(ring_scene()).boxes[:2])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        (name, value)
        for name, values in {
            "window": [(0, 0), (8, 8), (2000, 2000), (1e9, 1e9), (np.nan, 40)],
            "cell": [0, 10**6, 4.5],
            "margin": [-1, 1.5, np.nan, 256],
            "min_size": [-1, 1e-3, np.nan, np.inf],
            "overlap": [-1, 2, np.nan],
            "c": [0, np.nan, np.inf],
            "threshold": [np.nan, np.inf],
            "scale_step": [1, np.nan],
            "padding": [-1, 10**9],
            "rounds": [1.5],
            "seed": [0.5],
            "rotations": [(np.nan,), range(360)],
            "object_box": [RING],
        }.items()
        for value in values
    ],
)
def test_bad_options_are_refused_before_any_training(name, value, monkeypatch):
    monkeypatch.delattr(trainer.Trainer, "add_positives")
    with pytest.raises(hogscan.Error, match=name):
        train(**{name: value})


def test_widely_different_shapes_get_a_template_each():
    shapes = [(20, 30, 100, 60), (40, 8, 68, 82)]
    images = [image for box in shapes for image in pictures(box, 2)]
    detector = hogscan.train(images, [[box] for box in shapes for _ in "12"], threads=1)
    assert len(detector.templates) == 2
    for box in shapes:
        assert iou(detector.detect(pictures(box)[2]).boxes[0], np.array(box)) > 0.7


def test_without_mirroring_an_arrow_differs_from_its_mirror_image():
    image = arrow(9)[0]
    one_way, both = train_arrows(mirror=False), train_arrows()
    assert best_score(one_way, image) > one_way.settings.threshold
    assert best_score(one_way, image[:, ::-1]) < one_way.settings.threshold
    assert best_score(both, image[:, ::-1]) > both.settings.threshold


@pytest.mark.parametrize("source", ["scenes", "crops"])
def test_rotations_are_anticlockwise(source):
    detector = train_arrows(source, mirror=False, rotations=(45, 90))
    for angle in (45, 90):
        image, box = arrow(9, angle)
        found = detector.detect(image, threshold=-0.1)
        assert iou(found.boxes[0], box) > 0.45  # A thin object fills little of a turned box.
        assert found.scores[0] > best_score(detector, arrow(9, -angle)[0]) + 0.4


def test_rotations_cover_the_full_circle():
    detector = train_arrows(mirror=False, rotations=range(0, 361, 60))
    assert len(detector.templates) == 6
    for angle in range(0, 360, 60):
        image, box = arrow(9, angle)
        assert iou(detector.detect(image).boxes[0], box) > 0.55


def test_negatives_are_learned_as_background():
    decoys = pictures((30, 20, 70, 60), 2)
    for decoy in decoys:
        decoy[26:54, 36:64] = 60
    assert best_score(train(negatives=decoys), decoys[0]) < best_score(train(), decoys[0]) - 0.3


def test_one_picture_is_enough_but_tests_nothing():
    detector = train(pictures(count=1))
    assert detector.report["held_out"] is None
    assert "untested" in detector.report["advice"][0]
    assert_finds_the_rings(detector.detect(ring_scene()).boxes)


@pytest.mark.parametrize(("box", "size"), [((0, 0, 48, 48), (48, 48)), ((-6, 9, 42, 57), (99, 80))])
def test_objects_may_fill_the_picture_or_pass_its_border(box, size):
    *images, unseen = pictures(box, 4, size)
    detector = train(images, box, negatives=ring_free())
    assert iou(detector.detect(unseen).boxes[0], np.clip(box, 0, None)) > 0.7


def ring_free():
    return [scene(np.random.default_rng(5), (160, 120), clutter=25)]


def test_pixel_types_may_be_mixed():
    a, b, c, d = pictures(count=4)
    images = [a, np.dstack([b, b, b // 2, b]), c.astype(np.uint16) << 4, d / 255]
    assert_finds_the_rings(train(images).detect(ring_scene()).boxes)


def test_crops_may_differ_in_size():
    crops = [pictures((n, n, 5 * n, 5 * n), 1, (6 * n, 6 * n))[0] for n in (6, 7, 8, 10, 20)]
    detector = hogscan.train(
        crops=crops, negatives=ring_free(), object_box=(8, 8, 40, 40), threads=1
    )
    assert_finds_the_rings(detector.detect(ring_scene()).boxes[:2])


def test_a_crowded_picture_is_mined_in_little_memory():
    corners = np.random.default_rng(0).uniform(0, 4000, (20_000, 2))
    boxes = np.hstack([corners, corners + 40])
    crowd = Scene("unread.png", boxes[:200], boxes[200:300])
    tracemalloc.start()
    background = mining._is_background(boxes, crowd)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert not background[:300].any()
    assert background.mean() > 0.9
    assert peak < 10 * boxes.nbytes


def test_copies_leave_half_of_a_small_cache_to_negatives(monkeypatch):
    monkeypatch.setattr(trainer, "_CACHE_BYTES", 0)
    monkeypatch.setattr(trainer, "_FEWEST_EXAMPLES", 80)
    report = train().report
    assert report["positives"] <= 40
    assert report["positives"] + report["negatives"] <= 80
