"""From labelled pictures to the kind of model that suits them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from hogscan._core import Error
from hogscan.boxes import sides
from hogscan.descriptors import Felzenszwalb
from hogscan.detector import Detector
from hogscan.labels.scene import Scene
from hogscan.model import Template
from hogscan.training.choices import choose_descriptor, choose_max_size
from hogscan.training.folds import originals_of
from hogscan.training.held_out import HeldOut
from hogscan.training.options import TrainingOptions
from hogscan.training.overlaps import between_classes
from hogscan.training.report import finish
from hogscan.training.scenes import train_from_scenes
from hogscan.training.survey import Survey, survey
from hogscan.training.symmetry import Symmetries, symmetries_of
from hogscan.training.verifying.pipeline import train_verified
from hogscan.training.verifying.plan import Plan, plan_for
from hogscan.training.workers import Workers

# The fewest objects for which a verifier is tried: with one class, and with several.
_FEWEST_OF_ONE_CLASS, _FEWEST_OF_SEVERAL = 50, 20
# From this many objects on, a linear model is slow to train and hardly ever wins.
_MANY_OBJECTS = 500
# Classes times pictures, since a linear model goes through all the pictures for each class.
_MOST_CLASS_PICTURES = 120
_GOOD_ENOUGH = 0.9


def _merged(
    parts: Sequence[tuple[Detector, HeldOut]], scenes: Sequence[Scene], threshold: float | None
) -> tuple[Detector, HeldOut]:
    """One pyramid for the models of single classes, with each one's threshold moved to 0."""
    templates: list[Template] = []
    by_class = []
    for index, (detector, results) in enumerate(parts):
        shift = detector.settings.threshold if threshold is None else 0
        templates += (
            replace(t, bias=t.bias - shift, class_index=index) for t in detector.templates
        )
        true, false = (
            [s - shift for s in own] for own in (results.true_scores, results.false_scores)
        )
        by_class.append(replace(results, true_scores=true, false_scores=false))
    settings = [detector.settings for detector, _ in parts]
    merged = parts[0][0].replace(
        templates=templates,
        label=[detector.label for detector, _ in parts],
        min_size=min(own.min_size or 0 for own in settings),
        overlap=max(own.overlap for own in settings),
        grey=all(own.grey for own in settings),
        # One class's scores say too little about another's to drop a box that lies inside it.
        class_iou=between_classes(scenes)["class_iou"],
    )
    every = HeldOut(
        list(chain(*(own.true_scores for own in by_class))),
        list(chain(*(own.false_scores for own in by_class))),
        sum(own.objects for own in by_class),
        max(own.images for own in by_class),
        has_background=all(own.has_background for own in by_class),
    )
    objects = sum(len(scene.boxes) for scene in scenes)
    return finish(
        merged, every, threshold or 0, by_class, objects=objects, images=len(scenes)
    ), every


