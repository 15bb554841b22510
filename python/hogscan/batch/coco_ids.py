"""The ids that a COCO label file gives to pictures and to the model's classes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hogscan._core import Error
from hogscan.labels.coco import picture_finder
from hogscan.labels.documents import Record, read_json, text_at
from hogscan.labels.entries import class_name
from hogscan.labels.locating import Locator


def _is_parent(category: Record, categories: list[Record]) -> bool:
    others = (one for one in categories if one is not category)
    return any(one.get("supercategory") == category["name"] for one in others)


def _category(document: Record, label: str, is_alone: bool, labels: Path) -> Any:
    """Exports hold categories that no object has, such as Roboflow's parent of all the others."""
    where, categories = str(labels), document.get("categories") or []
    used = {text_at(one, "category_id", where, "") for one in document.get("annotations") or []}
    in_use = [one for one in categories if text_at(one, "id", where) in used]
    leaves = [one for one in categories if not _is_parent(one, categories)]
    named = [one for one in in_use + leaves if class_name(str(one["name"])) == class_name(label)]
    candidates = named[:1] or in_use or leaves or categories
    if len(candidates) > 1 or not (named or is_alone):
        raise Error(f"{labels}: no category is called {label!r}, as the model's class is")
    return candidates[0]["id"] if candidates else 1


class CocoIds:
    def __init__(self, labels: Path, names: Sequence[str]) -> None:
        document = read_json(labels)
        locator = Locator.beside(labels)
        try:
            find = picture_finder(document, locator)
            places = [(find(one["file_name"]), one["id"]) for one in document["images"]]
            self.categories = {
                name: _category(document, name, len(names) == 1, labels) for name in names
            }
        except (AttributeError, KeyError, TypeError):
            raise Error(
                f"{labels}: not COCO labels, whose images have an id and a file_name "
                "and whose categories have an id and a name"
            ) from None
        strays = locator.strays()
        self._labels = labels
        self._images = {
            path.resolve(): one
            for path, one in places
            if isinstance(path, Path) and path not in strays
        }

    def image(self, path: Path) -> Any:
        if (real := path.resolve()) not in self._images:
            raise Error(f"{path}: not among the images of {self._labels}")
        return self._images[real]
