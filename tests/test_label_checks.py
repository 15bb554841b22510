"""What all label formats share: finding pictures, and checking them and their boxes."""

import json

import numpy as np
import pytest

import hogscan
from hogscan.labels import read_labels, scenes_from
from hogscan.labels.picture_sizes import read_header
from label_files import PICTURES, SIGNS, WRITERS, coco_document, exif_of, found, picture, write


def listing(folder, *names):
    return write(folder / "labels.csv", "".join(f"{name},1,1,9,9\n" for name in names))


def test_moved_pictures_are_found_by_the_end_of_their_path(tmp_path):
    paths = [picture(tmp_path / name) for name in ("day/1.jpg", "night/1.jpg", "x/Cafe\u0301.JPG")]
    source = listing(tmp_path, r"C:\me\day\1.jpg", "/home/me/night/1.jpg", "café.jpg")
    assert [scene.image for scene in read_labels(source).scenes] == paths


def test_a_namesake_is_never_guessed(tmp_path):
    for name in ("day/1.jpg", "night/1.jpg", "day/2.jpg"):
        picture(tmp_path / name)
    with pytest.raises(hogscan.Error, match=r"(?s)csv:1: '1.jpg' could be.*csv:2: there is no"):
        read_labels(listing(tmp_path, "1.jpg", "night/2.jpg"))


def _lay_out(folder, names):
    return [picture(folder / name, (20, 20)) for name in names.split()]


@pytest.mark.parametrize(
    ("file", "present", "missing"),
    [
        ("labels.csv", "a/1.jpg a/2.jpg a/3.jpg b/4.jpg", 1),
        ("labels.csv", "1.jpg 2.jpg 3.jpg old/4.jpg", 1),
        ("train.csv", "train/1.jpg test/2.jpg test/3.jpg test/4.jpg", 3),
        ("labels.csv", "a/1.jpg a/2.jpg a/3.jpg b/4.jpg b/5.jpg b/x.jpg b/y.jpg b/z.jpg", 2),
    ],
)
def test_a_missing_picture_is_not_taken_from_another_folder(tmp_path, file, present, missing):
    names = [path.name for path in _lay_out(tmp_path, present) if path.stem.isdigit()]
    source = listing(tmp_path, *names).rename(tmp_path / file)
    with pytest.raises(hogscan.Error, match=rf"(?s)^{missing} of .*no image '4.jpg' in .*others"):
        read_labels(source)


@pytest.mark.parametrize("writer", WRITERS)
def test_no_format_takes_a_namesake(tmp_path, writer):
    for name in PICTURES:
        picture(tmp_path / ("images/old" if name == "café b.png" else "images") / name)
    with pytest.raises(hogscan.Error, match=r"caf.* b"):
        read_labels(writer(tmp_path), "sign")


@pytest.mark.parametrize(
    "present", ["a/1.jpg b/2.jpg c/3.jpg", "a/1.jpg a/2.jpg a/3.jpg b/4.jpg b/5.jpg"]
)
def test_pictures_may_be_spread_over_folders(tmp_path, present):
    paths = _lay_out(tmp_path, present)
    scenes = read_labels(listing(tmp_path, *(path.name for path in paths))).scenes
    assert [scene.image for scene in scenes] == paths


@pytest.mark.parametrize("writer", WRITERS)
def test_exact_twins_count_once(tmp_path, writer, monkeypatch):
    for name, own in PICTURES.items():
        picture(tmp_path / "images" / name)
        monkeypatch.setitem(PICTURES, name, own * 2)
    assert found(writer(tmp_path), "sign") == SIGNS


def test_only_exact_twins_are_dropped():
    boxes = [[1, 1, 9, 9], [1, 1, 9, 9.01], [1, 1, 9, 9]]
    [scene] = scenes_from([np.zeros((20, 20), np.uint8)], [boxes])
    assert scene.boxes.tolist() == boxes[:2]


