"""Detections as a labelled set, which a person can correct in a labelling tool and train on."""

import json
import shutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import yaml
from PIL import Image

from hogscan.boxes import centres, sides
from hogscan.detections import Detections
from hogscan.io.images import Pixels
from hogscan.io.outputs import Outputs
from hogscan.io.picture_files import read_header

_AS_THEY_ARE = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG"}


def _can_be_copied(path: Path) -> bool:
    """Tools disagree about EXIF turns, and about whatever is not a plain JPEG or PNG."""
    if path.suffix.lower() not in _AS_THEY_ARE or read_header(path).orientation != 1:
        return False
    with Image.open(path) as picture:
        return picture.format == _AS_THEY_ARE[path.suffix.lower()] and picture.mode in ("L", "RGB")


class Dataset(ABC):
    """Threads may `add` at once. A picture's `stem` is unique in the set."""

    pictures = "images"

    def __init__(self, folder: Path, labels: Sequence[str], outputs: Outputs) -> None:
        self.folder, self._labels, self._outputs = folder, labels, outputs

    def _write(self, name: str, text: str) -> None:
        with self._outputs.replacing(self.folder / name) as file:
            file.write(text.encode(errors="backslashreplace"))

    def add(self, stem: str, source: Path | None, pixels: Pixels, found: Detections) -> None:
        """`pixels` have 8 bits. `source` is their file, unless they are a frame."""
        is_copied = source is not None and _can_be_copied(source)
        is_photo = source is None or source.suffix.lower() in (".jpg", ".jpeg", ".heic", ".heif")
        name = stem + (".jpg" if is_photo else ".png")
        with self._outputs.replacing(self.folder / self.pictures / name) as file:
            if source is not None and is_copied:
                with source.open("rb") as original:
                    shutil.copyfileobj(original, file)
            else:
                Image.fromarray(pixels).save(file, "JPEG" if is_photo else "PNG", quality=95)
        self._label(Path(name), pixels, found)

    def targets(self, stem: str) -> list[Path]:
        """The files that a picture may get."""
        return [self.folder / self.pictures / (stem + suffix) for suffix in (".jpg", ".png")]

    def shared_targets(self) -> list[Path]:
        return []

    def begin(self) -> None:
        for path in self.targets("any") + self.shared_targets():
            path.parent.mkdir(parents=True, exist_ok=True)

    def finish(self) -> None:  # noqa: B027
        """Also after a failure or Ctrl-C, so that the set holds what was scanned."""

    @abstractmethod
    def _label(self, name: Path, pixels: Pixels, found: Detections) -> None: ...


class Yolo(Dataset):
    def targets(self, stem: str) -> list[Path]:
        return [*super().targets(stem), self.folder / f"labels/{stem}.txt"]

    def shared_targets(self) -> list[Path]:
        return [self.folder / "classes.txt", self.folder / "data.yaml"]

    def begin(self) -> None:
        super().begin()
        self._write("classes.txt", "".join(f"{name}\n" for name in self._labels))
        # Ultralytics insists on both parts.
        settings = {
            "train": self.pictures,
            "val": self.pictures,
            "names": dict(enumerate(self._labels)),
        }
        self._write("data.yaml", yaml.safe_dump(settings, allow_unicode=True, sort_keys=False))

    def _label(self, name: Path, pixels: Pixels, found: Detections) -> None:
        assert found.classes is not None
        size = pixels.shape[1::-1]
        rows = zip(
            found.classes, centres(found.boxes) / size, sides(found.boxes) / size, strict=True
        )
        lines = (f"{index} {x:.6f} {y:.6f} {w:.6f} {h:.6f}\n" for index, (x, y), (w, h) in rows)
        self._write(f"labels/{name.stem}.txt", "".join(lines))


def _add_fields(parent: Element, **fields: object) -> None:
    for tag, value in fields.items():
        SubElement(parent, tag).text = str(value)


class Voc(Dataset):
    pictures = "JPEGImages"

    def targets(self, stem: str) -> list[Path]:
        return [*super().targets(stem), self.folder / f"Annotations/{stem}.xml"]

    def _label(self, name: Path, pixels: Pixels, found: Detections) -> None:
        assert found.labels is not None
        root = Element("annotation")
        _add_fields(root, folder=self.pictures, filename=name)
        depth = 1 if pixels.ndim == 2 else 3
        _add_fields(
            SubElement(root, "size"), width=pixels.shape[1], height=pixels.shape[0], depth=depth
        )
        for label, box in zip(found.labels, found.boxes.round().astype(int).tolist(), strict=True):
            one = SubElement(root, "object")
            _add_fields(one, name=label, pose="Unspecified", truncated=0, difficult=0)
            # The first and the last pixel, counted from 1.
            _add_fields(
                SubElement(one, "bndbox"),
                xmin=box[0] + 1,
                ymin=box[1] + 1,
                xmax=box[2],
                ymax=box[3],
            )
        indent(root)
        self._write(f"Annotations/{name.stem}.xml", tostring(root, "unicode") + "\n")


class Coco(Dataset):
    def __init__(self, folder: Path, labels: Sequence[str], outputs: Outputs) -> None:
        super().__init__(folder, labels, outputs)
        self._found: dict[Path, tuple[tuple[int, ...], Detections]] = {}

    def shared_targets(self) -> list[Path]:
        return [self.folder / "annotations.json"]

    def _label(self, name: Path, pixels: Pixels, found: Detections) -> None:
        self._found[name] = pixels.shape, found

    def finish(self) -> None:
        images: list[dict[str, Any]] = []
        annotations: list[dict[str, Any]] = []
        for number, (name, (shape, found)) in enumerate(sorted(self._found.copy().items()), 1):
            assert found.classes is not None
            images.append(
                {
                    "id": number,
                    "file_name": f"{self.pictures}/{name}",
                    "width": shape[1],
                    "height": shape[0],
                }
            )
            for index, (x0, y0, x1, y1) in zip(
                found.classes.tolist(), found.boxes.tolist(), strict=True
            ):
                box = [round(value, 2) for value in (x0, y0, x1 - x0, y1 - y0)]
                ids = {"id": len(annotations) + 1, "image_id": number, "category_id": index + 1}
                annotations.append(
                    ids | {"bbox": box, "area": round(box[2] * box[3], 2), "iscrowd": 0}
                )
        if images:
            categories = [{"id": i + 1, "name": name} for i, name in enumerate(self._labels)]
            about = {"info": {"description": "Model-labelled by hogscan"}, "licenses": []}
            document = about | {
                "images": images,
                "annotations": annotations,
                "categories": categories,
            }
            self._write("annotations.json", json.dumps(document, indent=1))


FORMATS: dict[str, type[Dataset]] = {"yolo": Yolo, "voc": Voc, "coco": Coco}
