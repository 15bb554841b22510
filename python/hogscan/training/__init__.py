"""Training a detector."""

import os
from collections.abc import Iterable
from concurrent.futures import Executor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hogscan._core import Error, default_threads
from hogscan.checks import whole_number
from hogscan.detector import Detector
from hogscan.io.files import PathLike
from hogscan.io.images import ImageLike, pictures_in
from hogscan.labels import LabelSet, Scene, read_labels, scenes_from
from hogscan.parallel import thread_pool
from hogscan.training.crops import train_from_crops
from hogscan.training.options import TrainingOptions
from hogscan.training.scenes import train_from_scenes
from hogscan.training.verifying.pipeline import train_verified
from hogscan.training.workers import Workers

Labelled = PathLike | LabelSet | Iterable[Scene] | Iterable[ImageLike]


def _pictures(name: str, source: PathLike | Iterable[ImageLike]) -> list[ImageLike]:
    pictures = list(pictures_in(source))
    if not pictures:
        where = f" in {os.fspath(source)}" if isinstance(source, str | os.PathLike) else ""
        raise Error(f"{name}: there are no pictures{where}")
    return pictures


def _labelled(
    labels: Labelled, boxes: Iterable[ArrayLike] | None, label: str | None
) -> tuple[list[Scene], str]:
    if isinstance(labels, str | os.PathLike) and boxes is None:
        labels = read_labels(labels, label, "train")
        label = labels.label
    if isinstance(labels, LabelSet) and boxes is None:
        return list(labels.scenes), label or labels.label
    items: list[Any] = list(labels) if isinstance(labels, Iterable) else []
    if boxes is None and all(isinstance(item, Scene) for item in items):
        return items, label or "object"
    if isinstance(labels, str) or boxes is None:
        raise Error("give a label file, a list of Scene, or a list of pictures with their boxes")
    return scenes_from(items, boxes), label or "object"


def train(
    labels: Labelled | None = None,
    boxes: Iterable[ArrayLike] | None = None,
    *,
    crops: PathLike | Iterable[ImageLike] | None = None,
    negatives: PathLike | Iterable[ImageLike] | None = None,
    label: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Detector:
    """Trains a detector from labelled pictures, or from cut-out examples.

    Whatever is left unset is chosen from the data, and `Detector.report` says how.

    Args:
        labels: a label file or folder, what `read_labels` returns or its `scenes`, or a list of
            pictures whose `boxes` are given.
        boxes: for each picture, its objects as rows of x0, y0, x1, y1.
        crops: in place of labels, a folder or list of cut-out examples.
        negatives: a folder or list of pictures without the object. Crops need them.
        label: the class to learn, or the name of what the crops or boxes show.
        descriptor, cell: the features. By default `Felzenszwalb(cell)`.
        window: the template's width and height. With crops, their central part.
        object_box: where the object lies in each crop.
        margin: template pixels of context around a labelled box.
        mirror: also learn mirror images. Turn it off for text or arrows.
        rotations: add a template turned anticlockwise by each of these degrees.
        sizes: templates of this many sizes share each pyramid level, so that fewer levels do.
        align: first move each object a little, to where a quick model sees it.
        c: the SVM's cost of errors.
        rounds: passes of hard-negative mining.
        min_size, scale_step, stride, padding, overlap, threshold: the defaults for `detect`.
        border_prior: what the model's settings add for an object that passes the border.
        verifier: also train small networks that judge the best windows and correct their boxes.
        steps, width: how long the larger network learns, and how wide its layers are.
        proposals: the boxes of background that a verifier is given in a 640x480 picture.
        drawings: the verifier also learns the objects as line drawings.
        memory: megabytes of decoded pictures that a verifier's training may keep.
        checkpoint: a file for the verifier's progress, from which the same call goes on.
        seed: the same seed gives the same model on the same machine.
        threads: how many pictures are worked on at once.
        executor: work on the pictures there instead, such as on a Dask cluster.
        progress: show bars. By default, on a terminal only.
    """
    chosen = TrainingOptions(**options)
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise Error(f"seed must be a whole number from 0 up, not {seed}")
    if threads is not None and whole_number("threads", threads) < 1:
        raise Error(f"threads must be 1 or more, not {threads}")
    threads = threads or default_threads()
    random = np.random.default_rng(seed)
    backgrounds = [] if negatives is None else _pictures("negatives", negatives)
    with thread_pool(threads) as own:
        workers = Workers(own, threads, executor, progress)
        if crops is not None and (labels is not None or boxes is not None):
            raise Error("give labels and boxes or crops, not both")
        if labels is not None:
            scenes, name = _labelled(labels, boxes, label)
            scenes += map(Scene, backgrounds)
            if chosen.verifier:
                return train_verified(scenes, name, chosen, workers, seed)
            return train_from_scenes(scenes, name, chosen, workers, random)
        if crops is None or not backgrounds:
            raise Error(
                "training needs labels, or crops and negatives (pictures without the object)"
            )
        if chosen.verifier:
            raise Error("a verifier learns from whole pictures with labels, not from crops")
        examples = _pictures("crops", crops)
        return train_from_crops(examples, backgrounds, label or "object", chosen, workers, random)
