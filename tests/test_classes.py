"""Models of several classes: scanning, their outputs, and their evaluation."""

import csv
import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import hogscan
from hogscan.boxes import iou
from hogscan.cli import main
from hogscan.labels import Scene, read_labels
from hogscan.parallel import thread_pool
from hogscan.training.overlaps import between_classes
from hogscan.training.symmetry import symmetries_of
from hogscan.training.workers import Workers
from shapes import shapes_scenes
from support import assert_same

NAMES = ["=peak", "left", "right"]


@pytest.fixture(scope="module")
def detector():
    scenes = shapes_scenes(["peak", "left", "right"], 12)
    return hogscan.train(scenes, verifier=False, rounds=1).replace(label=["left", "=peak", "right"])


@pytest.fixture(scope="module")
def scenes():
    return [
        replace(scene, classes=[name.replace("peak", "=peak") for name in scene.classes])
        for scene in shapes_scenes(["peak", "left", "right"], 3, seed=1)
    ]


@pytest.fixture
def folder(detector, scenes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    detector.save("shapes.hogscan")
    (tmp_path / "in/deep").mkdir(parents=True)
    for name, scene in zip(["a.png", "a.bmp", "deep/A.jpg"], scenes, strict=True):
        Image.fromarray(scene.image).save(f"in/{name}")
    Image.new("RGB", (90, 60)).save("in/empty.png")
    return tmp_path


def run(*arguments, status=0):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == status, result.output
    return result.output


def test_each_object_gets_its_class(detector, scenes):
    for scene in scenes:
        found = pickle.loads(pickle.dumps(detector)).detect(scene.image)
        nearest = iou(scene.boxes[:, None], found.boxes).argmax(axis=1)
        assert (len(found), tuple(found.labels[nearest])) == (3, scene.classes)
        assert [detector.labels[index] for index in found.classes] == list(found.labels)
    with pytest.raises(hogscan.Error, match="`labels`"):
        _ = detector.label


def test_only_and_each_classes_threshold(detector, scenes):
    image = scenes[0].image
    found = detector.detect(image)
    assert_same(detector.detect(image, only="left"), found[found.labels == "left"])
    strict = detector.replace(thresholds={"left": 50})
    assert strict.thresholds == {"left": 50, "=peak": 0, "right": 0}
    assert_same(strict.replace(report={}).detect(image), found[found.labels != "left"])
    assert_same(strict.detect(image, threshold=0), found)
    assert_same(strict.replace(threshold=0).detect(image), found)
    with pytest.raises(hogscan.Error, match="no class 'up'"):
        detector.detect(image, only=["left", "up"])


def test_confident_follows_the_models_thresholds_and_not_the_calls(detector, scenes):
    image = scenes[0].image
    found = detector.detect(image, threshold=-1)
    assert 0 < found.confident.sum() < len(found)
    assert found.confident.tolist() == (found.scores >= 0).tolist()
    strict = detector.replace(thresholds={"left": 50}).detect(image, threshold=-1)
    assert strict.confident.tolist() == (found.confident & (found.labels != "left")).tolist()
    assert strict.confident.sum() < found.confident.sum()


def test_classes_may_overlap_as_far_as_the_model_says(detector, scenes):
    twins = [detector.templates[0], replace(detector.templates[0], class_index=1)]
    apart = detector.replace(templates=twins)
    assert len(apart.detect(scenes[0].image)) == 1
    assert len(apart.replace(class_overlap=1, class_iou=1).detect(scenes[0].image)) == 2


def test_a_drawing_has_a_colour_for_each_class_and_takes_bgr(detector, scenes):
    image = scenes[0].image
    found = detector.detect(image)
    drawn = np.asarray(hogscan.draw(image, found))
    bottom_left = found.boxes.round().astype(int)[:, [3, 0]] - (1, 0)
    assert len({tuple(drawn[y, x]) for y, x in bottom_left}) == 3
    np.testing.assert_array_equal(hogscan.draw(image[:, :, ::-1], found, bgr=True), drawn)


def test_every_output_names_the_classes(folder):
    for output in ("r.jsonl", "r.csv", "r.json"):
        run("detect", "shapes.hogscan", "in/a.png", "-o", output)
    lines = json.loads((folder / "r.jsonl").read_text())["detections"]
    assert sorted(row["label"] for row in lines) == NAMES
    rows = csv.DictReader((folder / "r.csv").read_text().splitlines())
    assert sorted(row["label"] for row in rows) == ["'=peak", "left", "right"]
    results = json.loads((folder / "r.json").read_text())
    assert {row["label"]: row["category_id"] for row in results} == {
        "left": 1,
        "=peak": 2,
        "right": 3,
    }
    assert run("detect", "shapes.hogscan", "in/a.png", "--only", "left").count("label") == 1
    assert "=peak: threshold" in run("show", "shapes.hogscan")


@pytest.mark.parametrize("kind", ["yolo", "voc", "coco"])
def test_an_export_is_read_back_whole(detector, folder, kind):
    run("detect", "shapes.hogscan", "in", "--export", "set", "--format", kind)
    labels = read_labels("set")
    assert (labels.labels, len(labels.scenes)) == (NAMES, 4)
    for scene in labels.scenes:
        found = detector.detect(scene.image)
        assert list(scene.classes) == list(found.labels)
        np.testing.assert_allclose(scene.boxes, found.boxes, atol=0.51)


@pytest.mark.parametrize("more", [[], ["--overwrite"]])
def test_a_second_export_leaves_corrected_labels(folder, more):
    command = "detect", "shapes.hogscan", "in", "--export", "set", *more
    run(*command)
    assert "Kept" not in run(*command)
    corrected = {"empty.txt": "0 0.5 0.5 0.2 0.2\n", "a.txt": ""}
    for name, text in corrected.items():
        (folder / "set/labels" / name).write_text(text)
    assert "Kept 2 label" in run(*command)
    assert {name: (folder / "set/labels" / name).read_text() for name in corrected} == corrected

    run(*command[:4], "coco", "--format", "coco")
    (labels := folder / "coco/annotations.json").write_text(text := labels.read_text() + " ")
    assert "new folder" in run(*command[:4], "coco", *more, status=1)
    assert labels.read_text() == text


def test_an_export_keeps_to_the_format_of_its_folder(folder):
    export = "detect", "shapes.hogscan", "--export", "set"
    run(*export, "in/a.png", "--format", "voc")
    assert "another format" in run(*export, "in/empty.png", "--format", "yolo", status=1)
    run(*export, "in/empty.png")
    assert len(read_labels("set").scenes) == 2


@pytest.mark.parametrize(
    ("picture", "others", "kind"),
    [
        ("images/b.png", {"labels/b.txt": "", "labels/classes.txt": "cat\ndog\n"}, "yolo"),
        ("images/b.png", {"labels/b.txt": ""}, "voc"),
        ("images/b.png", {"labels/b.txt": ""}, "coco"),
        ("b.png", {"b.txt": ""}, "yolo"),
        ("images/train/b.png", {"classes.txt": "left\n=peak\nright\n"}, "yolo"),
        ("JPEGImages/b.png", {"ImageSets/Main/train.txt": "b\n"}, "voc"),
        ("JPEGImages/a.bmp", {}, "voc"),
    ],
)
def test_an_export_leaves_a_set_that_it_cannot_add_to(folder, picture, others, kind):
    paths = {folder / "set" / name for name in (picture, *others)}
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (40, 40)).save(folder / "set" / picture)
    for name, text in others.items():
        (folder / "set" / name).write_text(text)
    run("detect", "shapes.hogscan", "in/a.png", "--export", "set", "--format", kind, status=1)
    assert set(filter(type(folder).is_file, (folder / "set").rglob("*"))) == paths


