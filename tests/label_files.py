"""One small set of labels, written out in every format."""

import json

from PIL import Image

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


WRITERS = [
    coco, voc, yolo_folder, yolo_yaml, imglab,
    csv_with_header, csv_from_a_spreadsheet, csv_without_header, plain_list,
]  # fmt: skip
