"""PASCAL VOC: one XML file per picture, with each box's first and last pixel counted from 1."""

from pathlib import Path
from xml.etree.ElementTree import Element

from hogscan._core import Error
from hogscan.io.images import files_under
from hogscan.labels.documents import place_of, read_xml, text_of
from hogscan.labels.entries import Entry, Mark, NotFound, flag, from_one_based, number, stated_size
from hogscan.labels.locating import (
    IMAGE_FOLDERS,
    LABEL_FOLDERS,
    Locator,
    counterpart,
    folded,
    normalised,
    portable,
)

_XML = frozenset({".xml"})


def _mark(element: Element) -> Mark:
    where = place_of(element)
    sides = ("xmin", "ymin", "xmax", "ymax")
    corners = (number(text_of(element, f"bndbox/{side}"), side, where) for side in sides)
    ignored = flag(text_of(element, "difficult"), "difficult", where)
    return Mark(where, from_one_based(*corners), text_of(element, "name"), ignored)


def _locator(folder: Path) -> Locator:
    if images := counterpart(folder, LABEL_FOLDERS, IMAGE_FOLDERS):
        return Locator(folder, images if images.is_dir() else images.parent)
    whole = normalised(folder)
    return Locator(folder, whole.parent if folded(whole.name) in LABEL_FOLDERS else whole)


def _image(file: Path, root: Element, locator: Locator) -> Path | NotFound:
    """The XML file's own name comes first: people rename both files and leave the text."""
    names = [file.stem, portable(text_of(root, "filename")).name, text_of(root, "path")]
    if portable(names[1]).stem == file.stem:
        names.insert(0, names[1])
    found = (locator.find(name) for name in names if name)
    image = next((path for path in found if isinstance(path, Path)), None)
    return image or locator.find(names[1] or file.stem)


def _entry(file: Path, locator: Locator) -> Entry:
    root = read_xml(file)
    if root.tag != "annotation":
        advice = "; name an imglab file itself, not its folder" * (root.tag == "dataset")
        raise Error(f"{file}: a VOC file starts with <annotation>, not <{root.tag}>{advice}")
    size = stated_size(text_of(root, "size/width"), text_of(root, "size/height"), str(file))
    marks = [_mark(element) for element in root.findall("object")]
    return Entry(str(file), _image(file, root, locator), marks, size)


def _files(source: Path) -> list[Path]:
    if source.is_dir():
        return files_under(source, _XML)
    return [source] if source.suffix.lower() in _XML else []


def recognises(source: Path) -> bool:
    return bool(_files(source))


def read(source: Path, split: str) -> list[Entry]:
    files = _files(source)
    locators = {folder: _locator(folder) for folder in {file.parent for file in files}}
    return [_entry(file, locators[file.parent]) for file in files]
