"""PASCAL VOC: one XML file per picture, with each box's first and last pixel counted from 1."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element

from hogscan._core import Error
from hogscan.labels.documents import LabelFile, place_of, read_lines, read_xml, text_of
from hogscan.labels.entries import Entry, Mark, NotFound, flag, from_one_based, number, stated_size
from hogscan.labels.locating import Locator, without_strays
from hogscan.labels.paths import (
    LABEL_FOLDERS,
    files_below,
    files_in,
    folded,
    normalised,
    portable,
    subfolder,
)
from hogscan.labels.shapes import turned
from hogscan.labels.splits import PART_NAMES, chosen_part, no_such_part

ROOT_TAG = "annotation"
_XML = (".xml",)
_IMAGE_SETS = "imagesets"
# The lists of a single class say after each name whether the picture shows it.
_PRESENCE = re.compile(r"\s+(-1|0|1)$")


def _mark(element: Element) -> Mark:
    where = place_of(element)
    sides = ("xmin", "ymin", "xmax", "ymax")
    corners = (number(text_of(element, f"bndbox/{side}"), side, where) for side in sides)
    cvat_rotation = text_of(element, "attributes/attribute[name='rotation']/value")
    box = turned(from_one_based(*corners), number(cvat_rotation or 0, "rotation", where))
    ignored = flag(text_of(element, "difficult"), "difficult", where)
    return Mark(where, box, text_of(element, "name"), ignored)


def _image(file: Path, root: Element, locator: Locator) -> Path | NotFound:
    """The XML file's own name comes first: people rename both files and leave the text."""
    stated = portable(text_of(root, "filename"))
    names = [stated.name] * (stated.stem == file.stem) + [file.stem, stated.name]
    return locator.find_any(*names, text_of(root, "path"))


def _entry(file: LabelFile, locator: Locator) -> Entry:
    root, where = file.xml, str(file.path)
    size = stated_size(text_of(root, "size/width"), text_of(root, "size/height"), where)
    marks = [_mark(element) for element in root.findall("object")]
    return Entry(where, _image(file.path, root, locator), marks, size)


def _annotations_for(listing: Path) -> Path | None:
    """The folder of XML files, if this is a list in `ImageSets`."""
    above = (one for one in normalised(listing).parents[:2] if folded(one.name) == _IMAGE_SETS)
    image_sets = next(above, None)
    return subfolder(image_sets.parent, LABEL_FOLDERS) if image_sets else None


def _listed(listing: Path, annotations: Path) -> list[Path]:
    files = files_below(annotations, _XML)
    by_name = {folded(str(file.relative_to(annotations).with_suffix(""))): file for file in files}
    listed = []
    for where, line in read_lines(listing):
        name = folded(str(portable(line)))
        spellings = (name, _PRESENCE.sub("", name), portable(name).stem)
        if (file := next(filter(None, map(by_name.get, spellings)), None)) is None:
            raise Error(f"{where}: there is no XML file for {line!r} in {annotations}")
        listed.append(file)
    return list(dict.fromkeys(listed))


def _split_files(image_sets: Path, annotations: Path, split: str) -> list[Path] | None:
    """None if no list is named as a part."""
    lists = {
        folded(path.stem): path
        for path in files_in(subfolder(image_sets, ["main"]) or image_sets, (".txt",))
        if folded(path.stem) in (*PART_NAMES, "trainval") and any(read_lines(path))
    }
    if listing := chosen_part(lists, split):
        return _listed(listing, annotations)
    if split == "train" and "trainval" in lists:
        validation = chosen_part(lists, "val")
        held_out = set(_listed(validation, annotations) if validation else ())
        return [file for file in _listed(lists["trainval"], annotations) if file not in held_out]
    if lists:
        raise no_such_part(image_sets.parent, split, min(lists.values()))
    return None


def is_folder(folder: Path) -> bool:
    return any(read_xml(path).tag == ROOT_TAG for path in files_below(folder, _XML))


def files_of(folder: Path, split: str | None) -> list[Path]:
    """The XML files, less those that the `ImageSets` of a set in this folder leave out."""
    files = files_below(folder, _XML)
    # VOCdevkit holds a set for each year.
    for root in (folder, *sorted(filter(Path.is_dir, folder.iterdir()))):
        image_sets, annotations = subfolder(root, [_IMAGE_SETS]), subfolder(root, LABEL_FOLDERS)
        if (
            split
            and image_sets
            and annotations
            and (part := _split_files(image_sets, annotations, split))
        ):
            files = [file for file in files if not file.is_relative_to(root)] + part
    return files


def recognises(file: LabelFile) -> bool:
    return file.xml.tag == ROOT_TAG or (file.suffix == ".txt" and bool(_annotations_for(file.path)))


def read(file: LabelFile, locator: Locator) -> list[Entry]:
    if file.suffix == ".txt" and (annotations := _annotations_for(file.path)):
        locator = Locator.near(annotations)
        files = map(LabelFile, _listed(file.path, annotations))
        return without_strays((_entry(one, locator) for one in files), locator)
    return [_entry(file, locator)]
