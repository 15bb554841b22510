"""Each label format's conventions, layouts and faults."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import hogscan
import label_files
from hogscan.labels import read_labels
from hogscan.labels.documents import MOST_BYTES
from label_files import PICTURES, SIGNS, WRITERS, coco_document, picture, voc_text, write


def boxes_by_name(labels):
    return {Path(scene.image).name: scene.boxes.round(6).tolist() for scene in labels.scenes}


@pytest.fixture
def folder(tmp_path):
    for name in PICTURES:
        picture(tmp_path / "images" / name)
    return tmp_path


@pytest.mark.parametrize("encoding", [None, "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("writer", WRITERS)
def test_every_format_gives_the_same_boxes(folder, writer, encoding):
    source = writer(folder)
    for path in folder.rglob("*.*") if encoding else []:
        if path.parent.name != "images":
            text = re.sub(r""" encoding=["']\S+["']""", "", path.read_bytes().decode("utf-8-sig"))
            path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    labels = read_labels(source, "sign")
    assert (labels.label, boxes_by_name(labels)) == ("sign", SIGNS)
    assert not any(len(scene.ignored) for scene in labels.scenes)
    every = read_labels(source)
    assert every.labels == ["car", "sign"]
    assert sorted(name for one in every.scenes for name in one.classes) == ["car", *["sign"] * 3]
    with pytest.raises(hogscan.Error, match="no object has the class 'bus'"):
        read_labels(source, "bus")


@pytest.mark.parametrize(
    ("writer", "place"),
    [
        (label_files.voc, "Annotations"),
        (label_files.yolo_folder, "labels"),
        (label_files.yolo_folder, "images"),
    ],
)
def test_an_inner_folder_may_be_named_or_be_the_current_one(folder, writer, place, monkeypatch):
    assert boxes_by_name(read_labels(writer(folder) / place, "sign")) == SIGNS
    monkeypatch.chdir(folder / place)
    assert boxes_by_name(read_labels(".", "sign")) == SIGNS


def test_flagged_boxes_become_ignore_regions(folder):
    box = [10, 20, 50, 60]
    document = coco_document({"empty.jpg": [("sign", box)]})
    document["annotations"][0]["iscrowd"] = 1
    imglab = "<image file='empty.jpg'><box left='10' top='20' width='40' height='40' ignore='1'/>"
    for name, text in {
        "a.json": json.dumps(document),
        "empty.xml": voc_text("empty.jpg", [("object", box)], "<difficult>1</difficult>"),
        "a.xml": f"<dataset><images>{imglab}</image></images></dataset>",
        "a.csv": "file,x1,y1,x2,y2,ignore\nempty.jpg,10,20,50,60,TRUE",
    }.items():
        [scene] = read_labels(write(folder / name, text)).scenes
        assert (scene.boxes.tolist(), scene.ignored.tolist()) == ([], [box]), name


@pytest.mark.parametrize("layout", ["{split}/{kind}", "{kind}/{split}"])
@pytest.mark.parametrize("with_data_file", [False, True])
def test_the_split_picks_one_part(tmp_path, layout, with_data_file):
    for split in ("train", "valid"):
        picture(tmp_path / layout.format(split=split, kind="images") / f"{split}.jpg")
        label = tmp_path / layout.format(split=split, kind="labels") / f"{split}.txt"
        write(label, "0 .1 .2 .3 .2 .2 .6\n")
    if with_data_file:
        train, val = (layout.format(split=split, kind="images") for split in ("train", "valid"))
        write(tmp_path / "data.yaml", f"train: ../{train}\nval: [../{val}]\ntest: x\nnames: [no]")
    for split, name in (("train", "train.jpg"), ("val", "valid.jpg")):
        labels = read_labels(tmp_path, split=split)
        assert boxes_by_name(labels) == {name: [[20, 20, 60, 60]]}
        assert labels.label == ("no" if with_data_file else "0")


def test_a_missing_split_is_not_replaced_by_the_other(tmp_path):
    picture(tmp_path / "train/a.jpg")
    write(tmp_path / "train/a.xml", voc_text("a.jpg", []))
    with pytest.raises(hogscan.Error, match="there is no val part"):
        read_labels(tmp_path, split="val")


def test_a_data_file_may_list_its_pictures(folder):
    label_files.yolo_folder(folder)
    write(folder / "some.txt", "./images/café b.png\n")
    labels = read_labels(write(folder / "data.yaml", "train: some.txt\nnames: [car, sign]"))
    assert boxes_by_name(labels) == {"café b.png": SIGNS["café b.png"]}


def test_a_yolo_label_without_its_picture_is_reported(folder):
    write(label_files.yolo_folder(folder) / "labels/lost.txt", "1 .5 .5 .2 .2")
    with pytest.raises(hogscan.Error, match=r"lost\.txt: there is no image"):
        read_labels(folder, "sign")


def test_renamed_voc_files_keep_their_picture(tmp_path):
    picture(tmp_path / "old.jpg")
    renamed = picture(tmp_path / "new.jpg")
    write(tmp_path / "new.xml", voc_text("old.jpg", []))
    assert read_labels(tmp_path).scenes[0].image == renamed


HEADER = "file;x1;y1;x2;y2\n"
ENTITIES = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))
ALIASES = "".join(f"a{i + 1}: &a{i + 1} {{<<: [{f'*a{i}, ' * 10}]}}\n" for i in range(12))
FAULTS = {
    "thousands.csv": (HEADER + "empty.jpg;1;2;1,234;50", ":2: x2 '1,234' is ambiguous"),
    "gap.csv": (HEADER + "\nempty.jpg;1;2;;50", ":3: x2 is missing"),
    "long.csv": (HEADER + "empty.jpg;1;2;30;50;6", ":2: 6 fields, but 5 columns"),
    "twice.csv": ("file,x1,y1,x2,y2,x2\n", ":1: there are two columns called x2"),
    "other.csv": ("file,a,b,c,d\nempty.jpg,1,2,30,50", ":1: expected a header"),
    "short.txt": ("empty.jpg 1 2 30 50\nempty.jpg 1 2 30", ":2: expected `name x1 y1 x2 y2`"),
    "counted.txt": ("empty.jpg 3 1 2 30 50 5 5 9 9", ":1: expected `name"),
    "pos.txt": ("a.jpg 2 1 2 30 50 5 5 9 9\nb.jpg 2 1 2 30 50", ":2: expected a count"),
    "nan.txt": ("empty.jpg 1 2 nan 50", ":1: x2 must be a number"),
    "pos.csv": ("empty.jpg,1,10,20,40,40", ":1: these could be edges and a class, or OpenCV's"),
    "cut.json": ('{\n"images": [', ":2: not valid JSON"),
    "deep.json": ("[" * 100_000, ": not valid JSON"),
    "results.json": ("[]", ": COCO labels are an object"),
    "orphan.json": (
        '{"images": [], "annotations": [{"image_id": 3}]}',
        ": annotations[0]: no image",
    ),
    "boxless.xml": ("<annotation>\n<object/></annotation>", ":2: xmin is missing"),
    "bomb.xml": (
        f'<!DOCTYPE a [<!ENTITY e0 "x">{ENTITIES}]><a>&e12;</a>',
        ":1: cannot read the XML",
    ),
    "bomb.yaml": (f"a0: &a0 {{k: v}}\n{ALIASES}train: images\nnames: *a12", ": names must be"),
    "deep.yaml": ("- " * 10_000, ": not valid YAML"),
    "page.xml": ("<html/>", ": expected <annotation>"),
    "labels.docx": ("", ": not labels in a known format"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named_with_its_place(folder, name):
    text, message = FAULTS[name]
    with pytest.raises(hogscan.Error, match=re.escape(name + message)):
        read_labels(write(folder / name, text))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 50 50 20 20", "fractions"),
        ("1 .5 .5 .2", "expected a class and"),
        ("2 .5 .5 .2 .2", "no class number 2"),
    ],
)
def test_a_faulty_yolo_line_is_named(folder, line, message):
    write(label_files.yolo_folder(folder) / "labels/empty.txt", f"\n{line}")
    with pytest.raises(hogscan.Error, match=rf"empty\.txt:2: .*{message}"):
        read_labels(folder, "sign")


