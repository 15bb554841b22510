"""From labelled pictures to the kind of model that suits them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from hogscan._core import Error
from hogscan.boxes import sides
from hogscan.descriptors import Felzenszwalb
from hogscan.detector import Detector
from hogscan.labels.scene import Scene
from hogscan.model import Template
from hogscan.training.choices import choose_descriptor
from hogscan.training.held_out import HeldOut
from hogscan.training.options import TrainingOptions
from hogscan.training.overlaps import between_classes
from hogscan.training.report import finish
from hogscan.training.scenes import train_from_scenes
from hogscan.training.survey import survey
from hogscan.training.symmetry import Symmetries, symmetries_of
from hogscan.training.verifying.pipeline import train_verified
from hogscan.training.verifying.plan import plan_for
from hogscan.training.workers import Workers

# With one class: below the first a verifier is not tried, and from the second on nothing else is.
_OBJECTS_FOR_A_VERIFIER = 50, 500
# With several classes, it takes this many objects.
_FEWEST_FOR_CLASSES = 20
_GOOD_ENOUGH = 0.9
# Of average precision. The two kinds are not tested on quite the same pictures.
_TO_WIN_BY = 0.02


def _merged(
    parts: Sequence[tuple[Detector, HeldOut]], scenes: Sequence[Scene], threshold: float | None
) -> Detector:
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
        **between_classes(scenes),
    )
    every = HeldOut(
        list(chain(*(own.true_scores for own in by_class))),
        list(chain(*(own.false_scores for own in by_class))),
        sum(own.objects for own in by_class),
        max(own.images for own in by_class),
        has_background=all(own.has_background for own in by_class),
    )
    objects = sum(len(scene.boxes) for scene in scenes)
    return finish(merged, every, threshold or 0, by_class, objects=objects, images=len(scenes))


def _linear(
    scenes: Sequence[Scene],
    labels: Sequence[str],
    symmetries: Symmetries,
    options: TrainingOptions,
    workers: Workers,
    seed: int,
) -> tuple[Detector, float]:
    """Also its held-out average precision, for one class."""
    options, random = replace(options, verifier=False), np.random.default_rng(seed)
    if len(labels) > 1 and options.descriptor is None:
        descriptor = choose_descriptor(np.concatenate([sides(s.boxes) for s in scenes]), options)
        if symmetries.needs_colour:
            descriptor = Felzenszwalb(descriptor.step[0], colour=True)
        options = replace(options, descriptor=descriptor, cell=None)
    parts = [
        train_from_scenes(
            [scene.of_classes([name]) for scene in scenes],
            name,
            replace(options, mirror=name in symmetries.mirrored),
            workers,
            random,
        )
        for name in labels
    ]
    detector = parts[0][0] if len(parts) == 1 else _merged(parts, scenes, options.threshold)
    return detector, parts[0][1].average_precision()


def _with_choices(detector: Detector, symmetries: Symmetries, why: str) -> Detector:
    if detector.verifier is None or detector.verifier.turn_bins:
        symmetries = Symmetries(symmetries.mirrored, needs_colour=symmetries.needs_colour)
    changes = {
        name: sorted(getattr(symmetries, name)) for name in ("mirrored", "flipped", "transposed")
    }
    choices = {"why": why, **changes, "needs_colour": symmetries.needs_colour}
    return detector.replace(report=detector.report | {"choices": choices})


def train_labelled(
    scenes: Sequence[Scene],
    labels: Sequence[str],
    options: TrainingOptions,
    workers: Workers,
    seed: int,
) -> Detector:
    """Every box has one of `labels` as its class."""
    objects = sum(len(scene.boxes) for scene in scenes)
    present = {name for scene in scenes for name in scene.classes}
    if missing := [name for name in labels if name not in present]:
        raise Error(
            "the labels hold no usable box to learn from" + f" for {missing[0]!r}" * bool(objects)
        )
    symmetries = symmetries_of(scenes, labels, workers)
    if options.mirror is not None:
        symmetries = replace(symmetries, mirrored=frozenset(labels if options.mirror else ()))
    if options.mirror is False:
        symmetries = replace(symmetries, flipped=frozenset(), transposed=frozenset())

    def linear(why: str) -> Detector:
        return _with_choices(
            _linear(scenes, labels, symmetries, options, workers, seed)[0], symmetries, why
        )

    if not options.verifier:
        return linear("as the options ask")
    fewest, most = _OBJECTS_FOR_A_VERIFIER if len(labels) == 1 else (_FEWEST_FOR_CLASSES, 0)
    if options.verifier == "auto" and objects < fewest:
        return linear("too few objects for a verifier")
    rival = None
    if options.verifier == "auto" and objects < most:
        rival = _linear(scenes, labels, symmetries, options, workers, seed)
        if rival[1] >= _GOOD_ENOUGH:
            return _with_choices(rival[0], symmetries, f"its held-out AP is {rival[1]:.2f}")
    pictures = survey([scene.image for scene in scenes], workers)
    plan = plan_for(
        scenes, pictures, symmetries, replace(options, mirror=bool(symmetries.mirrored))
    )
    if options.verifier == "auto" and not plan.is_possible:
        why = "too few pictures for a verifier"
        return linear(why) if rival is None else _with_choices(rival[0], symmetries, why)
    detector, results = train_verified(plan, labels, workers, seed)
    if rival is None:
        reason = "several classes" if len(labels) > 1 else "many objects"
        return _with_choices(
            detector, symmetries, "as the options ask" if options.proposes else reason
        )
    precision = results.average_precision()
    why = f"held-out AP {precision:.2f} with a verifier, and {rival[1]:.2f} without"
    return _with_choices(
        detector if precision > rival[1] + _TO_WIN_BY else rival[0], symmetries, why
    )
