"""YOLO: a text file for each picture, beside it or in the matching folder under `labels`."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from hogscan.io.images import IMAGE_SUFFIXES
from hogscan.labels.documents import LabelFile, read_lines
from hogscan.labels.entries import Entry, NotFound
from hogscan.labels.locating import Locator, without_strays
from hogscan.labels.paths import (
    IMAGE_FOLDERS,
    counterpart,
    files_below,
    files_in,
    folded,
    normalised,
    portable,
    subfolder,
)
from hogscan.labels.splits import by_part, chosen_part, no_such_part, part_of_file
from hogscan.labels.yolo_rows import marks_of, read_rows
from hogscan.labels.yolo_settings import (
    DARKNET,
    LABELS,
    YAML,
    DataFile,
    Meaning,
    data_files_in,
    meaning_near,
)

_TEXT = (".txt",)
_NOT_LABELS = ("classes", "readme", "license", "trainval")
_CVAT_FOLDER = re.compile(r"obj_.+_data")


class _LabelFiles:
    """Lists each folder once, so that names match in any case."""

    def __init__(self) -> None:
        self._by_folder: dict[Path, list[dict[str, Path]]] = {}

    def all_of(self, image: Path) -> list[Path]:
        """The one under `labels` first, then the one beside the picture."""
        if (folder := image.parent) not in self._by_folder:
            places = filter(None, (counterpart(folder, IMAGE_FOLDERS, LABELS), folder))
            self._by_folder[folder] = [
                {folded(file.stem): file for file in files_in(place, _TEXT)} for place in places
            ]
        stem = folded(image.stem)
        return [files[stem] for files in self._by_folder[folder] if stem in files]

    def of(self, image: Path) -> Path | None:
        return next(iter(self.all_of(image)), None)


def _images_of(folder: Path) -> Path:
    """From a folder of labels, of images, or of both."""
    if subfolder(folder, LABELS):
        return subfolder(folder, IMAGE_FOLDERS) or folder
    return counterpart(folder, LABELS, IMAGE_FOLDERS) or folder


def _text_files(images: Path) -> list[Path]:
    places = filter(None, (images, counterpart(images, IMAGE_FOLDERS, LABELS)))
    return [file for place in places for file in files_below(place, _TEXT)]


def _listed_names(listing: Path) -> list[tuple[str, str]]:
    return [(where, line.strip('"')) for where, line in read_lines(listing)]


def _is_list_of_pictures(path: Path) -> bool:
    names = [portable(name) for _, name in _listed_names(path)]
    return bool(names) and all(name.suffix.lower() in IMAGE_SUFFIXES for name in names)


def _may_be_label_file(file: Path) -> bool:
    is_other = folded(file.name).split(".")[0] in _NOT_LABELS or part_of_file(file)
    return not is_other and not _is_list_of_pictures(file)


def _in_folder(folder: Path, labels: _LabelFiles) -> Iterator[Entry]:
    images = _images_of(folder)
    pictures = files_below(images, IMAGE_SUFFIXES)
    yield from (Entry(str(labels.of(picture) or picture), picture) for picture in pictures)
    taken = {normalised(file) for picture in pictures for file in labels.all_of(picture)}
    for file in _text_files(images):
        if normalised(file) not in taken and _may_be_label_file(file):
            yield Entry(str(file), NotFound(f"there is no image of this name in {images}"))


def _in_list(listing: Path, root: Path | None = None) -> list[Entry]:
    names = _listed_names(listing)

    def located(locator: Locator) -> list[Entry]:
        return without_strays((Entry(where, locator.find(name)) for where, name in names), locator)

    if root and normalised(listing).is_relative_to(normalised(root)):
        entries = located(Locator(listing.parent, root, listing.stem))
    else:
        entries = located(Locator.beside(listing))
    # The paths of a list in `splits/` or the like start one folder up.
    above = normalised(listing).parent.parent
    are_all_missing = all(isinstance(entry.image, NotFound) for entry in entries)
    if are_all_missing and any(map(os.path.isfile, (above / portable(one) for _, one in names))):
        return located(Locator(above, hint=listing.stem))
    return entries


def _in_part(part: Path, labels: _LabelFiles, root: Path | None) -> Iterable[Entry]:
    if part.is_dir():
        return _in_folder(part, labels)
    is_picture = part.suffix.lower() in IMAGE_SUFFIXES
    return [Entry(str(part), part)] if is_picture else _in_list(part, root)


def _read(parts: Sequence[Path], meaning: Meaning | None, root: Path | None = None) -> list[Entry]:
    labels = _LabelFiles()
    entries = [entry for part in parts for entry in _in_part(part, labels, root)]
    pictures = [entry.image for entry in entries if isinstance(entry.image, Path)]
    meaning = meaning or (
        meaning_near(pictures[0].parent, parts[0].parent) if pictures else Meaning()
    )
    files = [labels.of(one.image) if isinstance(one.image, Path) else None for one in entries]
    rows = [list(read_rows(file, meaning.classes)) if file else [] for file in files]
    marks = marks_of(rows, meaning.has_keypoints)
    return [replace(entry, marks=own) for entry, own in zip(entries, marks, strict=True)]


def _darknet_parts(folder: Path) -> tuple[dict[str, list[Path]], Meaning | None]:
    """From a `.data` file, or else from the names of the lists or of CVAT's folders."""
    data_files = [one for one in data_files_in(folder, DARKNET) if one.existing_parts()]
    lists = filter(_is_list_of_pictures, filter(part_of_file, files_in(folder, _TEXT)))
    folders = (one for one in folder.iterdir() if _CVAT_FOLDER.fullmatch(one.name))
    parts = by_part(folders, part_of_file) | by_part(lists, part_of_file)
    if len(data_files) == 1:
        return parts | data_files[0].existing_parts(), data_files[0].meaning()
    return parts, None


def is_folder(folder: Path) -> bool:
    images, labels = _images_of(folder), _LabelFiles()
    twin = counterpart(images, IMAGE_FOLDERS, LABELS)
    if twin and files_below(twin, _TEXT):
        return True
    return any(map(labels.of, files_below(images, IMAGE_SUFFIXES)))


def read_folder(folder: Path, split: str | None) -> list[Entry]:
    images = _images_of(folder)
    parts, meaning = _darknet_parts(folder) if split else ({}, None)
    if split and (chosen := chosen_part(parts, split)):
        return _read(chosen, meaning, folder)
    entries = _read([folder], meaning or meaning_near(images))
    # CVAT calls an undivided task `train`, whatever it is for.
    if split and parts and len(_read(other := min(parts.values()), meaning, folder)) < len(entries):
        raise no_such_part(folder, split, other[0])
    return entries


def recognises(file: LabelFile) -> bool:
    """A list of pictures that have no label files is a plain list of negatives."""
    if file.suffix in _TEXT and _is_list_of_pictures(file.path):
        images, labels = (entry.image for entry in _in_list(file.path)), _LabelFiles()
        found = (labels.of(image) for image in images if isinstance(image, Path))
        return any(label and not label.samefile(file.path) for label in found)
    return file.suffix in (*YAML, *DARKNET)


def read(file: LabelFile, locator: Locator) -> list[Entry]:
    if file.suffix in _TEXT:
        return _read([file.path], None)
    data_file = DataFile(file.path)
    meaning = data_file.meaning()
    return _read(data_file.part(file.split or "train"), meaning, file.path.parent)