def test_cocos_own_layout(tmp_path):
    paths = [picture(tmp_path / f"{split}2017/1.jpg") for split in ("train", "val")]
    text = json.dumps(coco_document({"1.jpg": []}, prefix=""))
    [scene] = read_labels(write(tmp_path / "annotations/instances_val2017.json", text)).scenes
    assert scene.image == paths[1]


def test_two_spellings_of_one_picture_are_put_together(tmp_path, caplog):
    picture(tmp_path / "a.jpg")
    [scene] = read_labels(write(tmp_path / "a.csv", "a.jpg,1,1,9,9\n./a.jpg,20,1,29,9")).scenes
    assert scene.boxes.tolist() == [[1, 1, 9, 9], [20, 1, 29, 9]]
    assert "also labelled at" in caplog.text


def test_all_unusable_pictures_are_reported_at_once(tmp_path):
    picture(tmp_path / "images/good.jpg")
    picture(tmp_path / "images/small.jpg", (100, 50))
    picture(tmp_path / "images/turned.jpg", exif=exif_of(6))
    write(tmp_path / "images/text.jpg", "not a picture")
    names = ["good.jpg", "small.jpg", "turned.jpg", "text.jpg", "lost.jpg"]
    text = json.dumps(coco_document({name: [] for name in names}))
    with pytest.raises(hogscan.Error) as raised:
        read_labels(write(tmp_path / "a.json", text))
    heading, small, rotated, unreadable, lost = str(raised.value).splitlines()
    assert heading.startswith("4 of 5 pictures")
    assert small.endswith("small.jpg is 100x50, but its label says 200x100")
    assert "turned.jpg is 100x200" in rotated and "EXIF" in rotated
    assert "text.jpg: not an image" in unreadable
    assert "no image 'images/lost.jpg'" in lost


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
def test_the_header_gives_the_upright_size(tmp_path, suffix):
    path = picture(tmp_path / f"a.{suffix}", exif=exif_of(6))
    assert read_header(path).upright_size == hogscan.read_image(path).shape[1::-1] == (100, 200)
    assert read_header(picture(path)).upright_size == (200, 100)


def test_odd_boxes_are_named_and_ignored(caplog):
    good = [[0, 0, 4, 4], [-10, 20, 30, 60]]
    odd = [[5, 5, 5, 50], [5, 5, 8, 50], [300, 5, 340, 50], [50, 50, 10, 10]]
    [scene] = scenes_from([np.zeros((100, 200), np.uint8)], [good + odd])
    assert scene.boxes.tolist() == good
    assert scene.ignored.tolist() == [*odd[:3], [10, 10, 50, 50]]
    reasons = ["no area", "under 4 px", "outside the 200x100", "no area"]
    for index, (record, reason) in enumerate(zip(caplog.records, reasons, strict=True), 2):
        assert (record.name, record.levelname) == ("hogscan", "WARNING")
        assert record.message.startswith(f"boxes[0][{index}]") and reason in record.message


def test_class_names_that_look_alike(tmp_path, caplog):
    picture(tmp_path / "a.jpg")
    names = ["café sign", "cafe\u0301\xa0sign", "Café sign"]
    rows = (f"a.jpg,{x},1,9,9,{name}\n" for x, name in enumerate(names))
    source = write(tmp_path / "a.csv", "".join(rows))
    assert len(read_labels(source, "café sign").scenes[0].boxes) == 2
    assert "'Café sign' is not 'café sign'" in caplog.text


def test_a_label_names_boxes_that_have_no_class(tmp_path):
    picture(tmp_path / "a.jpg")
    labels = read_labels(listing(tmp_path, "a.jpg"), "clock")
    assert (labels.label, len(labels.scenes[0].boxes)) == ("clock", 1)


@pytest.mark.parametrize(
    ("boxes", "message"),
    [
        ([], "1 images, but 0 lists"),
        ([[1, 2, 30, 40]], r"boxes\[0\] must be rows"),
        ([[[1, 2, np.nan, 40]]], "finite"),
        (None, "must be lists"),
    ],
)
def test_bad_lists(boxes, message):
    with pytest.raises(hogscan.Error, match=message):
        scenes_from([np.zeros((50, 50), np.uint8)], boxes)
