"""Training from cut-out examples and pictures without the object."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image

from hogscan import _core
from hogscan._core import Error
from hogscan.boxes import Box, Floats, Size, centres, sides
from hogscan.checks import pair
from hogscan.descriptors import Descriptor, Felzenszwalb
from hogscan.detector import Detector
from hogscan.io.images import ImageLike, as_pixels
from hogscan.labels.scene import Scene
from hogscan.training.aligning import aligned
from hogscan.training.backdrops import cut_backdrops, versions_of
from hogscan.training.folds import folds_of, originals_of
from hogscan.training.held_out import (
    ENOUGH_BACKGROUNDS,
    ENOUGH_HELD_OUT,
    LOWEST_THRESHOLD,
    MOST_TESTED,
    HeldOut,
)
from hogscan.training.layout import Pose, poses_of
from hogscan.training.options import TrainingOptions
from hogscan.training.positives import Example, Placement, copies_for, cut_examples, variations
from hogscan.training.report import finish
from hogscan.training.survey import Survey, survey, usual_size
from hogscan.training.trainer import Trainer
from hogscan.training.workers import Workers

_CELLS = 110
_LARGEST_WINDOW_AREA = 96 * 160
_SCENE_AREA = 640 * 480
# In areas of a crop.
_LEAST_BACKGROUND = 60


def _descriptor_for(window: Size, options: TrainingOptions) -> Descriptor:
    """The cell that gives about `_CELLS` cells, by preference one that divides the window."""
    if options.descriptor is not None:
        return options.descriptor

    def cost(cell: int) -> float:
        cells = window[0] * window[1] / cell**2
        return abs(math.log(cells / _CELLS)) + 0.5 * any(side % cell for side in window)

    return Felzenszwalb(min(range(4, 9), key=cost) if options.cell is None else options.cell)


def _geometry(crop: Size, options: TrainingOptions) -> tuple[Descriptor, Size, Size, Box]:
    """The descriptor, the size that crops are brought to, the window, and the object in it."""
    given = None if options.window is None else pair("window", options.window)
    if given is None:
        shrink = max(math.sqrt(crop[0] * crop[1] / _LARGEST_WINDOW_AREA), 1)
        width, height = (round(side / shrink) for side in crop)
        descriptor = _descriptor_for((width, height), options)
        step_x, step_y = descriptor.step
        size = window = (
            max(round(width / step_x), 2) * step_x,
            max(round(height / step_y), 2) * step_y,
        )
    elif given[0] > crop[0] or given[1] > crop[1]:
        raise Error("the window ({}x{}) is larger than the crops ({}x{})".format(*given, *crop))
    else:
        descriptor, size, window = _descriptor_for(given, options), crop, given
    if options.object_box is None:
        return descriptor, size, window, (0, 0, *window)
    box = options.box_in(crop)
    corner = np.subtract(size, window) // 2
    x0, y0, x1, y1 = (box * np.tile(np.divide(size, crop), 2) - np.tile(corner, 2)).tolist()
    return descriptor, size, window, (x0, y0, x1, y1)


@dataclass(frozen=True)
class _Cutter:
    """Makes a crop's examples, in a worker."""

    #: Has no padding, since the SVM would learn an invented border, and a level at scale 1.
    blank: Detector
    poses: list[Pose]
    #: What crops are brought to, and where the object then lies.
    size: Size
    box: Floats
    backdrops: list[Image.Image]
    mirror: bool
    copies: int
    aligner: Detector | None

    def __call__(self, job: tuple[ImageLike, int]) -> list[Example]:
        crop, seed = job
        random, cell = np.random.default_rng(seed), self.blank.descriptor.step[0]
        versions = versions_of(crop, self.size, self.backdrops, 2 * self.copies, random)
        box = self.box if self.aligner is None else aligned(self.aligner, versions[0], self.box)
        wanted = []
        for pose in self.poses:
            middle = Placement(centres(box), np.full(2, sides(box)[1] / pose.upright[1]))
            wanted.append(list(variations(middle, self.copies, self.mirror, cell, random)))
        examples = []
        for share, pixels in enumerate(versions):
            own = enumerate(placements[share :: len(versions)] for placements in wanted)
            # A turned window reaches far past the crop, and would learn the streaks of its edge.
            examples += cut_examples(self.blank, self.poses, pixels, own, random, "symmetric")
        return examples


