"""The formats of label files. A new one is a module with two functions, and a row in `FORMATS`."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from hogscan._core import Error
from hogscan.labels import (
    coco,
    createml,
    cvat,
    imglab,
    label_studio,
    labelme,
    plain_list,
    table,
    via,
    via3,
    voc,
    yolo,
)
from hogscan.labels.documents import LabelFile
from hogscan.labels.entries import Entry
from hogscan.labels.locating import Locator, without_strays


class Format(Protocol):
    def recognises(self, file: LabelFile) -> bool: ...

    def read(self, file: LabelFile, locator: Locator) -> list[Entry]: ...


# The first to recognise a file reads it.
FORMATS: tuple[Format, ...] = (
    coco, labelme, label_studio, createml, via, via3, imglab, cvat, voc, table, yolo, plain_list,
)  # fmt: skip
KNOWN = (
    "COCO, LabelMe, Label Studio, VIA or CreateML .json; VOC, CVAT or imglab .xml; "
    "a YOLO folder or .yaml; .csv; a .txt list of boxes"
)
_EXPECTED = {
    ".json": ': COCO labels are an object with "images" and "annotations", and this is no file '
    "of LabelMe, Label Studio, VIA or CreateML either",
    ".xml": ": expected <annotation> (VOC), <annotations> (CVAT) or <dataset> (imglab)",
    **dict.fromkeys(
        table.SUFFIXES,
        ":1: expected a header such as filename,xmin,ymin,xmax,ymax,class, or rows in that order",
    ),
}


def format_of(file: LabelFile) -> Format | None:
    return next((reader for reader in FORMATS if reader.recognises(file)), None)


def is_for_one_picture(file: LabelFile) -> bool:
    """Whether the file is of a kind that comes by the folder."""
    is_voc = file.xml.tag == voc.ROOT_TAG
    return is_voc or labelme.recognises(file) or createml.is_for_one_picture(file)


def read_files(files: Iterable[LabelFile]) -> list[Entry]:
    locators: dict[Path, Locator] = {}
    found: dict[Locator, list[Entry]] = defaultdict(list)
    for file in files:
        if (reader := format_of(file)) is None:
            unknown = f": not labels in a known format; give one of: {KNOWN}"
            raise Error(f"{file.path}{_EXPECTED.get(file.suffix, unknown)}")
        if is_for_one_picture(file):
            if (folder := file.path.parent) not in locators:
                locators[folder] = Locator.near(folder)
            locator = locators[folder]
        else:
            locator = Locator.beside(file.path)
        found[locator] += reader.read(file, locator)
    return [entry for locator, own in found.items() for entry in without_strays(own, locator)]
