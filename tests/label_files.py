"""One small set of labels, written out in every format."""

import csv
import io
import json
from pathlib import Path
from urllib.parse import quote

from PIL import Image

from hogscan.labels import read_labels

WIDTH, HEIGHT = 200, 100
# Name, then each object's class and zero-based edges.
PICTURES = {
    "a#1.JPG": [("sign", (10, 20, 50, 60)), ("car", (100, 10, 190, 50)), ("sign", (0, 0, 8, 9))],
    "café b.png": [("sign", (150, 40, 200, 100))],
    "empty.jpg": [],
}
SIGNS = {name: [list(box) for c, box in own if c == "sign"] for name, own in PICTURES.items()}
CLASSES = ["car", "sign"]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def write_json(path, document):
    return write(path, json.dumps(document, indent=1, ensure_ascii=False))


def found(source, *label, **options):
    """The boxes by the name of their picture."""
    scenes = read_labels(source, *label, **options).scenes
    return {Path(scene.image).name: scene.boxes.round(3).tolist() for scene in scenes}


def exif_of(orientation):
    exif = Image.Exif()
    exif[274] = orientation
    return exif


def picture(path, size=(WIDTH, HEIGHT), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size).save(path, **options)
    return path


def coco_document(pictures=PICTURES, prefix="images/"):
    return {
        "images": [
            {"id": index, "file_name": prefix + name, "width": WIDTH, "height": HEIGHT}
            for index, name in enumerate(pictures)
        ],
        "categories": [{"id": index, "name": name} for index, name in enumerate(CLASSES)],
        "annotations": [
            {"image_id": index, "category_id": CLASSES.index(c), "bbox": [x, y, r - x, b - y]}
            for index, own in enumerate(pictures.values())
            for c, (x, y, r, b) in own
        ],
    }


def coco(folder):
    text = json.dumps(coco_document(prefix="images\\"), indent=1, ensure_ascii=False)
    return write(folder / "labels.json", text)


def voc_text(name, objects, extra=""):
    boxes = "".join(
        f"<object><name>{c}</name>{extra}<bndbox><xmin>{x + 1}</xmin><ymin>{y + 1}</ymin>"
        f"<xmax>{r}</xmax><ymax>{b}</ymax></bndbox></object>\n"
        for c, (x, y, r, b) in objects
    )
    size = f"<size><width>{WIDTH}</width><height>{HEIGHT}</height></size>"
    return f"<annotation>\n<filename>{name}</filename>{size}\n{boxes}</annotation>\n"


def voc(folder):
    for name, own in PICTURES.items():
        write((folder / "Annotations" / name).with_suffix(".XML"), voc_text(name, own))
    return folder


def yolo_folder(folder):
    for name, own in PICTURES.items():
        lines = [
            f"{CLASSES.index(c)} {(x + r) / 2 / WIDTH} {(y + b) / 2 / HEIGHT} "
            f"{(r - x) / WIDTH} {(b - y) / HEIGHT}\n"
            for c, (x, y, r, b) in own
        ]
        if lines:
            write((folder / "labels" / name).with_suffix(".txt"), "".join(lines))
    write(folder / "labels/classes.txt", "\n".join(CLASSES))
    return folder


def yolo_yaml(folder):
    (yolo_folder(folder) / "labels/classes.txt").unlink()
    text = "path: C:\\sets\\signs\ntrain: Images\nval: images\nnames:\n  0: car\n  1: sign\n"
    return write(folder / "signs.yaml", text)


def imglab(folder):
    images = "".join(
        f"<image file='../images/{name}'>\n"
        + "".join(
            f"<box top='{y}' left='{x}' width='{r - x}' height='{b - y}'><label>{c}</label></box>\n"
            for c, (x, y, r, b) in own
        )
        + "</image>\n"
        for name, own in PICTURES.items()
    )
    head = "<?xml version='1.0' encoding='ISO-8859-1'?>\n"
    return write(folder / "set/all.xml", f"{head}<dataset><images>\n{images}</images></dataset>")


def _rows(pattern, empty, shift=0):
    return "".join(
        "".join(
            pattern.format(name=name, c=c, x=x + shift, y=y + shift, r=r, b=b, w=r - x, h=b - y)
            for c, (x, y, r, b) in own
        )
        or empty.format(name=name)
        for name, own in PICTURES.items()
    )


def csv_with_header(folder):
    rows = _rows("{name},200,100,{c},{x},{y},{r},{b}\n", "{name},200,100,,,,,\n")
    return write(folder / "labels.CSV", "filename,width,height,class,xmin,ymin,xmax,ymax\n" + rows)


def csv_from_a_spreadsheet(folder):
    rows = _rows("{h},0;{c};{x};{name};{w};{y}\n;;;;;\n", ";;;{name};;\n")
    return write(folder / "labels.csv", "My signs\nHeight;Label;X;Image Name;Width;Y\n" + rows)


def csv_without_header(folder):
    return write(folder / "labels.csv", _rows("{name},{x},{y},{r},{b},{c}\n", "{name},,,,,\n"))


def plain_list(folder):
    return write(folder / "list.txt", _rows("{name} {x} {y}\t{r} {b} {c}\n\n", "{name}\n", shift=1))