def _false_scores(detector: Detector, scene: Scene) -> list[float]:
    options = _core.Options(threshold=LOWEST_THRESHOLD, threads=1, strongest=MOST_TESTED)
    return list(detector.core.detect(as_pixels(scene.image), options)["score"].tolist())


def _held_out(trainer: Trainer, crop_folds: list[int], negative_area: float) -> HeldOut:
    """Crops and negative pictures are weighed as if each 640x480 scene held one object."""
    results = HeldOut()
    folds = min(len(set(trainer.folds)), len(set(crop_folds)))
    for fold in range(folds if folds > 1 else 0):
        detector = trainer.without_fold(fold)
        scores = trainer.caches[0].positive_scores(detector.templates[0], fold)
        scenes = [s for s, own in zip(trainer.scenes, trainer.folds, strict=True) if own == fold]
        results.true_scores += scores.tolist()
        for false in trainer.workers.map("Testing", partial(_false_scores, detector), scenes):
            results.false_scores += false
        results.objects += len(scores)
        results.images += len(scenes)
        results.false_weight = (
            results.objects / results.images * max(_SCENE_AREA / negative_area, 1)
        )
        if min(results.objects, results.images) >= ENOUGH_HELD_OUT:
            break
    return results


def _has_background(distinct: list[Survey], size: Size) -> bool:
    areas = [math.prod(picture.size) for picture in distinct if not picture.is_blank]
    return len(areas) >= ENOUGH_BACKGROUNDS and sum(areas) >= _LEAST_BACKGROUND * math.prod(size)


def _min_size(pictures: list[Survey], size: Size, own_size: float) -> float:
    """The object's height in the template, or in the smaller crops if that is less."""
    heights = [picture.size[1] for picture in pictures]
    return own_size * min(1, float(np.quantile(heights, 0.05)) / size[1])


def train_from_crops(
    crops: Sequence[ImageLike],
    negatives: Sequence[ImageLike],
    label: str,
    options: TrainingOptions,
    workers: Workers,
    random: np.random.Generator,
) -> Detector:
    if options.margin is not None:
        raise Error("margin is for labelled scenes; with crops, give window and object_box")
    aligner = None
    if options.align:
        aligner = train_from_crops(
            crops, negatives, label, options.for_alignment(), workers, random
        )
    surveyed = survey([*crops, *negatives], workers)
    pictures, backgrounds = surveyed[: len(crops)], surveyed[len(crops) :]
    descriptor, size, window, box = _geometry(usual_size(pictures), options)
    poses = poses_of(descriptor, window, box, options)
    cell = descriptor.step[0]
    settings = options.settings(
        min_size=_min_size(pictures, size, poses[0].template.size),
        padding=round(max(box[0], box[1], max(window) / 10) / cell) * cell,
        overlap=0.5,
        grey=all(picture.grey for picture in pictures),
    )
    blank = Detector(descriptor, [pose.template for pose in poses], settings, label)
    scenes = [Scene(image) for image in negatives]
    originals = originals_of(backgrounds)
    trainer = Trainer(blank, scenes, folds_of(originals), workers)

    mirror = options.mirror is not False
    room = trainer.capacity // 2 // (1 + mirror)
    used = np.sort(random.permutation(len(crops))[:room])
    copies = copies_for(len(used), mirror, room)
    is_transparent = any(picture.is_transparent for picture in pictures)
    backdrops = cut_backdrops(negatives, size, random) if is_transparent else []
    own_levels = blank.replace(
        padding=0, min_size=poses[0].template.size, scale_step=options.size_step
    )
    in_crop = np.add(box, np.tile(np.subtract(size, window) // 2, 2))
    cut = _Cutter(own_levels, poses, size, in_crop, backdrops, mirror, copies, aligner)
    jobs = [(crops[index], int(random.integers(2**63))) for index in used]
    folds = folds_of(originals_of([pictures[index] for index in used]))
    for fold, examples in zip(folds, workers.map("Reading crops", cut, jobs), strict=True):
        trainer.add_positives(examples, fold)
    trainer.fit(options.c, options.mining_rounds, random)
    negative_area = float(np.mean([math.prod(picture.size) for picture in backgrounds]))
    held_out = _held_out(trainer, folds, negative_area)
    held_out.has_background = _has_background([backgrounds[i] for i in set(originals)], size)
    return finish(
        trainer.detector,
        held_out,
        options.threshold,
        objects=len(jobs),
        images=len(scenes),
        **trainer.facts,
    )
