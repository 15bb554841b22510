"""Folders and splits of COCO and VOC, and the conventions of the tools that write older formats."""

import numpy as np
import pytest
from PIL import Image

import hogscan
import label_files
from hogscan.batch.coco_ids import CocoIds
from hogscan.labels import read_labels
from label_files import coco_document, exif_of, found, picture, voc_text, write, write_json

BOX = [10, 20, 50, 60]


def coco_of(*names, **annotation):
    document = coco_document({name: [("sign", BOX)] for name in names}, prefix="")
    document["annotations"][0].update(annotation)
    return document


@pytest.mark.parametrize(
    ("images", "labels"),
    [
        ("{}", "{}/_annotations.coco.json"),
        ("{}2017", "annotations/instances_{}2017.json"),
        ("images/{}", "annotations/instances_{}.json"),
        ("images", "{}.json"),
    ],
)
def test_a_coco_export_as_its_folder(tmp_path, images, labels):
    for part in ("train", "valid"):
        picture(tmp_path / images.format(part) / f"{part}.jpg")
        write_json(tmp_path / labels.format(part), coco_of(f"{part}.jpg"))
    write_json(tmp_path / "annotations/captions_train2017.json", {"notes": []})
    assert found(tmp_path) == {"train.jpg": [BOX]}
    assert found(tmp_path, split="val") == {"valid.jpg": [BOX]}


def test_one_file_for_the_folders_of_both_parts(tmp_path):
    for name in ("train/a.jpg", "test/b.jpg"):
        picture(tmp_path / name)
    write_json(tmp_path / "all.json", coco_of("train/a.jpg", "test/b.jpg"))
    write(tmp_path / "settings.yaml", "train: train\nval: test")
    assert (found(tmp_path), found(tmp_path, split="val")) == ({"a.jpg": [BOX]}, {"b.jpg": [BOX]})


@pytest.mark.parametrize("writer", ["coco", "cvat", "label_studio", "via_csv", "createml"])
def test_a_folder_with_one_label_file(tmp_path, writer):
    for name in label_files.PICTURES:
        picture(tmp_path / "images" / name)
    file = getattr(label_files, writer)(tmp_path)
    assert found(tmp_path, "sign", "val") == label_files.SIGNS
    file.with_stem("copy").write_bytes(file.read_bytes())
    with pytest.raises(hogscan.Error, match="several label files; name one"):
        read_labels(tmp_path, "sign")


RUNS = {"counts": [5, 5], "size": [100, 200]}


@pytest.mark.parametrize(
    ("annotation", "boxes"),
    [
        ({"bbox": [10, 30, 40, 20], "attributes": {"rotation": 270}}, [[20, 20, 40, 60]]),
        ({"attributes": {"rotation": 45}}, [[1.716, 11.716, 58.284, 68.284]]),
        ({"iscrowd": 1, "segmentation": RUNS, "attributes": {"occluded": False}}, [BOX]),
        ({"iscrowd": 1, "segmentation": RUNS}, []),
        ({"bbox": [], "segmentation": [[10, 20, 20, 20, 20, 30], [50, 60, 40, 50, 45, 50]]}, [BOX]),
    ],
)
def test_coco_shapes(tmp_path, annotation, boxes):
    picture(tmp_path / "a.jpg")
    assert found(write_json(tmp_path / "a.json", coco_of("a.jpg", **annotation))) == {
        "a.jpg": boxes
    }


def test_label_studio_states_a_portrait_photo_on_its_side(tmp_path):
    picture(tmp_path / "a.jpg", exif=exif_of(6))
    studio = {"info": {"contributor": "Label Studio"}}
    for document, box in [
        (coco_of("a.jpg") | studio, BOX),
        (coco_of("a.jpg", segmentation=[[10, 20, 50, 60, 10, 60]]) | studio, [5, 40, 25, 120]),
        (coco_of("a.jpg", bbox=[10, 120, 40, 40]), [10, 120, 50, 160]),
    ]:
        assert found(write_json(tmp_path / "a.json", document)) == {"a.jpg": [box]}
    with pytest.raises(hogscan.Error, match="EXIF"):
        read_labels(write_json(tmp_path / "a.json", coco_of("a.jpg")))


