"""What training takes from the data: the kind of model, its symmetries, angles, one example."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

import hogscan
from hogscan.boxes import centres, iou
from hogscan.training.symmetry import symmetries_of
from hogscan.training.workers import Workers
from shapes import shapes_scenes
from support import RINGS_IN_SCENE, assert_finds_the_rings, ring_examples, ring_scene, scene


def symmetries(names):
    return symmetries_of(shapes_scenes(names), names, Workers(None, 1, None, False))


def test_only_classes_that_look_alike_in_a_mirror_are_mirrored():
    found = symmetries(["left", "right", "peak", "square"])
    assert found.mirrored == {"peak", "square"}
    assert found.flipped == {"left", "right", "square"}
    assert found.transposed == {"square"}
    assert not found.needs_colour


def test_classes_of_one_shape_need_colour():
    assert symmetries(["#f44 square", "#4a4 square"]).needs_colour


def test_a_verifier_names_the_classes_of_large_pictures():
    def enlarged(small):
        picture = Image.fromarray(small.image).resize((1920, 768), Image.BICUBIC)
        return replace(small, image=np.asarray(picture), boxes=small.boxes * 8)

    names = ["left", "right", "peak"]
    detector = hogscan.train(list(map(enlarged, shapes_scenes(names))), steps=150, width=0.5)
    assert detector.labels == sorted(names)
    assert 100 < detector.settings.min_size < 270
    results = hogscan.evaluate(detector, list(map(enlarged, shapes_scenes(names, 6, seed=1))))
    assert min(results.average_precision, results.precision, results.recall) > 0.9


def test_the_kind_of_model_follows_the_data_and_the_options():
    scenes = shapes_scenes(["peak", "peak", "peak"])
    images, boxes = [one.image for one in scenes], [one.boxes for one in scenes]
    for detector, why in [
        (hogscan.train(scenes, rounds=1), "held-out AP"),
        (hogscan.train(scenes[:9], rotations=[90], rounds=0), "options"),
        (hogscan.train(scenes[:2], rounds=1), "too few objects"),
        (hogscan.train(scenes[:2] * 10, rounds=1), "too few objects"),
        (hogscan.train(images, boxes, window=(40, 40), rounds=0), "options"),
    ]:
        assert detector.verifier is None
        assert why in detector.report["choices"]["why"]


def test_label_chooses_among_the_classes():
    scenes = shapes_scenes(["left", "right", "peak"], 3)
    lists = zip(*((one.image, one.boxes, one.classes) for one in scenes), strict=True)
    images, boxes, classes = map(list, lists)
    chosen = hogscan.train(images, boxes, classes=classes, label=["right", "peak"], rounds=0)
    assert chosen.labels == ["right", "peak"]
    with pytest.raises(hogscan.Error, match="no object has the class 'up'"):
        hogscan.train(scenes, label="up")
    with pytest.raises(hogscan.Error, match=r"classes\[0\]"):
        hogscan.train(images, boxes, classes=["left", "right", "peak"])


def test_any_angle():
    detector = hogscan.train(shapes_scenes(["right", "right"]), rotations="any", steps=200)
    [upright] = shapes_scenes(["right"], 1, seed=1)
    middle = tuple(centres(upright.boxes[0]))
    for degrees in (0, 50, 170, -100):
        turned = Image.fromarray(upright.image).rotate(degrees, Image.BICUBIC, center=middle)
        found = detector.detect(turned)
        assert iou(found.boxes[0], upright.boxes[0]) > 0.55
        assert abs((found.angles[0] - degrees + 180) % 360 - 180) < 10


def test_one_example_is_found_from_half_its_size_up():
    example = scene(np.random.default_rng(2), (60, 60), [(0, 0, 60, 60)])
    detector = hogscan.train(crops=[example])
    assert detector.settings.min_size == 30
    assert_finds_the_rings(detector.detect(ring_scene()).boxes)
    assert not any(len(detector.detect(picture)) for picture in ring_examples()[1])


@pytest.mark.parametrize("ground", [(33, 150, 243, 0), "white"])
def test_an_icon_of_one_colour_on_transparency_or_a_plain_ground(ground):
    [peak] = shapes_scenes(["#2196f3 peak"], 1)
    icon = Image.new("RGBA", (48, 48), ground)
    ImageDraw.Draw(icon).polygon([(24, 0), (48, 48), (0, 48)], "#2196f3")
    assert iou(hogscan.train(crops=icon).detect(peak.image).boxes[0], peak.boxes[0]) > 0.7


def test_negatives_raise_the_threshold_of_one_example():
    x0, y0, x1, y1 = RINGS_IN_SCENE[1]
    detector = hogscan.train(crops=[ring_scene()[y0:y1, x0:x1]], negatives=[ring_scene()[:, :100]])
    assert len(detector.detect(ring_scene()[:, :100])) == 0


@pytest.mark.parametrize(
    ("example", "cause"), [(np.zeros((40, 40), np.uint8), "blank"), (np.eye(5), "8 px")]
)
def test_a_useless_example_is_refused(example, cause):
    with pytest.raises(hogscan.Error, match=cause):
        hogscan.train(crops=[example])


def test_a_linear_model_uses_colour_where_nothing_else_tells():
    names = ["#f44 square", "#4a4 square"]
    detector = hogscan.train(shapes_scenes(names, 16), verifier=False, rounds=1)
    assert hogscan.evaluate(detector, shapes_scenes(names, 6, seed=1)).average_precision > 0.95
