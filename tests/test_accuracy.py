"""Floors on the research data's test sets. They need HOGSCAN_DATA."""

from dataclasses import replace

import pytest
from PIL import Image

import hogscan
from hogscan.labels import read_labels


@pytest.mark.filterwarnings("ignore:.*clock.*:UserWarning")  # Two test boxes are 1x1.
@pytest.mark.parametrize(
    ("folder", "training", "test", "options", "floor"),
    [
        ("faces_imglab", "training.xml", "testing.xml", {}, 0.98),
        ("clocks_imglab/recursos", "train_clock.xml", "test_clock.xml", {"min_size": 28}, 0.85),
        ("stop_signs_yolo", "train", "valid", {}, 0.85),
    ],
    ids=["faces", "clocks", "stop signs"],
)
def test_default_training_on_small_sets(data, folder, training, test, options, floor):
    folder = data / "small_sets" / folder
    detector = hogscan.train(folder / training)
    assert hogscan.evaluate(detector, folder / test, **options).average_precision >= floor


def test_default_training_on_car_crops(data):
    cars = data / "cars"
    detector = hogscan.train(crops=cars / "train_crops", negatives=cars / "train_negatives")
    assert hogscan.evaluate(detector, cars / "test_scenes.json").average_precision >= 0.97


@pytest.mark.parametrize(("model", "most_missed"), [("person", 0.13), ("person-linear", 0.23)])
def test_people_on_inria(data, model, most_missed):
    results = hogscan.evaluate(hogscan.load(model), data / "inria/test_scenes.json", aspect=0.41)
    assert results.log_average_miss_rate <= most_missed
    assert results.precision >= 0.75
    assert results.recall >= 0.75


@pytest.mark.parametrize(("model", "most_missed"), [("person", 0.2), ("person-linear", 0.32)])
def test_people_on_inria_in_grey(data, model, most_missed):
    scenes = []
    for scene in read_labels(data / "inria/test_scenes.json").scenes:
        with Image.open(scene.image) as picture:
            scenes.append(replace(scene, image=picture.convert("L")))
    results = hogscan.evaluate(hogscan.load(model), scenes, aspect=0.41)
    assert results.log_average_miss_rate <= most_missed


@pytest.mark.parametrize(("model", "floor"), [("face", 0.945), ("face-linear", 0.945)])
def test_faces_on_cmu_mit(data, model, floor):
    results = hogscan.evaluate(hogscan.load(model), data / "faces/test_scenes.json", iou=0.3)
    assert results.average_precision >= floor
    assert results.precision >= 0.85
    assert results.recall >= 0.75


@pytest.mark.parametrize(("model", "floor"), [("face", 0.945), ("face-linear", 0.85)])
def test_faces_on_news_photos(data, model, floor):
    results = hogscan.evaluate(hogscan.load(model), data / "faces/test_photos.json")
    assert results.average_precision >= floor
