"""Data sets that hold a training and a validation part."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from hogscan._core import Error
from hogscan.labels.paths import IMAGE_FOLDERS, LABEL_FOLDERS, folded, subfolder

Part = TypeVar("Part")

#: What the parts may be called. The first that a set has is read.
SPLIT_NAMES = {
    "train": ("train", "training"),
    "val": ("val", "valid", "validation", "test", "testing"),
}
PART_NAMES = (*SPLIT_NAMES["train"], *SPLIT_NAMES["val"])
_PART = f"({'|'.join(PART_NAMES)})"
_YEAR = r"(?:19|20)\d\d"
# `train`, `val2017` or `test_set`
_FOLDER = re.compile(rf"{_PART}(?:[-_ ]?(?:{_YEAR}|data|set|images))?")
# Also `instances_val2017` or `train_labels`, but not a numbered picture's `train_001`.
_FILE = re.compile(rf"(?:.*[\W_])?{_PART}(?:[-_ ]?{_YEAR})?(?:[\W_]\D*)?")


def part_of_folder(folder: Path) -> str | None:
    match = _FOLDER.fullmatch(folded(folder.name))
    return match[1] if match else None


def part_of_file(file: Path) -> str | None:
    match = _FILE.fullmatch(folded(file.stem))
    return match[1] if match else None


def by_part(paths: Iterable[Path], part_of: Callable[[Path], str | None]) -> dict[str, list[Path]]:
    parts = defaultdict(list)
    for path in sorted(paths):
        if name := part_of(path):
            parts[name].append(path)
    return dict(parts)


def chosen_part(parts: Mapping[str, Part], split: str) -> Part | None:
    return next(filter(None, map(parts.get, SPLIT_NAMES[split])), None)


def no_such_part(source: Path, split: str, other: Path) -> Error:
    kind = "folder" if other.is_dir() else "file"
    return Error(f"{source}: there is no {split} part; to use {other}, name that {kind}")


def split_folders(folder: Path, split: str) -> list[Path]:
    """`folder/train`, `folder/labels/train` or the like; none if the folder has no parts."""
    for parent in (folder, subfolder(folder, LABEL_FOLDERS), subfolder(folder, IMAGE_FOLDERS)):
        if parent and (parts := by_part(filter(Path.is_dir, parent.iterdir()), part_of_folder)):
            if chosen := chosen_part(parts, split):
                return chosen
            raise no_such_part(folder, split, min(parts.values())[0])
    return []
