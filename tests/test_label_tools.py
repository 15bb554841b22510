"""The shapes and habits of LabelMe, CVAT, Label Studio, VIA and Create ML."""

import math

import pytest

import hogscan
from hogscan.labels import read_labels
from label_files import (
    cvat_box,
    found,
    labelme_document,
    picture,
    studio_task,
    studio_value,
    write,
    write_json,
)

BOX = [10, 20, 50, 60]
UPRIGHT = [20, 20, 40, 60]
TRIANGLE = [[10, 20], [50, 30], [20, 60]]


def labelme(*shapes):
    return labelme_document("a.jpg", [{"label": "sign", **shape} for shape in shapes])


def cvat(shape):
    return f"<annotations><image name='a.jpg'>{shape}</image></annotations>"


def studio(*values):
    return [studio_task("a.jpg", values)]


def via(shape, **attributes):
    regions = {"0": {"shape_attributes": shape, "region_attributes": attributes}}
    return {"a.jpg9": {"filename": "a.jpg", "regions": regions}}


@pytest.fixture
def saved(tmp_path):
    picture(tmp_path / "a.jpg")

    def save(document):
        if isinstance(document, str):
            return write(tmp_path / "a.xml", document)
        return write_json(tmp_path / "a.json", document)

    return save


@pytest.mark.parametrize(
    ("document", "box"),
    [
        (labelme({"points": TRIANGLE}), BOX),
        (labelme({"shape_type": "circle", "points": [[30, 40], [42, 56]]}), BOX),
        (labelme({"shape_type": "mask", "points": [[10, 20], [49, 59]]}), BOX),
        (
            labelme(
                {"points": [[10, 20], [20, 20], [20, 30]], "group_id": 0},
                {"points": [[50, 60], [40, 50], [40, 60]], "group_id": 0},
            ),
            BOX,
        ),
        (cvat(cvat_box([10, 30, 50, 50], "rotation='90.00'")), UPRIGHT),
        (cvat("<polygon points='10,20;50.0,30;20,60'/>"), BOX),
        (cvat("<ellipse cx='30' cy='40' rx='20' ry='10' rotation='90'/>"), UPRIGHT),
        (cvat("<mask rle='0, 1600' left='10' top='20' width='40' height='40'/>"), BOX),
        (studio({"x": 20, "y": 20, "width": 20, "height": 20, "rotation": 90}), UPRIGHT),
        (studio({"points": [[x / 2, y] for x, y in TRIANGLE], "polygonlabels": ["sign"]}), BOX),
        (studio({"x": 15, "y": 40, "radiusX": 10, "radiusY": 10, "rotation": 90}), UPRIGHT),
        (via({"name": "polygon", "all_points_x": [10, 50, 20], "all_points_y": [20, 30, 60]}), BOX),
        (via({"name": "circle", "cx": 30, "cy": 40, "r": 20}), BOX),
        (
            via({"name": "ellipse", "cx": 30, "cy": 40, "rx": 20, "ry": 10, "theta": math.pi / 2}),
            UPRIGHT,
        ),
    ],
)
def test_a_shape_gives_its_bounds(saved, document, box):
    assert found(saved(document)) == {"a.jpg": [box]}


@pytest.mark.parametrize(
    "document",
    [
        labelme({"shape_type": "linestrip", "points": TRIANGLE}),
        cvat("<polyline points='10,20;50,30;20,60'/>"),
        studio({"x": 5, "y": 20, "width": 0.3, "keypointlabels": ["sign"]}),
        via({"name": "point", "cx": 30, "cy": 40}),
    ],
)
def test_points_and_lines_are_named_and_ignored(saved, document, caplog):
    [scene] = read_labels(saved(document)).scenes
    assert (len(scene.boxes), len(scene.ignored)) == (0, 1)
    assert "points or a line" in caplog.text


def test_labelmes_keypoints_are_no_class_and_its_ignore_label_is_a_region(saved):
    nose = {"label": "nose", "shape_type": "point", "points": [[30, 30]]}
    unsure = {"label": "__ignore__", "shape_type": "rectangle", "points": [[0, 0], [9, 9]]}
    labels = read_labels(saved(labelme({"points": TRIANGLE}, nose, unsure)))
    [scene] = labels.scenes
    assert labels.label == "sign"
    assert (scene.boxes.tolist(), scene.ignored.tolist()) == ([BOX], [[0, 0, 9, 9]])


def test_renamed_labelme_files_keep_their_picture(saved, tmp_path):
    picture(tmp_path / "test.jpg")
    saved(labelme({"points": TRIANGLE})).rename(tmp_path / "test.json")
    assert found(tmp_path) == {"test.jpg": [BOX]}


