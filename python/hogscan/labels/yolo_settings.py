"""What describes a YOLO set: Ultralytics' YAML file, Darknet's `.data` file, or a class list."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from hogscan._core import Error
from hogscan.io.images import IMAGE_SUFFIXES
from hogscan.labels.documents import MOST_YAML_BYTES, Record, read_lines, read_text, read_yaml
from hogscan.labels.paths import (
    IMAGE_FOLDERS,
    counterpart,
    files_in,
    folded,
    in_any_case,
    normalised,
    portable,
    subfolder,
)
from hogscan.labels.splits import PART_NAMES, chosen_part, part_of_file

LABELS = ("labels",)
YAML = (".yaml", ".yml")
DARKNET = (".data",)
_PARTS = (".txt", *IMAGE_SUFFIXES)
_USUAL_STEMS = ("data", "dataset")
_CLASS_LISTS = ("classes.txt", "obj.names", "classes.names", "_darknet.labels")
_CLASS_LIST_SUFFIXES = {Path(name).suffix for name in _CLASS_LISTS}
_NAMES_OR_TRAIN = re.compile(rb"""\b(names|train)["']?\s*[:=]""", re.IGNORECASE)


@dataclass(frozen=True)
class Meaning:
    """What the numbers in a row stand for."""

    classes: dict[str, str] = field(default_factory=dict)
    has_keypoints: bool = False


def _numbered(names: list[str]) -> dict[str, str]:
    return {str(index): name for index, name in enumerate(names)}


def _listed_classes(listing: Path) -> Meaning:
    return Meaning(_numbered(read_text(listing).strip().splitlines()))


def _darknet_settings(path: Path) -> Record:
    pairs = (line.partition("=") for _, line in read_lines(path))
    return {key.strip(): value.strip() for key, _, value in pairs}


class DataFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._is_darknet = path.suffix.lower() in DARKNET
        settings = _darknet_settings(path) if self._is_darknet else read_yaml(path)
        items = settings.items() if isinstance(settings, dict) else ()
        # CVAT's keys are its subsets, such as `Train`.
        self._settings: Record = {folded(key): value for key, value in items}

    def _located(self, name: str) -> Path | None:
        """Roboflow writes `../train/images` for `train/images`, and roots name other machines."""
        folder, stated, root = self.path.parent, portable(name), self._settings.get("path")
        root = portable(root if isinstance(root, str) else "")
        candidates = [folder / root / stated, folder / stated, folder / root.name / stated]
        # The last part alone, such as `images`, could be another split's.
        is_distinct = part_of_file(Path(stated)) or stated.suffix or stated.parent.name == ".."
        tails = range(1, len(stated.parts) - (not is_distinct))
        candidates += [folder.joinpath(*stated.parts[start:]) for start in tails]
        if self._is_darknet:
            # Its paths start where Darknet runs, which is usually above `data/` or `cfg/`.
            candidates.append(normalised(folder).parent / stated)
        return next(filter(None, map(in_any_case, candidates)), None)

    def _stated_parts(self) -> dict[str, list[str]]:
        parts = {}
        for name in PART_NAMES:
            value = self._settings.get(name)
            items = value if isinstance(value, list) else [value]
            if items and all(item and isinstance(item, str) for item in items):
                parts[name] = list(map(str, items))
        return parts

    def existing_parts(self) -> dict[str, list[Path]]:
        parts = {}
        for name, items in self._stated_parts().items():
            found = filter(None, map(self._located, items))
            if paths := [path for path in found if path.is_dir() or path.suffix.lower() in _PARTS]:
                parts[name] = paths
        return parts

    def part(self, split: str) -> list[Path]:
        """Pictures, folders of them or lists of them."""
        if not (names := chosen_part(self._stated_parts(), split)):
            raise Error(f"{self.path}: {split} must name a folder of images or a list of them")
        found = {name: self._located(name) for name in names}
        if missing := [name for name, path in found.items() if path is None]:
            raise Error(f"{self.path}: there is no folder or list {missing[0]!r}")
        return list(filter(None, found.values()))

    def has_parts(self) -> bool:
        return bool(self._stated_parts())

    def has_names(self) -> bool:
        return "names" in self._settings

    def describes(self, images: Path) -> bool:
        """Whether these pictures can be of its set, and not of one that lies beside it."""
        if not self.has_parts():
            return self.has_names()
        parts = [normalised(path) for paths in self.existing_parts().values() for path in paths]
        folders = [part if part.is_dir() else part.parent for part in parts]
        images = normalised(images)
        # A set's folder may hold further parts, which the file does not name.
        is_own_folder = self.has_names() and normalised(self.path).parent == _set_folder(images)
        return is_own_folder or any(
            images.is_relative_to(one) or one.is_relative_to(images) for one in folders
        )

    def meaning(self) -> Meaning:
        names = self._settings.get("names") or {}
        if self._is_darknet:
            listing = self._located(names) if isinstance(names, str) else None
            return _listed_classes(listing) if listing else meaning_near(self.path.parent)
        if isinstance(names, list):
            names = _numbered(names)
        if not isinstance(names, dict) or not all(isinstance(one, str) for one in names.values()):
            raise Error(
                f"{self.path}: names must be a list of class names, or a map from numbers to them"
            )
        return Meaning(names, "kpt_shape" in self._settings)