def test_an_export_does_not_renumber_the_classes_of_an_earlier_one(detector, folder):
    run("detect", "shapes.hogscan", "in/a.png", "--export", "set")
    detector.replace(label=NAMES).save("other.hogscan")
    assert "other classes" in run("detect", "other.hogscan", "in/deep", "--export", "set", status=1)


def test_a_second_export_spoils_nothing_of_the_first(folder, scenes):
    export = "detect", "shapes.hogscan", "--export"
    Image.fromarray(scenes[1].image).save("a.png")
    run(*export, "set", "in/a.png")
    assert "another picture" in run(*export, "set", "a.png", status=1)
    run(*export, "coco", "in/a.png", "--format", "coco")
    assert "lose" in run(*export, "coco", "in/empty.png", "--format", "coco", status=1)


def test_a_class_is_never_scored_against_another(detector, scenes):
    peaks = [scene.of_classes(["=peak"]) for scene in scenes]
    for options in ({"only": "left"}, {"label": "left"}):
        with pytest.raises(hogscan.Error, match="names must agree"):
            hogscan.evaluate(detector, peaks, **options)


def test_an_export_stands_a_turned_photo_upright(folder, scenes):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(scenes[0].image)).save("turned.jpg", exif=exif)
    run("detect", "shapes.hogscan", "turned.jpg", "--export", "set")
    with Image.open("set/images/turned.jpg") as picture:
        assert picture.size == (240, 96)


def test_crops_go_into_a_folder_for_each_class(detector, folder):
    detector.replace(label=["../up", "a/b", "A_b"]).save("odd.hogscan")
    run("detect", "odd.hogscan", "in", "--crops", "cut")
    counts = {own.name: len(list(own.glob("*.png"))) for own in (folder / "cut").iterdir()}
    assert counts == {"___up": 3, "a_b": 3, "A_b_2": 3}
    run("detect", "odd.hogscan", "in", "--crops", "cut", "--threshold", "50")
    assert not list((folder / "cut").rglob("*.png"))


