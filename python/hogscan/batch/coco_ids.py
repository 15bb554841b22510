"""The ids that a COCO label file gives to pictures and to the model's class."""

from pathlib import Path
from typing import Any

from hogscan._core import Error
from hogscan.labels.documents import read_json
from hogscan.labels.locating import Locator


class CocoIds:
    def __init__(self, labels: Path, label: str) -> None:
        document = read_json(labels)
        locator = Locator.beside(labels)
        try:
            classes = {one["name"]: one["id"] for one in document.get("categories") or []}
            places = [(locator.find(one["file_name"]), one["id"]) for one in document["images"]]
        except (AttributeError, KeyError, TypeError):
            raise Error(
                f"{labels}: not COCO labels, whose images have an id and a file_name "
                "and whose categories have an id and a name"
            ) from None
        if len(classes) > 1 and label not in classes:
            raise Error(f"{labels}: no category is called {label!r}, as the model's class is")
        self._labels = labels
        self._images = {path.resolve(): one for path, one in places if isinstance(path, Path)}
        self.category: Any = classes.get(label, next(iter(classes.values()), 1))

    def image(self, path: Path) -> Any:
        if (real := path.resolve()) not in self._images:
            raise Error(f"{path}: not among the images of {self._labels}")
        return self._images[real]
