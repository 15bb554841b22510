"""YOLO: a text file per picture, with `class x y width height` as fractions, x and y the centre."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hogscan._core import Error
from hogscan.io.images import files_under
from hogscan.labels.documents import read_lines, read_text, read_yaml
from hogscan.labels.entries import Entry, Mark, NotFound, number
from hogscan.labels.locating import (
    IMAGE_FOLDERS,
    Locator,
    counterpart,
    folded,
    in_any_case,
    normalised,
    portable,
    subfolder,
)
from hogscan.labels.splits import SPLIT_NAMES

Settings = dict[str, Any]
Classes = dict[str, str]

_LABELS = ("labels",)
_YAML = (".yaml", ".yml")
_TEXT = frozenset({".txt"})
_CLASS_LISTS = ("classes.txt", "obj.names", "classes.names", "_darknet.labels")
_NOT_LABELS = ("classes", "readme", "license", "train", "val", "valid", "test")
# A box may pass the border, but a value beyond this is in pixels.
_LARGEST_FRACTION = 2


def _settings(path: Path) -> Settings:
    settings = read_yaml(path)
    if not isinstance(settings, dict):
        raise Error(f"{path}: a YOLO data file has the keys train, val and names")
    return settings


def _classes_in(settings: Settings, path: Path) -> Classes:
    names = settings.get("names") or {}
    if isinstance(names, list):
        names = {str(index): name for index, name in enumerate(names)}
    if not isinstance(names, dict) or not all(isinstance(name, str) for name in names.values()):
        raise Error(f"{path}: names must be a list of class names, or a map from numbers to them")
    return names


def _mark(where: str, line: str, classes: Classes, has_keypoints: bool) -> Mark:
    first, *rest = line.split()
    index = f"{number(first, 'the class', where):g}"
    if not index.isdigit() or (classes and index not in classes):
        raise Error(f"{where}: there is no class number {first}")
    values = [number(text, "a coordinate", where) for text in rest[: 4 if has_keypoints else None]]
    if len(values) < 4 or len(values) % 2:
        raise Error(f"{where}: expected a class and x y width height, or a polygon's x y pairs")
    if max(map(abs, values)) > _LARGEST_FRACTION:
        raise Error(f"{where}: YOLO coordinates are fractions of the picture's size, not pixels")
    xs, ys = values[::2], values[1::2]
    if len(values) == 4:
        x, y, width, height = values
        box = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    else:
        box = (min(xs), min(ys), max(xs), max(ys))
    return Mark(where, box, classes.get(index, index))


def _key(path: Path) -> str:
    return folded(str(normalised(path).with_suffix("")))


class _Reader:
    def __init__(self, classes: Classes, settings: Settings) -> None:
        self._classes = classes
        self._has_keypoints = "kpt_shape" in settings
        self._files: dict[Path, dict[str, Path]] = {}

    def _label_files(self, images: Path) -> dict[str, Path]:
        """Under `labels` or beside the pictures, by the picture's path without its extension."""
        if images not in self._files:
            twin = counterpart(images, IMAGE_FOLDERS, _LABELS)
            self._files[images] = {
                _key(images / file.relative_to(folder)): file
                for folder in ([images, twin] if twin and twin.is_dir() else [images])
                for file in files_under(folder, _TEXT)
            }
        return self._files[images]

    def _entry(self, image: Path, folder: Path) -> Entry:
        file = self._label_files(folder).get(_key(image))
        lines = read_lines(file) if file else ()
        marks = [_mark(*line, self._classes, self._has_keypoints) for line in lines]
        return Entry(str(file or image), image, marks, relative=True)

    def folder(self, images: Path) -> Iterator[Entry]:
        pictures = files_under(images)
        yield from (self._entry(image, images) for image in pictures)
        pictured = set(map(_key, pictures))
        for key, file in self._label_files(images).items():
            if key not in pictured and folded(file.name).split(".")[0] not in _NOT_LABELS:
                yield Entry(str(file), NotFound(f"there is no image of this name in {images}"))

    def listed(self, listing: Path) -> Iterator[Entry]:
        locator = Locator.beside(listing)
        for where, name in read_lines(listing):
            image = locator.find(name)
            yield (
                self._entry(image, image.parent) if isinstance(image, Path) else Entry(where, image)
            )


def _part(data_file: Path, root: str, name: str) -> Path:
    """Roboflow writes `../train/images` for `train/images`, and roots name other machines."""
    stated = portable(name)
    candidates = [data_file.parent / portable(root) / stated, data_file.parent / stated]
    # The last part alone, such as `images`, could be another split's.
    tails = range(1, max(len(stated.parts) - 1, 1 + (stated.parts[:1] == ("..",))))
    candidates += [data_file.parent.joinpath(*stated.parts[start:]) for start in tails]
    if (found := next(filter(None, map(in_any_case, candidates)), None)) is None:
        raise Error(f"{data_file}: there is no folder or list {name!r}")
    return found


def _read_data_file(path: Path, split: str) -> Iterator[Entry]:
    settings = _settings(path)
    reader = _Reader(_classes_in(settings, path), settings)
    stated = next(filter(None, map(settings.get, SPLIT_NAMES[split])), None)
    names, root = stated if isinstance(stated, list) else [stated], settings.get("path", "")
    if not all(isinstance(name, str) for name in (root, *names)):
        raise Error(f"{path}: {split} must name a folder of images or a list of them")
    for name in names:
        part = _part(path, root, str(name))
        yield from reader.folder(_images_of(part)) if part.is_dir() else reader.listed(part)


def _images_of(folder: Path) -> Path:
    """From a folder of labels, of images, or of both."""
    if subfolder(folder, _LABELS):
        return subfolder(folder, IMAGE_FOLDERS) or folder
    return counterpart(folder, _LABELS, IMAGE_FOLDERS) or folder


def data_file_in(folder: Path) -> Path | None:
    files = (folder / f"{stem}{suffix}" for stem in ("data", "dataset") for suffix in _YAML)
    return next(filter(Path.is_file, files), None)


def _reader_near(images: Path) -> _Reader:
    """Class names come from the nearest list or data file."""
    labels = counterpart(images, IMAGE_FOLDERS, _LABELS) or images
    for folder in (labels, images, *normalised(images).parents[:2]):
        if data_file := data_file_in(folder):
            settings = _settings(data_file)
            return _Reader(_classes_in(settings, data_file), settings)
        for listing in filter(Path.is_file, (folder / name for name in _CLASS_LISTS)):
            names = read_text(listing).rstrip().splitlines()
            return _Reader({str(index): name for index, name in enumerate(names)}, {})
    return _Reader({}, {})


def recognises(source: Path) -> bool:
    if not source.is_dir():
        return source.suffix.lower() in _YAML
    images = _images_of(source)
    if not images.is_dir():
        return False
    twin = counterpart(images, IMAGE_FOLDERS, _LABELS)
    if twin and twin.is_dir() and files_under(twin, _TEXT):
        return True
    return not set(map(_key, files_under(images))).isdisjoint(map(_key, files_under(images, _TEXT)))


def read(source: Path, split: str) -> list[Entry]:
    if not source.is_dir():
        return list(_read_data_file(source, split))
    images = _images_of(source)
    return list(_reader_near(images).folder(images))
