"""Training from whole pictures with labelled boxes."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hogscan import _core
from hogscan._core import Error
from hogscan.boxes import Floats, areas, centres, sides
from hogscan.checks import number
from hogscan.detections import Detections, boxes_of
from hogscan.detector import Detector
from hogscan.evaluation.matching import FALSE, TRUE, match
from hogscan.io.images import as_bytes, as_pixels
from hogscan.labels.scene import Scene
from hogscan.training.aligning import aligned
from hogscan.training.balance import balancing_weights
from hogscan.training.choices import ASPECT_TOLERANCE, choose_layout, choose_settings
from hogscan.training.folds import folds_of, originals_of
from hogscan.training.held_out import (
    ENOUGH_BACKGROUNDS,
    ENOUGH_HELD_OUT,
    LOWEST_THRESHOLD,
    MOST_TESTED,
    HeldOut,
)
from hogscan.training.layout import Pose, mismatch
from hogscan.training.options import TrainingOptions
from hogscan.training.positives import Example, Placement, copies_for, cut_examples, variations
from hogscan.training.report import finish
from hogscan.training.survey import Survey, survey
from hogscan.training.trainer import Trainer
from hogscan.training.workers import Workers

# A template with fewer objects of its own shape also learns from the others, stretched.
_ENOUGH_OF_ONE_SHAPE = 60
_MOST_STRETCH = 2.2
# Of min_size. The first level still finds objects this much smaller.
_SMALLEST_FOUND = 0.85
_STRONGER_PRIORS = (0.2, 0.3)
# A picture with less than this many times its object's area has no place for a false box.
_LEAST_ROOM = 2.5


def _placement(box: Floats, pose: Pose) -> Placement:
    scales = sides(box) / pose.upright
    if mismatch(sides(box), pose) <= ASPECT_TOLERANCE:
        # The longer side says more about the size: the width of a person varies with the pose.
        scales = np.full(2, np.exp(np.average(np.log(scales), weights=np.square(pose.upright))))
    return Placement(centres(box), scales)


def _examples(
    blank: Detector,
    poses: list[Pose],
    mirror: bool,
    copies: list[int],
    job: tuple[Scene, Floats, int],
) -> list[Example]:
    """A job says which templates take each box."""
    scene, takers, seed = job
    if not takers.any():
        return []
    random, cell = np.random.default_rng(seed), blank.descriptor.step[0]
    wanted = []
    for box, index in np.argwhere(takers).tolist():
        placement = _placement(scene.boxes[box], poses[index])
        wanted.append((index, variations(placement, copies[index], mirror, cell, random)))
    return cut_examples(blank, poses, as_bytes(scene.image), wanted, random)


def _with_aligned_boxes(detector: Detector, scene: Scene) -> Scene:
    if not len(scene.boxes):
        return scene
    pixels = as_bytes(scene.image)
    return replace(scene, boxes=np.array([aligned(detector, pixels, box) for box in scene.boxes]))


def from_size(least: float, scene: Scene) -> Scene:
    """Objects that the model is not to find count neither way."""
    return scene.ignoring(sides(scene.boxes)[:, 1] < least)


def _takers(sizes: Floats, poses: list[Pose], room: int, order: NDArray[np.intp]) -> Floats:
    """Boxes x templates: which template learns from which box. The first in `order` get room."""
    stretches = np.column_stack([mismatch(sizes, pose) for pose in poses])
    takers = stretches <= np.maximum(stretches.min(axis=1, keepdims=True), ASPECT_TOLERANCE)
    takers |= (takers.sum(axis=0) < _ENOUGH_OF_ONE_SHAPE) & (stretches <= _MOST_STRETCH)
    for column in takers.T:
        column[order[column[order]][room:]] = False
    return np.asarray(takers)


def _outcomes(detector: Detector, scene: Scene) -> Floats:
    """For each detection: its outcome, its score, and how many times the size prior is in that."""
    options = _core.Options(threshold=LOWEST_THRESHOLD, threads=1, strongest=MOST_TESTED)
    found = detector.core.detect(as_pixels(scene.image), options)
    outcomes = match(Detections(boxes_of(found), found["score"]), scene)
    doublings = detector.core.priors_of(found["window"].copy()) / detector.settings.size_prior
    return np.column_stack([outcomes, found["score"], doublings])


def _held_out(trainer: Trainer) -> tuple[HeldOut, float]:
    """Cross-validation over pictures, until enough objects have been tested; the best prior."""
    pairs = list(zip(trainer.scenes, trainer.folds, strict=True))
    folds = {fold for scene, fold in pairs if len(scene.boxes)}
    rows: list[Floats] = [np.empty((0, 3))]
    objects = images = 0
    for fold in sorted(folds) if len(folds) > 1 else []:
        scenes = [scene for scene, own in pairs if own == fold]
        scenes = scenes[:: max(len(scenes) // (2 * ENOUGH_HELD_OUT), 1)]
        test = partial(_outcomes, trainer.without_fold(fold))
        rows += trainer.workers.map(f"Testing part {fold + 1}", test, scenes)
        objects += sum(len(scene.boxes) for scene in scenes)
        images += len(scenes)
        if min(objects, images) >= ENOUGH_HELD_OUT:
            break
    outcomes, scores, doublings = np.concatenate(rows).T
    settings = trainer.blank.settings

    def with_prior(prior: float) -> tuple[HeldOut, float]:
        shifted = scores + (prior - settings.size_prior) * doublings
        true, false = shifted[outcomes == TRUE].tolist(), shifted[outcomes == FALSE].tolist()
        return HeldOut(true, false, objects, images), prior

    # Only labels that go down to the template's size show how small objects fare.
    knows_small = (doublings[outcomes == TRUE] < 0).any()
    priors = [settings.size_prior, *(_STRONGER_PRIORS if knows_small else ())]
    return max(map(with_prior, priors), key=lambda trial: round(trial[0].average_precision(), 3))


def _has_background(scenes: Sequence[Scene], pictures: Sequence[Survey]) -> bool:
    """Not so for cut-outs that are labelled as scenes, where any large box is right."""
    whole = np.array([math.prod(picture.size) for picture in pictures])
    largest = np.array([areas(scene.boxes).max(initial=0) for scene in scenes])
    has_room = whole > _LEAST_ROOM * largest
    return bool(has_room.sum() >= min(ENOUGH_BACKGROUNDS, len(scenes) / 2))


def fit_to_scenes(
    scenes: Sequence[Scene],
    label: str,
    options: TrainingOptions,
    workers: Workers,
    random: np.random.Generator,
    most_positives: int = sys.maxsize,
    most_examples: int = sys.maxsize,
) -> tuple[Trainer, list[Survey], int]:
    """The trainer with its templates, the survey of its scenes, and the templates' margin.

    `most_positives` is for each template, and `most_examples` for all together.
    """
    if options.object_box is not None:
        raise Error("object_box is for crops; with labelled scenes, give window and margin")
    if options.min_size is not None:
        scenes = [
            from_size(_SMALLEST_FOUND * number("min_size", options.min_size), s) for s in scenes
        ]
    if options.align:
        first = fit_to_scenes(scenes, label, options.for_alignment(), workers, random)[0].detector
        move = partial(_with_aligned_boxes, first.replace(templates=first.templates[:1]))
        scenes = list(workers.map("Aligning", move, scenes))
    labelled = [scene for scene in scenes if len(scene.boxes)]
    empty = [scene for scene in scenes if not len(scene.boxes)]
    if not labelled:
        raise Error(
            "the labels hold no usable box to learn from"
            + f" for {label!r}" * bool(label)
            + " at min_size or above" * (options.min_size is not None)
        )
    pictures = survey([scene.image for scene in labelled + empty], workers)
    grey = all(picture.grey for picture in pictures[: len(labelled)])
    sizes = np.concatenate([sides(scene.boxes) for scene in labelled])
    descriptor, poses, margin = choose_layout(sizes, options)
    settings = choose_settings(labelled, poses, descriptor.step[0], grey, options)
    blank = Detector(descriptor, [pose.template for pose in poses], settings, label)
    folds = folds_of(originals_of(pictures[: len(labelled)], [scene.boxes for scene in labelled]))
    folds += folds_of(originals_of(pictures[len(labelled) :]))
    trainer = Trainer(blank, labelled + empty, folds, workers, options.proposes, most_examples)

    mirror = options.mirror is not False
    room = min(trainer.capacity // 2, most_positives) // (1 + mirror)
    order = np.argsort(random.random(len(sizes)) / np.concatenate(balancing_weights(labelled)))
    takers = _takers(sizes, poses, room, order)
    copies = [copies_for(count, mirror, room) for count in takers.sum(axis=0)]
    per_scene = np.split(takers, np.cumsum([len(scene.boxes) for scene in labelled])[:-1])
    jobs = [(*job, int(random.integers(2**63))) for job in zip(labelled, per_scene, strict=True)]
    cut = partial(_examples, blank.replace(scale_step=options.size_step), poses, mirror, copies)
    for index, examples in enumerate(workers.map("Cutting objects", cut, jobs)):
        trainer.add_positives(examples, trainer.folds[index])
    # People stop labelling where objects get tiny, so what is found there is no safe negative.
    labelled_from = min(float(np.quantile(sizes[:, 1], 0.05)), poses[0].template.size)
    mine_from = max(labelled_from, settings.min_size or 0)
    trainer.fit(options.c, options.mining_rounds, random, mine_from)
    return trainer, pictures, margin


def train_from_scenes(
    scenes: Sequence[Scene],
    label: str,
    options: TrainingOptions,
    workers: Workers,
    random: np.random.Generator,
) -> tuple[Detector, HeldOut]:
    trainer, pictures, margin = fit_to_scenes(scenes, label, options, workers, random)
    held_out, prior = _held_out(trainer)
    held_out.has_background = _has_background(trainer.scenes, pictures)
    objects = sum(len(scene.boxes) for scene in trainer.scenes)
    facts: dict[str, Any] = {
        "objects": objects,
        "images": len(scenes),
        "margin": margin,
        **trainer.facts,
    }
    detector = trainer.detector.replace(size_prior=prior)
    return finish(detector, held_out, options.threshold, **facts), held_out
