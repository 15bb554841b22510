"""What a detector finds."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hogscan._core import Error

if TYPE_CHECKING:
    import pandas
    import supervision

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
    `labels` their names. `angles` are degrees anticlockwise from the labelled pose. `confident`
    says which reach their model's own threshold. `ids` come from a `Tracker`.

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
    confident: NDArray[np.bool_] | None = field(default=None, repr=False)
    ids: NDArray[np.int64] | None = None

    @property
    def xywh(self) -> NDArray[np.float32]:
        """Left, top, width and height, as OpenCV and COCO have them."""
        return np.hstack([self.boxes[:, :2], self.boxes[:, 2:] - self.boxes[:, :2]])

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each: x0, y0, x1, y1, score, and those of the other columns that are known."""
        import pandas

        columns: dict[str, Any] = dict(zip(("x0", "y0", "x1", "y1"), self.boxes.T, strict=True))
        columns |= {"score": self.scores, "probability": self.probabilities, "label": self.labels}
        columns |= {"angle": self.angles, "id": self.ids}
        return pandas.DataFrame({name: own for name, own in columns.items() if own is not None})

    def to_supervision(self) -> "supervision.Detections":
        """Its confidence is the probability or, without one, the score brought into 0..1."""
        import supervision

        return supervision.Detections(
            self.boxes.copy(),
            confidence=confidences_of(self).copy(),
            class_id=np.zeros(len(self), int) if self.classes is None else self.classes.astype(int),
            tracker_id=None if self.ids is None else self.ids.copy(),
            data={} if self.labels is None else {"class_name": self.labels.astype(str)},
        )

    def __getitem__(self, chosen: ArrayLike | slice) -> "Detections":
        rows = np.arange(len(self))[chosen].reshape(-1)  # type: ignore[index]
        parts = (
            None if part is None else np.asarray(part).take(rows, 0) for part in vars(self).values()
        )
        return Detections(*parts)  # type: ignore[arg-type]

    def __len__(self) -> int:
        return len(self.scores)

    def __iter__(self) -> Iterator[tuple[NDArray[np.float32], float]]:
        return zip(self.boxes, self.scores.tolist(), strict=True)


def checked(found: object) -> Detections:
    if not isinstance(found, Detections):
        raise Error(
            "found must be what detect returns, or hogscan.Detections(boxes, scores); "
            f"got {type(found).__name__}"
        )
    return found


def confidences_of(found: Detections) -> NDArray[np.float32]:
    """For tools that take no score outside 0..1."""
    if found.probabilities is not None:
        return found.probabilities
    return np.asarray(0.5 + 0.5 * np.tanh(found.scores / 2), np.float32)
