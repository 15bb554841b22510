"""Training a detector."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

import numpy as np

from hogscan._core import Error, default_threads
from hogscan.boxes import Box, Size
from hogscan.descriptors import Descriptor
from hogscan.detector import Detector
from hogscan.files import PathLike
from hogscan.images import ImageLike, files_under
from hogscan.training.crops import train_from_crops
from hogscan.training.options import TrainingOptions
from hogscan.training.workers import Workers

# Enough to keep a cluster busy, and little enough to hold in memory.
_AHEAD_ON_EXECUTOR = 128


def _pictures(name: str, source: PathLike | Iterable[ImageLike]) -> list[ImageLike]:
    if not isinstance(source, str | os.PathLike):
        pictures = list(source)
    else:
        pictures = [source] if Path(source).is_file() else list(files_under(source))
    if not pictures:
        where = f" in {os.fspath(source)}" if isinstance(source, str | os.PathLike) else ""
        raise Error(f"{name}: there are no pictures{where}")
    return pictures


def train(
    *,
    crops: PathLike | Iterable[ImageLike] | None = None,
    negatives: PathLike | Iterable[ImageLike] | None = None,
    label: str | None = None,
    descriptor: Descriptor | None = None,
    cell: int | None = None,
    window: Size | None = None,
    object_box: Box | None = None,
    margin: int | None = None,
    mirror: bool = True,
    rotations: Sequence[float] = (),
    c: float | None = None,
    rounds: int = 2,
    min_size: float | None = None,
    scale_step: float | None = None,
    padding: int | None = None,
    overlap: float | None = None,
    threshold: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
) -> Detector:
    """Trains a detector from cut-out examples."""
    options = TrainingOptions(
        descriptor, cell, window, object_box, margin, mirror, tuple(rotations), c, rounds,
        min_size, scale_step, padding, overlap, threshold,
    )  # fmt: skip
    if seed < 0 or (threads is not None and threads < 1):
        raise Error(f"seed must be 0 or more and threads 1 or more, not {seed} and {threads}")
    threads = threads or default_threads()
    random = np.random.default_rng(seed)
    backgrounds = [] if negatives is None else _pictures("negatives", negatives)
    with ThreadPoolExecutor(threads) as own:
        ahead = 4 * threads if executor is None else _AHEAD_ON_EXECUTOR
        workers = Workers(executor or own, ahead, progress)
        if crops is None or not backgrounds:
            raise Error("training needs crops and negatives: pictures without the object")
        examples = _pictures("crops", crops)
        return train_from_crops(examples, backgrounds, label or "object", options, workers, random)
