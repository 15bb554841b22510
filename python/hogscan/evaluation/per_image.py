"""Evaluation on whole labelled pictures."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from hogscan._core import Error
from hogscan.detections import Detections
from hogscan.detector import Detector
from hogscan.evaluation.results import Evaluation, Matched, passes, summarise
from hogscan.io.files import PathLike
from hogscan.io.images import ImageLike, as_pixels
from hogscan.labels import LabelSet, Scene, read_labels, scenes_from
from hogscan.verifier import LOWEST_ODDS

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
    detector: Detector,
    scenes: Sequence[Scene],
    threshold: float,
    progress: bool | None,
    **options: Any,
) -> Iterator[tuple[Detections, Detections]]:
    """Down to the lowest score, and at the threshold.

    Without a verifier the second is not the top of the first: weaker windows also move boxes.
    """
    is_linear = detector.verifier is None
    lowest = LOWEST_THRESHOLD if is_linear else LOWEST_ODDS
    hidden = None if progress is None else not progress
    with tqdm(scenes, "Evaluating", unit="image", disable=hidden, leave=False) as bar:
        for index, scene in enumerate(bar):
            try:
                is_array = isinstance(scene.image, np.ndarray)
                own: dict[str, Any] = options | {"bgr": is_array and options.get("bgr", False)}
                scan = partial(detector.detect, as_pixels(scene.image), **own)
                everything = scan(threshold=min(threshold, lowest))
                needs_scan = is_linear and threshold > lowest
                yield (
                    everything,
                    scan(threshold=threshold) if needs_scan else _reaching(everything, threshold),
                )
            except Error as error:
                name = scene.name(index)
                raise Error(f"{name}: {str(error).removeprefix(f'{name}: ')}") from None


def _reaching(found: Detections, threshold: float | None) -> Detections:
    kept = passes(found.scores, threshold)
    return Detections(found.boxes[kept], found.scores[kept])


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
            The curves come from a second scan, down to -1, or -4 with a verifier.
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
    pairs: Iterable[tuple[Detections, Detections]]
    if isinstance(detector, Detector):
        threshold = detector.settings.threshold if threshold is None else threshold
        pairs = _scanned(detector, scenes, threshold, progress, **scan_options)
    elif scan_options:
        raise Error(f"{', '.join(scan_options)} cannot apply to detections that are already made")
    else:
        pairs = [(found, _reaching(found, threshold)) for found in _checked(detector, len(scenes))]
    matched, reported = [], []
    for scene, (found, at_threshold) in zip(scenes, pairs, strict=True):
        matched.append(Matched.of(found, scene, iou, aspect))
        reported.append(Matched.of(at_threshold, scene, iou, aspect))
    return summarise(matched, reported, None if threshold is None else float(threshold))
