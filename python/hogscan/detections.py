"""What a detector finds."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

_FOUR_FLOATS = np.dtype((np.float32, 4))


def boxes_of(records: NDArray[np.void]) -> NDArray[np.float32]:
    """An (N, 4) view of the core's boxes, or of those in its detections."""
    boxes = records["box"] if "box" in (records.dtype.names or ()) else records
    return cast(NDArray[np.float32], boxes.view(_FOUR_FLOATS))


@dataclass(frozen=True, eq=False)
class Detections:
    """`boxes` are (N, 4) pixel edges x0, y0, x1, y1, and `scores` (N,) fall.

    `templates` says which template found each. `features` has a row for each if they were asked
    for, filled up with zeros where templates differ in size. `probabilities` say how likely each is
    to be right, if the model is calibrated. `classes` are indices into the detector's `labels`, and
    `labels` their names. `angles` are degrees anticlockwise from the labelled pose.

    Iterating gives (box, score). Indexing by a slice, a mask or indices gives those detections.
    """

    boxes: NDArray[np.float32]
    scores: NDArray[np.float32]
    templates: NDArray[np.int32] | None = field(default=None, repr=False)
    features: NDArray[np.float32] | None = field(default=None, repr=False)
    probabilities: NDArray[np.float32] | None = field(default=None, repr=False)
    classes: NDArray[np.int32] | None = field(default=None, repr=False)
    labels: NDArray[np.object_] | None = None
    angles: NDArray[np.float32] | None = field(default=None, repr=False)

    def __getitem__(self, chosen: ArrayLike | slice) -> "Detections":
        rows = np.arange(len(self))[chosen].reshape(-1)  # type: ignore[index]
        parts = (None if part is None else np.asarray(part)[rows] for part in vars(self).values())
        return Detections(*parts)  # type: ignore[arg-type]

    def __len__(self) -> int:
        return len(self.scores)

    def __iter__(self) -> Iterator[tuple[NDArray[np.float32], float]]:
        return zip(self.boxes, self.scores.tolist(), strict=True)