@pytest.mark.parametrize("label", ["signs", "sign", "other"])
@pytest.mark.parametrize("parent", ["signs", "sign"])
@pytest.mark.parametrize("annotations", [[], [{"category_id": 1}]])
def test_results_never_take_the_dummy_category(tmp_path, label, parent, annotations):
    categories = [
        {"id": 1, "name": "sign", "supercategory": parent},
        {"id": 0, "name": parent, "supercategory": "none"},
    ]
    document = {"images": [], "categories": categories, "annotations": annotations}
    assert CocoIds(write_json(tmp_path / "a.json", document), [label]).categories[label] == 1


def test_results_need_a_name_among_several_real_categories(tmp_path):
    path = write_json(tmp_path / "a.json", coco_document())
    assert CocoIds(path, ["sign"]).categories["sign"] == 1
    with pytest.raises(hogscan.Error, match="no category is called 'bus'"):
        CocoIds(path, ["bus"])


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("size", ["", "width='200' height='100'"])
def test_imglab_boxes_turn_with_the_picture(tmp_path, orientation, size):
    stored = np.zeros((100, 200), np.uint8)
    stored[20:70, 10:50] = 255
    Image.fromarray(stored).save(tmp_path / "a.png", exif=exif_of(orientation))
    image = f"<image file='a.png' {size}><box left='10' top='20' width='40' height='50'/></image>"
    source = write(tmp_path / "a.xml", f"<dataset><images>{image}</images></dataset>")
    upright = Image.fromarray(hogscan.read_image(tmp_path / "a.png"))
    assert found(source) == {"a.png": [list(upright.getbbox())]}


def test_a_count_on_every_line_makes_opencvs_list(tmp_path):
    for name in ("a b.jpg", "c.jpg", "d.jpg"):
        picture(tmp_path / name)
    text = "a b.jpg 1 10 20 40 40\nc.jpg  2  10 20 40 40   0 0 8 9\nd.jpg 0\n"
    expected = {"a b.jpg": [BOX], "c.jpg": [BOX, [0, 0, 8, 9]], "d.jpg": []}
    assert found(write(tmp_path / "info.dat", text)) == expected
    text = "c.jpg 1 21 50 60 7\nd.jpg 11 21 50 60 7\n"
    expected = {"c.jpg": [[0, 20, 50, 60]], "d.jpg": [BOX]}
    assert found(write(tmp_path / "list.txt", text), "7") == expected


def voc_set(root, lists):
    for name in "abc":
        picture(root / f"JPEGImages/{name}.jpg")
        write(root / f"Annotations/{name}.xml", voc_text(f"{name}.jpg", [("sign", BOX)]))
    for name, text in lists.items():
        write(root / f"ImageSets/Main/{name}.txt", text)
    return root


def stems(source, split="train"):
    return "".join(name[0] for name in found(source, split=split))


@pytest.mark.parametrize(
    ("lists", "train", "val"),
    [
        ({"train": "a", "val": "b", "trainval": "a\nb", "test": "c"}, "a", "b"),
        ({"Train": "a\r\nb\r\n", "val": "", "test": "c.jpg"}, "ab", "c"),
        ({"trainval": "a\nb", "test": "c"}, "ab", "c"),
        ({"trainval": "a\nb", "val": "b"}, "a", "b"),
        ({"default": "a\nb\nc"}, "abc", "abc"),
    ],
)
def test_vocs_image_sets(tmp_path, lists, train, val):
    root = voc_set(tmp_path / "VOC2007", lists)
    for source in (root, tmp_path):
        assert (stems(source), stems(source, "val")) == (train, val)
    assert stems(root / "Annotations") == "abc"


def test_one_of_vocs_lists_may_be_named(tmp_path):
    voc_set(tmp_path, {"sign_test": "a -1\nc  1", "train": "a\nlost"})
    assert stems(tmp_path / "ImageSets/Main/sign_test.txt") == "ac"
    with pytest.raises(hogscan.Error, match=r"train\.txt:2: there is no XML file for 'lost'"):
        read_labels(tmp_path)
    with pytest.raises(hogscan.Error, match="there is no val part"):
        read_labels(tmp_path, split="val")


def test_a_voc_box_that_cvat_turned(tmp_path):
    picture(tmp_path / "a.jpg")
    extra = (
        "<attributes><attribute><name>rotation</name><value>90.0</value></attribute></attributes>"
    )
    write(tmp_path / "a.xml", voc_text("a.jpg", [("sign", (10, 30, 50, 50))], extra))
    assert found(tmp_path) == {"a.jpg": [[20, 20, 40, 60]]}