@dataclass(frozen=True)
class _Rivals:
    """The two kinds of model with their held-out results, each trained on first use."""

    scenes: Sequence[Scene]
    labels: Sequence[str]
    symmetries: Symmetries
    options: TrainingOptions
    workers: Workers
    seed: int

    @cached_property
    def pictures(self) -> list[Survey]:
        return survey([scene.image for scene in self.scenes], self.workers)

    @cached_property
    def originals(self) -> list[int]:
        return originals_of(self.pictures, [scene.boxes for scene in self.scenes])

    @cached_property
    def linear(self) -> tuple[Detector, HeldOut]:
        options, random = replace(self.options, verifier=False), np.random.default_rng(self.seed)
        if self.options.verifier == "auto":
            options = replace(
                options, max_size=choose_max_size(self.scenes, self.pictures, options)
            )
        if len(self.labels) > 1 and options.descriptor is None:
            sizes = np.concatenate([sides(scene.boxes) for scene in self.scenes])
            cell = choose_descriptor(sizes, options).step[0]
            descriptor = Felzenszwalb(cell, colour=self.symmetries.needs_colour)
            options = replace(options, descriptor=descriptor, cell=None)
        parts = []
        for name in self.labels:
            own = replace(options, mirror=name in self.symmetries.mirrored)
            scenes = [scene.of_classes([name]) for scene in self.scenes]
            workers = replace(self.workers, stage=f"Linear model for {name}: ")
            parts.append(train_from_scenes(scenes, name, own, workers, random))
        return parts[0] if len(parts) == 1 else _merged(parts, self.scenes, options.threshold)

    @cached_property
    def plan(self) -> Plan:
        options = replace(self.options, mirror=bool(self.symmetries.mirrored))
        return plan_for(self.scenes, self.pictures, self.originals, self.symmetries, options)

    @cached_property
    def verified(self) -> tuple[Detector, HeldOut]:
        workers = replace(self.workers, stage="Verified model: ")
        return train_verified(self.plan, self.labels, workers, self.seed)

    @property
    def distinct_objects(self) -> int:
        """Copies of a picture, as in an export with augmentations, teach a verifier nothing new."""
        return sum(len(self.scenes[index].boxes) for index in set(self.originals))

    def choice(self) -> tuple[bool, str]:
        """Whether to take the verifier, and why."""
        if self.options.verifier != "auto":
            return self.options.proposes, "as the options ask"
        objects, has_classes = self.distinct_objects, len(self.labels) > 1
        if objects < (_FEWEST_OF_SEVERAL if has_classes else _FEWEST_OF_ONE_CLASS):
            return False, "too few objects for a verifier"
        is_quick = not has_classes or len(self.labels) * len(self.scenes) <= _MOST_CLASS_PICTURES
        is_contest = is_quick and objects < _MANY_OBJECTS
        without = self.linear[1].average_precision() if is_contest else 0
        # With several classes, a good figure for all can hide a poor one for one of them.
        if without >= _GOOD_ENOUGH and not has_classes:
            return False, f"its held-out AP is {without:.2f}"
        if not self.plan.is_possible:
            return False, "too few pictures for a verifier"
        if not is_contest:
            return True, "many objects" if is_quick else "several classes"
        with_one = self.verified[1].average_precision()
        # A verifier is tested on few of the pictures. In doubt, the kind with faster scans wins.
        error = math.sqrt(with_one * (1 - with_one) / max(self.verified[1].objects, 1))
        wins = with_one >= without - 2 * error if has_classes else with_one > without + 2 * error
        return wins, f"held-out AP {with_one:.2f} with a verifier, and {without:.2f} without"


def train_labelled(
    scenes: Sequence[Scene],
    labels: Sequence[str],
    options: TrainingOptions,
    workers: Workers,
    seed: int,
) -> Detector:
    """Every box has one of `labels` as its class."""
    if not any(len(scene.boxes) for scene in scenes):
        raise Error("the labels hold no usable box to learn from")
    symmetries = symmetries_of(scenes, labels, workers)
    if options.mirror is not None:
        symmetries = replace(symmetries, mirrored=frozenset(labels if options.mirror else ()))
    elif options.any_angle:
        # Mirrored and turned by half, an 80 on a round sign is itself again, and has two angles.
        symmetries = replace(symmetries, mirrored=symmetries.mirrored - symmetries.flipped)
    upright = Symmetries(symmetries.mirrored, needs_colour=symmetries.needs_colour)
    if options.mirror is False or options.any_angle:
        symmetries = upright
    rivals = _Rivals(scenes, labels, symmetries, options, workers, seed)
    is_verified, why = rivals.choice()
    (detector, _), used = (rivals.verified, symmetries) if is_verified else (rivals.linear, upright)
    changes = {name: sorted(getattr(used, name)) for name in ("mirrored", "flipped", "transposed")}
    choices = {"why": why, **changes, "needs_colour": used.needs_colour}
    return detector.replace(report=detector.report | {"choices": choices})