def _set_folder(images: Path) -> Path:
    """`set` for `set/images/train/day`, and for `set/train/images`."""
    levels = (one.parent for one in (images, *images.parents) if folded(one.name) in IMAGE_FOLDERS)
    folder = next((level for level in levels if subfolder(level, LABELS)), images)
    return folder.parent if part_of_file(folder) else folder


def _may_be_data_file(path: Path) -> bool:
    """Other programs' files need not even parse."""
    is_small = path.is_file() and path.stat().st_size <= MOST_YAML_BYTES
    # Without its zero bytes, a word in UTF-16 is the same as in ASCII.
    return is_small and bool(_NAMES_OR_TRAIN.search(path.read_bytes().replace(b"\0", b"")))


def _usual_data_file(folder: Path) -> DataFile | None:
    files = (folder / f"{stem}{suffix}" for stem in _USUAL_STEMS for suffix in YAML)
    return next(map(DataFile, filter(Path.is_file, files)), None)


def data_files_in(folder: Path, suffixes: tuple[str, ...]) -> list[DataFile]:
    return list(map(DataFile, filter(_may_be_data_file, files_in(folder, suffixes))))


def _several(folder: Path, files: list[DataFile]) -> Error:
    listed = ", ".join(file.path.name for file in files)
    return Error(f"{folder}: there are several data files; name one of them: {listed}")


def data_file_in(folder: Path) -> Path | None:
    """The YAML file that gives the parts of the set in this folder."""
    if usual := _usual_data_file(folder):
        return usual.path if usual.has_parts() else None
    files = [one for one in data_files_in(folder, YAML) if one.existing_parts()]
    files = [one for one in files if one.path.stem == normalised(folder).name] or files
    if len({str((one.existing_parts(), one.meaning())) for one in files}) > 1:
        raise _several(folder, files)
    return files[0].path if files else None


def _meaning_in(folder: Path, images: Path) -> Meaning | None:
    if usual := _usual_data_file(folder):
        return usual.meaning()
    if files := [one for one in data_files_in(folder, YAML) if one.describes(images)]:
        if any(one.meaning() != files[0].meaning() for one in files):
            raise _several(folder, files)
        return files[0].meaning()
    held = {folded(path.name): path for path in files_in(folder, _CLASS_LIST_SUFFIXES)}
    lists = [held[name] for name in _CLASS_LISTS if name in held]
    # Darknet's own `data/` folder holds the names of many sets.
    if not lists and len(named := files_in(folder, (".names",))) == 1:
        lists = named
    return _listed_classes(lists[0]) if lists else None


def meaning_near(images: Path, *further: Path) -> Meaning:
    """From the nearest data file or class list, or else from one in the `further` folders."""
    whole = normalised(images)
    labels = counterpart(images, IMAGE_FOLDERS, LABELS) or images
    own = _set_folder(whole)
    inside_set = [one for one in whole.parents if one.is_relative_to(own)]
    folders = dict.fromkeys((labels, images, *whole.parents[:2], *inside_set, *further))
    readable = (one for one in folders if os.access(one, os.R_OK))
    return next(filter(None, (_meaning_in(one, images) for one in readable)), Meaning())
