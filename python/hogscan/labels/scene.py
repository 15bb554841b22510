"""A picture with its labels, whichever format they came from."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from hogscan._core import Error
from hogscan.boxes import Floats
from hogscan.io.images import ImageLike


def no_boxes() -> Floats:
    return np.empty((0, 4))


@dataclass(frozen=True, eq=False)
class Scene:
    """`boxes` are objects, and `ignored` are regions where a detection counts neither way.

    Both are (N, 4) zero-based pixel edges in the upright picture. `classes` has a name for each
    box, or is empty if all are of one class. `ignored_classes` likewise, with "" for any class.
    """

    image: ImageLike
    boxes: Floats = field(default_factory=no_boxes)
    ignored: Floats = field(default_factory=no_boxes)
    classes: Sequence[str] = ()
    ignored_classes: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in ("boxes", "ignored"):
            if not isinstance(rows := getattr(self, name), np.ndarray):
                object.__setattr__(self, name, np.reshape(np.array(rows, float), (-1, 4)))
        for name, boxes in (("classes", self.boxes), ("ignored_classes", self.ignored)):
            own = getattr(self, name)
            if isinstance(own, str) or len(own) not in (0, len(boxes)):
                raise Error(f"{name} needs a name for each of the {len(boxes)} boxes, not {own!r}")
            object.__setattr__(self, name, tuple(map(str, own)))

    def of_classes(self, wanted: Collection[str]) -> "Scene":
        """The other classes become background."""

        def part(boxes: Floats, classes: Sequence[str]) -> tuple[Floats, list[str]]:
            kept = [i for i, name in enumerate(classes) if not name or name in wanted]
            return (boxes[kept] if classes else boxes), [classes[i] for i in kept]

        boxes, classes = part(self.boxes, self.classes)
        ignored, ignored_classes = part(self.ignored, self.ignored_classes)
        return Scene(self.image, boxes, ignored, classes, ignored_classes)

    def ignoring(self, chosen: NDArray[np.bool_]) -> "Scene":
        """The chosen boxes count neither way, for any class."""
        own = list(self.ignored_classes)
        return replace(
            self,
            boxes=self.boxes[~chosen],
            ignored=np.concatenate([self.ignored, self.boxes[chosen]]),
            classes=list(compress(self.classes, ~chosen)),
            ignored_classes=own and own + [""] * int(chosen.sum()),
        )

    def name(self, index: int) -> str:
        """For messages: its path, or else its place in the list."""
        is_file = isinstance(self.image, str | os.PathLike)
        return str(self.image) if is_file else f"images[{index}]"


def classes_of(scenes: Sequence[Scene]) -> list[str]:
    """Sorted; empty if no box has a name."""
    names = sorted({name for scene in scenes for name in scene.classes})
    for index, scene in enumerate(scenes):
        if "" in scene.classes or (len(names) > 1 and len(scene.boxes) and not scene.classes):
            raise Error(f"{scene.name(index)}: some boxes have no class, while others do")
    return names