def test_the_command_scores_every_class(folder):
    run("detect", "shapes.hogscan", "in", "--export", "set", "--format", "coco")
    assert run("evaluate", "shapes.hogscan", "set", "--report", "report").count("1.000") > 12
    confusion = json.loads((folder / "report/report.json").read_text())["confusion"]
    assert confusion["counts"] == np.diag([3, 3, 3, 0]).tolist()
    assert (folder / "report/confusion.png").exists()
    assert (
        json.loads(run("evaluate", "shapes.hogscan", "set", "--label", "left", "--json"))["objects"]
        == 3
    )


def test_mistaken_classes_are_counted():
    boxes = np.array([(0, 0, 10, 10), (20, 0, 30, 10), (40, 0, 50, 10), (60, 0, 70, 10)], float)
    scene = Scene("a.png", boxes[:3], classes=["a", "a", "b"])
    found = hogscan.Detections(boxes[[0, 1, 3]], np.array([3, 2, 1]), labels=["a", "b", "c"])
    result = hogscan.evaluate([found], [scene])
    assert result.confusion.counts.tolist() == [[1, 1, 0, 0], [0, 0, 0, 1], [0] * 4, [0, 0, 1, 0]]
    assert {name: own.average_precision for name, own in result.per_class.items()} == {
        "a": 0.5,
        "b": 0,
    }
    assert (result.average_precision, result.false_positives) == (0.25, 2)


def test_the_figures_are_those_of_pycocotools():
    random, scenes, detections, annotations, results = np.random.default_rng(0), [], [], [], []
    for image in range(12):
        corners = random.uniform(0, 200, (10, 2))
        boxes = np.hstack([corners, corners + random.uniform(20, 60, (10, 2))])
        classes, guesses = random.integers(3, size=10), random.integers(10, size=16)
        names = np.array(NAMES)[classes]
        scenes.append(Scene("a.png", boxes[:9], boxes[9:], names[:9], names[9:]))
        named = np.where(random.random(16) < 0.8, classes[guesses], 0)
        found = hogscan.Detections(
            boxes[guesses] + random.normal(0, 3, (16, 4)),
            random.random(16),
            labels=np.array(NAMES)[named],
        )
        detections.append(found)
        for rows, own, kinds in ((annotations, boxes, classes), (results, found.boxes, named)):
            for index, ((x0, y0, x1, y1), kind) in enumerate(zip(own, kinds.tolist(), strict=True)):
                row = {"id": len(rows) + 1, "image_id": image, "category_id": kind, "area": 100}
                extra = (
                    {"iscrowd": index == 9}
                    if rows is annotations
                    else {"score": found.scores[index]}
                )
                rows.append(row | extra | {"bbox": [x0, y0, x1 - x0, y1 - y0]})
    truth = COCO()
    images, categories = ([{"id": i} for i in range(count)] for count in (12, 3))
    truth.dataset = {
        "info": {},
        "images": images,
        "categories": categories,
        "annotations": annotations,
    }
    truth.createIndex()
    theirs = COCOeval(truth, truth.loadRes(results), "bbox")
    for step in (theirs.evaluate, theirs.accumulate, theirs.summarize):
        step()
    ours = hogscan.evaluate(detections, scenes).coco_precisions
    np.testing.assert_allclose([ours.mean(), ours[0]], theirs.stats[:2], atol=1e-6)


def test_varied_objects_are_not_taken_to_be_the_same_upside_down():
    random, scenes = np.random.default_rng(0), []
    ring = np.abs(np.hypot(*np.mgrid[-24:24, -24:24] + 0.5) - 16) < 3
    for _ in range(40):
        image = np.zeros((48, 96), np.uint8)
        image[:, :48] = 200 * ring
        image[:, 48:] = random.integers(256, size=(48, 48))
        boxes = [[0, 0, 48, 48], [48, 0, 96, 48]]
        scenes.append(Scene(image, boxes, classes=["ring", "noise"]))
    with thread_pool(1) as pool:
        found = symmetries_of(scenes, ["noise", "ring"], Workers(pool, 1, None, False))
    assert found.flipped == {"ring"}


def test_a_rare_class_may_lie_inside_another_as_its_labels_do():
    apart = [[20 * i, 100, 20 * i + 10, 110] for i in range(300)]
    boxes, classes = [*apart, [0, 0, 50, 50], [10, 10, 20, 20]], ["cell"] * 301 + ["speck"]
    scene = Scene(np.zeros((120, 6000), np.uint8), boxes, classes=classes)
    assert between_classes([scene]) == {"class_overlap": 1, "class_iou": 0.4}
