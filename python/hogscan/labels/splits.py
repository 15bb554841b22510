"""Data sets that hold a training and a validation part."""

from pathlib import Path

from hogscan._core import Error
from hogscan.labels.locating import IMAGE_FOLDERS, LABEL_FOLDERS, subfolder

SPLIT_NAMES = {"train": ("train", "training"), "val": ("val", "valid", "validation", "test")}


def split_folder(folder: Path, split: str) -> Path:
    """`folder/train`, `folder/labels/train` or the like; `folder` itself if it has no parts."""
    for parent in (folder, subfolder(folder, LABEL_FOLDERS), subfolder(folder, IMAGE_FOLDERS)):
        if parent is None:
            continue
        parts = {name: subfolder(parent, aliases) for name, aliases in SPLIT_NAMES.items()}
        if chosen := parts[split]:
            return chosen
        if other := next(filter(None, parts.values()), None):
            raise Error(f"{folder}: there is no {split} part; to use {other}, name that folder")
    return folder