def test_a_sheet_without_a_header_may_have_a_title(folder):
    text = "sep=;\nMy signs;;\nempty;;\ncafé\xa0b.png;1.0E+01;20;50;60\n"
    labels = read_labels(write(folder / "a.csv", text))
    assert boxes_by_name(labels) == {"empty.jpg": [], "café b.png": [[10, 20, 50, 60]]}


def test_decimal_commas_elsewhere_settle_a_doubtful_number(folder):
    [scene] = read_labels(write(folder / "a.csv", HEADER + "empty.jpg;1,125;2,5;30;50")).scenes
    assert scene.boxes.tolist() == [[1.125, 2.5, 30, 50]]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", '"file,x1,y1,x2,y2,class"\r\n"007.png,10.5,20,50,60,""a b"""\r\n'),
        ("a.csv", "file,x1,y1,x2,y2,class\n7,10.5,20,50,60,a b\n"),
        (
            "a.csv",
            "file,x1,y1,x2,y2,class\n\ufefffile,x1,y1,x2,y2,class\n7,10.5,20,50,60,a b\n\x1a",
        ),
        ("a.txt", '"007.png"\t11,5\t21\t50\t60\t"a b"\n'),
        ("a.txt", '"007.png 11.5 21 50 60 a b"\n'),
        ("007.xml", '<?xml version="1.0"?>' + voc_text("007.png", [("a b", (10.5, 20, 50, 60))])),
    ],
)
def test_what_spreadsheets_and_editors_make_of_a_file(tmp_path, name, text):
    picture(tmp_path / "007.png")
    labels = read_labels(write(tmp_path / name, text))
    assert (labels.label, boxes_by_name(labels)) == ("a b", {"007.png": [[10.5, 20, 50, 60]]})


@pytest.mark.parametrize("row", ["0,0.15,0.4,0.2,0.4,,", "0;0,15;0,4;0,2;0,4"])
@pytest.mark.parametrize(("name", "text"), [("Classes.TXT", "a"), ("set.yaml", "names: [a]")])
def test_yolo_files_from_a_spreadsheet_and_from_powershell(tmp_path, row, name, text):
    picture(tmp_path / "a.png")
    write(tmp_path / "a.txt", row)
    (tmp_path / name).write_text(text, "utf-16")
    labels = read_labels(tmp_path)
    assert (labels.label, boxes_by_name(labels)) == ("a", {"a.png": [[10, 20, 50, 60]]})


def test_xml_may_declare_a_code_page(tmp_path):
    picture(tmp_path / "a.png")
    text = '<?xml version="1.0" encoding="windows-1251"?>' + voc_text(
        "a.png", [("знак", (1, 2, 30, 50))]
    )
    (tmp_path / "a.xml").write_text(text, "cp1251")
    assert read_labels(tmp_path).label == "знак"


def test_unknown_encodings_and_huge_files_are_refused(folder):
    path = folder / "a.csv"
    path.write_bytes(HEADER.encode() + b"\x81.png;1;2;30;50")
    with pytest.raises(hogscan.Error, match=r"a\.csv:2: not UTF-8"):
        read_labels(path)
    with path.open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    with pytest.raises(hogscan.Error, match="limit of 200 MB"):
        read_labels(path)


@pytest.mark.parametrize(
    ("source", "pictures"),
    [
        ("faces_imglab/training.xml", 4),
        ("clocks_imglab/recursos/train_clock.xml", 5),
        ("stop_signs_yolo/data.yaml", 78),
        ("plates_voc", 68),
    ],
)
def test_real_exports(data, source, pictures):
    scenes = read_labels(data / "small_sets" / source).scenes
    assert len(scenes) == pictures
    assert sum(len(scene.boxes) for scene in scenes) >= pictures


def test_the_published_face_list_equals_its_coco_form(data):
    listed = boxes_by_name(read_labels(data / "faces/ground_truth_bboxes.txt"))
    coco = boxes_by_name(read_labels(data / "faces/test_scenes.json"))
    assert listed == {name: boxes for name, boxes in coco.items() if boxes}
    assert np.sum([len(boxes) for boxes in listed.values()]) == 511