def labelme_document(name, shapes):
    return {"shapes": shapes, "imagePath": name, "imageWidth": WIDTH, "imageHeight": HEIGHT}


def labelme(folder):
    for name, own in PICTURES.items():
        shapes = [
            {"label": c, "points": [[r, y], [x, b]], "shape_type": "rectangle", "group_id": None}
            for c, (x, y, r, b) in own
        ]
        document = labelme_document(f"..\\images\\{name}", shapes)
        write_json((folder / "json" / name).with_suffix(".json"), document)
    return folder


def cvat_box(box, extra=""):
    return '<box xtl="{}" ytl="{}" xbr="{}" ybr="{}" {}/>\n'.format(*box, extra)


def cvat(folder):
    images = "".join(
        f'<image name="{name}" width="{WIDTH}" height="{HEIGHT}">\n'
        + "".join(cvat_box(box, f'label="{c}"') for c, box in own)
        + '<tag label="day"/></image>\n'
        for name, own in PICTURES.items()
    )
    return write(folder / "annotations.xml", f"<annotations>\n<meta/>\n{images}</annotations>\n")


SIZE_IN_STUDIO = {"original_width": WIDTH, "original_height": HEIGHT}


def studio_value(c, box):
    x, y, r, b = box
    return {"x": x / 2, "y": y, "width": (r - x) / 2, "height": b - y, "rectanglelabels": [c]}


def studio_task(address, values, **annotation):
    results = [{**SIZE_IN_STUDIO, "value": value} for value in values]
    return {"data": {"photo": address}, "annotations": [{"result": results, **annotation}]}


def label_studio(folder):
    tasks = [
        studio_task(f"/data/upload/3/0a1b2c3d-{name}", [studio_value(*one) for one in own])
        for name, own in PICTURES.items()
    ]
    return write_json(folder / "project-3.json", tasks)


def label_studio_minimal(folder):
    rows = [
        {"image": f"/data/local-files/?d=set/images/{quote(name)}", "annotation_id": index}
        | ({"label": [studio_value(*one) | SIZE_IN_STUDIO for one in own]} if own else {})
        for index, (name, own) in enumerate(PICTURES.items())
    ]
    return write_json(
        folder / "project-3.json", [*rows, {"image": "todo.jpg", "annotation_id": ""}]
    )


def _via_regions(own):
    return [
        {
            "shape_attributes": {"name": "rect", "x": x, "y": y, "width": r - x, "height": b - y},
            "region_attributes": {"note": "seen", "Class": c},
        }
        for c, (x, y, r, b) in own
    ]


def _via_metadata():
    return {
        f"{name}99": {"filename": name, "size": 99, "regions": _via_regions(own)}
        for name, own in PICTURES.items()
    }


def via_export(folder):
    return write_json(folder / "via_region_data.json", _via_metadata())


def via_project(folder):
    document = {"_via_settings": {}, "_via_img_metadata": _via_metadata()}
    return write_json(folder / "via_project.json", document)


def via_csv(folder, delimiter=","):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerow(["filename", "file_size", "region_shape_attributes", "region_attributes"])
    for name, own in PICTURES.items():
        cells = [list(map(json.dumps, region.values())) for region in _via_regions(own)]
        writer.writerows([name, 99, *pair] for pair in cells or [["{}", "{}"]])
    return write(folder / "via.csv", text.getvalue())


def via_csv_from_a_spreadsheet(folder):
    path = via_csv(folder, ";")
    return write(path, "My signs;;;\n;;;\n" + path.read_text("utf-8"))


def via3(folder):
    regions = [
        {"vid": str(index), "z": [], "xy": [2, x, y, r - x, b - y], "av": {"1": CLASSES.index(c)}}
        for index, own in enumerate(PICTURES.values())
        for c, (x, y, r, b) in own
    ]
    document = {
        "attribute": {"1": {"aname": "kind", "options": dict(enumerate(CLASSES))}},
        "file": {index + 5: {"fname": name} for index, name in enumerate(PICTURES)},
        "view": {index: {"fid_list": [index + 5]} for index in range(len(PICTURES))},
        "metadata": dict(enumerate(regions)),
    }
    return write_json(folder / "via3.json", document)


def _createml_objects(own):
    return [
        {
            "label": c,
            "coordinates": {"x": (x + r) / 2, "y": (y + b) / 2, "width": r - x, "height": b - y},
        }
        for c, (x, y, r, b) in own
    ]


def createml(folder):
    items = [
        {"imagefilename": name, "annotation": _createml_objects(own)}
        for name, own in PICTURES.items()
    ]
    return write_json(folder / "annotations.json", items)


def createml_from_labelimg(folder):
    for name, own in PICTURES.items():
        item = {"image": name, "annotations": _createml_objects(own)}
        write_json((folder / "labels" / name).with_suffix(".json"), [item])
    return folder


WRITERS = [
    coco, voc, yolo_folder, yolo_yaml, imglab,
    csv_with_header, csv_from_a_spreadsheet, csv_without_header, plain_list,
    labelme, cvat, label_studio, label_studio_minimal, createml, createml_from_labelimg,
    via_export, via_project, via_csv, via_csv_from_a_spreadsheet, via3,
]  # fmt: skip
