"""Evaluation on whole labelled pictures."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from hogscan._core import Error
from hogscan.detector import Detections, Detector
from hogscan.evaluation.matching import assign
from hogscan.evaluation.results import Evaluation, Matched, summarise
from hogscan.io.files import PathLike
from hogscan.io.images import ImageLike
from hogscan.labels import LabelSet, Scene, read_labels, scenes_from

Labels = PathLike | LabelSet | Sequence[Scene] | tuple[Iterable[ImageLike], Iterable[ArrayLike]]

LOWEST_THRESHOLD = -1.0


def _scenes(labels: Any, label: str | None) -> Sequence[Scene]:
    if isinstance(labels, str | os.PathLike):
        return read_labels(labels, label, split="val").scenes
    if isinstance(labels, LabelSet):
        return labels.scenes
    if isinstance(labels, Sequence) and all(isinstance(item, Scene) for item in labels):
        return labels
    if isinstance(labels, Sequence) and len(labels) == 2:
        return scenes_from(*labels)
    raise Error("labels must be a path, a list of Scene, or a pair of lists: images and boxes")


def _scanned(
    detector: Detector, scenes: Sequence[Scene], progress: bool | None, **options: Any
) -> Iterator[Detections]:
    hidden = None if progress is None else not progress
    with tqdm(scenes, "Evaluating", unit="image", disable=hidden, leave=False) as bar:
        for index, scene in enumerate(bar):
            try:
                yield detector.detect(scene.image, **options)
            except Error as error:
                name = scene.name(index)
                raise Error(f"{name}: {str(error).removeprefix(f'{name}: ')}") from None


def _checked(detections: Any, count: int) -> list[Detections]:
    given = list(detections) if isinstance(detections, Iterable) else [detections]
    if isinstance(detections, Detections) or not all(isinstance(x, Detections) for x in given):
        raise Error("evaluate takes a Detector, or a list with one Detections for each picture")
    if len(given) != count:
        raise Error(f"there are detections for {len(given)} pictures, but labels for {count}")
    checked = []
    for index, found in enumerate(given):
        boxes, scores = np.asarray(found.boxes), np.asarray(found.scores)
        fits = scores.ndim == 1 and (
            boxes.shape == (len(scores), 4) or boxes.size + scores.size == 0
        )
        if not (fits and np.isfinite(boxes).all() and np.isfinite(scores).all()):
            raise Error(f"detections[{index}] must have finite (N, 4) boxes and (N,) scores")
        checked.append(Detections(boxes.reshape(-1, 4), scores))
    return checked


def evaluate(
    detector: Detector | Iterable[Detections],
    labels: Labels,
    *,
    iou: float = 0.5,
    aspect: float | None = None,
    label: str | None = None,
    threshold: float | None = None,
    progress: bool | None = None,
    **scan_options: Any,
) -> Evaluation:
    """Scores a detector, or detections made earlier, against labels.

    Args:
        detector: a detector, or one `Detections` for each picture in the order of the labels.
        labels: a label file or folder, a list of `Scene`, or the pair (images, boxes).
        iou: the intersection over union from which a detection is right.
        aspect: give every box this ratio of width to height first; 0.41 for pedestrians.
        label: the class to score, if the label file has several.
        threshold: where precision and recall are taken; by default the model's threshold.
            The scan goes down to -1, or to this if it is lower.
        progress: show a bar; by default on a terminal only.
        scan_options: any other options of `Detector.detect`.
    """
    if not 0 < iou <= 1:
        raise Error(f"iou must be above 0 and at most 1, not {iou}")
    if aspect is not None and not 0 < aspect < math.inf:
        raise Error(f"aspect must be above 0, not {aspect}")
    if threshold is not None and not abs(threshold) <= 1e30:
        raise Error(f"threshold must be a finite score, not {threshold}")
    scenes = _scenes(labels, label)
    if not any(len(scene.boxes) for scene in scenes):
        source = f"{os.fspath(labels)}: " if isinstance(labels, str | os.PathLike) else ""
        raise Error(f"{source}the labels hold no usable object to find")
    detections: Iterable[Detections]
    if isinstance(detector, Detector):
        threshold = detector.settings.threshold if threshold is None else threshold
        lowest = min(threshold, LOWEST_THRESHOLD)
        detections = _scanned(detector, scenes, progress, threshold=lowest, **scan_options)
    elif scan_options:
        raise Error(f"{', '.join(scan_options)} cannot apply to detections that are already made")
    else:
        detections = _checked(detector, len(scenes))
    matched = [
        Matched(scene, found, *assign(found, scene, iou, aspect))
        for scene, found in zip(scenes, detections, strict=True)
    ]
    return summarise(matched, None if threshold is None else float(threshold))
