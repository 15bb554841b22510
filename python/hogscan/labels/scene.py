"""A picture with its labels, whichever format they came from."""

import os
from dataclasses import dataclass, field

import numpy as np

from hogscan.boxes import Floats
from hogscan.io.images import ImageLike


def no_boxes() -> Floats:
    return np.empty((0, 4))


@dataclass(frozen=True, eq=False)
class Scene:
    """`boxes` are objects, and `ignored` are regions where a detection counts neither way.

    Both are (N, 4) zero-based pixel edges in the upright picture.
    """

    image: ImageLike
    boxes: Floats = field(default_factory=no_boxes)
    ignored: Floats = field(default_factory=no_boxes)

    def name(self, index: int) -> str:
        """For messages: its path, or else its place in the list."""
        is_file = isinstance(self.image, str | os.PathLike)
        return str(self.image) if is_file else f"images[{index}]"