def test_a_cvat_project_has_subsets(tmp_path):
    images = ""
    for subset, box in (("Train", BOX), ("Validation", UPRIGHT)):
        picture(tmp_path / f"images/{subset}/a.jpg")
        images += f"<image name='a.jpg' subset='{subset}'>{cvat_box(box)}</image>"
    file = write(tmp_path / "annotations.xml", f"<annotations>{images}</annotations>")
    for source in (file, tmp_path):
        assert found(source) == {"a.jpg": [BOX]}
        [scene] = read_labels(source, split="val").scenes
        assert (scene.image.parent.name, scene.boxes.tolist()) == ("Validation", [UPRIGHT])


def test_cvat_tracks(tmp_path):
    shapes = cvat_box(BOX, "frame='1' outside='0'") + cvat_box([30, 20, 70, 60], "frame='3'")
    shapes += cvat_box(BOX, "frame='4' outside='1'")
    shapes += "<track label='nose'><points frame='1' points='5,5'/></track>"
    meta = "<meta><job><start_frame>1</start_frame><stop_frame>5</stop_frame></job></meta>"
    text = f"<annotations>{meta}<track label='sign'>{shapes}</track></annotations>"
    source = write(tmp_path / "annotations.xml", text)
    with pytest.raises(hogscan.Error, match="export the images as well"):
        read_labels(source)
    for frame in range(7):
        picture(tmp_path / f"images/frame_{frame:06d}.PNG")
    boxes = found(source, "sign")
    assert next(iter(boxes)) == "frame_000001.PNG"
    assert list(boxes.values()) == [[BOX], [[20, 20, 60, 60]], [[30, 20, 70, 60]], [], []]


def test_label_studio_gives_the_latest_finished_annotation(saved):
    def annotation(box, **fields):
        return studio_task("", [studio_value("sign", box)], **fields)["annotations"][0]

    task = studio_task("a.jpg", [studio_value("sign", BOX)], updated_at="2024-02")
    task["annotations"] += [
        annotation(UPRIGHT, updated_at="2024-01"),
        annotation(UPRIGHT, updated_at="2024-03", was_cancelled=True),
    ]
    waiting = {"data": {"photo": "b.jpg"}, "annotations": [], "predictions": [annotation(BOX)]}
    assert found(saved([task, waiting])) == {"a.jpg": [BOX]}


def test_label_studios_separate_controls_describe_one_region(saved):
    shape = {"x": 5, "y": 20, "width": 20, "height": 40}
    document = studio(shape, shape | {"labels": ["sign"]}, shape | {"choices": ["dirty"]})
    labels = read_labels(saved(document))
    assert (labels.label, len(labels.scenes[0].boxes)) == ("sign", 1)


def test_label_studios_uploads_are_matched_with_their_originals(saved, tmp_path):
    picture(tmp_path / "my photo (1).jpg")
    tasks = [studio_task(f"/data/upload/1/{n * 8}-my_photo_1.jpg", []) for n in "12"]
    assert found(saved(tasks[:1])) == {"my photo (1).jpg": []}
    with pytest.raises(hogscan.Error, match=r"could be '11111111-my_photo_1\.jpg' or '2222"):
        read_labels(saved(tasks))


CIRCLE = {"name": "circle", "cx": 30, "cy": 40, "r": 20}


@pytest.mark.parametrize(
    ("attributes", "label"),
    [
        ({}, "object"),
        ({"animal": "cat", "note": "", "difficult": "0"}, "cat"),
        ({"name": "Tom", "type": {"cat": True, "dog": False}}, "cat"),
    ],
)
def test_vias_class(saved, attributes, label):
    assert read_labels(saved(via(CIRCLE, **attributes))).label == label


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (labelme({"points": [[1, 2, 3]]}), r"shapes\[0\]: the points must be pairs"),
        (labelme({"shape_type": "star", "points": TRIANGLE}), "'star' is not known"),
        (cvat("\n<box xtl='1'/>"), r"a\.xml:2: ytl is missing"),
        (studio({"rle": [1], "brushlabels": ["sign"]}), r"result\[0\]: brush masks.*COCO"),
        (via(CIRCLE, animal="cat", colour="red"), "any of 'animal', 'colour' could hold the class"),
        ([{"image": "a.jpg", "annotations": [{"coordinates": {"x": 1}}]}], "y is missing"),
    ],
)
def test_what_cannot_be_read_is_named(saved, document, message):
    with pytest.raises(hogscan.Error, match=message):
        read_labels(saved(document))
