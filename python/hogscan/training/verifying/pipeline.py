"""From labelled pictures to a verified detector: proposals, a sieve, a judge, and calibration."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hogscan import _core
from hogscan.boxes import Floats, sides
from hogscan.detections import boxes_of
from hogscan.detector import Detector
from hogscan.io.images import Pixels
from hogscan.training.held_out import HeldOut
from hogscan.training.lighting import sees_light
from hogscan.training.network.export import with_odds
from hogscan.training.network.shapes import Shape, judge_shape, quick_shape, sieve_shape
from hogscan.training.overlaps import between_classes, iou_within_class
from hogscan.training.report import finish
from hogscan.training.scenes import fit_to_scenes, from_size
from hogscan.training.verifying.calibration import rescaled, trial_of
from hogscan.training.verifying.checkpoint import Checkpoint
from hogscan.training.verifying.examples import Pool, Sampler, Stance, is_background
from hogscan.training.verifying.fitting import Fitting
from hogscan.training.verifying.pictures import Pictures
from hogscan.training.verifying.plan import Plan
from hogscan.training.workers import Workers
from hogscan.verifier import LOWEST_ODDS, Look, Network, Verifier

_USUAL_AREA = 640 * 480
# Boxes of background, in a picture of that area, that a scan gives a judge behind a sieve. Networks
# learn from more than they get, and so also know those just below the cut.
_FOR_THE_JUDGE, _TO_TRAIN_THE_JUDGE = 20, 36
_MORE_TO_TRAIN_ON = 2
# Above these, boxes are merged: before the first look, and in the judge's pools.
_PROPOSAL_IOU, _POOLED_IOU = 0.55, 0.65
_JUDGING, _JUDGING_AGAIN = Look(1, LOWEST_ODDS, 0.75), Look(1, LOWEST_ODDS, 0.9, 0.5)
# A wide judge looks once. Its second look would cost more than the sieve's score and the boxes'
# votes, help no more, and magnify every small change in a box.
_WIDE_JUDGING = Look(1, LOWEST_ODDS, 0.55, 0.35)
# Without a sieve few boxes are left, and each that is judged apart steadies the final vote.
_JUDGING_ALONE = Look(0, LOWEST_ODDS, 1, 0.3)
_SUPPORT = 1.0
_TURN_BINS = 24
_LOWEST_PROPOSAL = -1.3
_NO_ODDS = -12.0
_PICTURES_FOR_A_CUT = 200
# In a short run: for all templates together, and the pixels of the pictures that they learn from.
_MOST_POSITIVES, _MOST_EXAMPLES, _MOST_PIXELS = 4000, 32_000, 60e6
# Of min_size. Smaller objects are too blurred to learn from.
_SMALLEST_LEARNED = 0.6

#: The core's records of what a stage hands on in a picture.
Finder = Callable[[Pixels], NDArray[np.void]]


def _fingerprint(plan: Plan, labels: Sequence[str], seed: int) -> str:
    options = replace(plan.options, checkpoint=None, memory=0)
    digest = hashlib.sha256(repr((options, list(labels), seed)).encode())
    for index, scene in enumerate(plan.learned + plan.held_out):
        boxes = scene.boxes.tolist(), scene.ignored.tolist()
        digest.update(repr((scene.name(index), boxes, scene.classes)).encode())
    return digest.hexdigest()


def _usual_pictures_in(pixels: Pixels, linear: Detector) -> float:
    """One that a scan enlarges counts for more."""
    own_size = min(template.size for template in linear.templates)
    enlargement = max(own_size / (linear.settings.min_size or own_size), 1)
    return float(pixels.shape[0] * pixels.shape[1] * enlargement**2 / _USUAL_AREA)


def _proposing(linear: Detector, threshold: float) -> Finder:
    def propose(pixels: Pixels) -> NDArray[np.void]:
        # A cap on the windows, for a picture that is one texture which the templates like.
        most = min(4000 * math.ceil(_usual_pictures_in(pixels, linear)), 500_000)
        options = _core.Options(threshold=threshold, threads=1, strongest=most)
        return linear.core.proposals(pixels, _PROPOSAL_IOU, options)

    return propose


@dataclass(frozen=True)
class Pipeline:
    plan: Plan
    labels: Sequence[str]
    learned: Pictures
    held_out: Pictures
    workers: Workers
    checkpoint: Checkpoint
    seed: int

    def templates(self) -> Detector:
        if (saved := self.checkpoint.get("proposals")) is not None:
            return Detector.from_bytes(saved.tobytes())
        options, scenes = self.plan.options, self.learned.scenes
        positives = _MOST_POSITIVES // max(len(options.angles), 3)
        brief = {"most_positives": positives, "most_examples": _MOST_EXAMPLES}
        limits = {} if self.plan.is_long else brief
        if not self.plan.is_long or self.plan.shrink > 1:
            scenes = self.learned.decoded_sample(_MOST_PIXELS, self.workers)
        random = np.random.default_rng(self.seed)
        linear = fit_to_scenes(scenes, "", options, self.workers, random, **limits)[0].detector
        # The prior follows the levels' scales, which are others in the pictures as they come.
        size_prior = linear.settings.size_prior if self.plan.shrink == 1 else 0
        linear = linear.replace(label=self.labels, size_prior=size_prior)
        self.checkpoint.save({"proposals": np.frombuffer(linear.to_bytes(), np.uint8)})
        return linear

    def cuts(self, counts: Sequence[float], find: Finder, linear: Detector) -> list[float]:
        """The scores that so many boxes of held-out background reach, in a usual picture."""
        pictures = self.held_out

        def background(index: int) -> tuple[Floats, float]:
            pixels, scene = pictures[index], pictures.scenes[index]
            # Only a picture without large ignore regions shows how much background there is.
            if np.prod(sides(scene.ignored), axis=1).sum() > pixels.shape[0] * pixels.shape[1] / 2:
                return np.empty(0), 0
            found = find(pixels)
            is_clear = is_background(boxes_of(found), scene.boxes, scene.ignored)
            return found["score"][is_clear], _usual_pictures_in(pixels, linear)

        chosen = range(0, len(pictures), max(len(pictures) // _PICTURES_FOR_A_CUT, 1))
        scores, areas = zip(*self.workers.map_here(background, chosen, "Measuring"), strict=True)
        falling = np.sort(np.concatenate(scores))[::-1]
        ranks = (round(count * sum(areas)) for count in counts)
        return [float(falling[rank]) if rank < len(falling) else -math.inf for rank in ranks]

    def proposal_cuts(self, linear: Detector) -> list[float]:
        """For a scan, and for learning."""
        counts = self.plan.options.proposals * np.array([1, _MORE_TO_TRAIN_ON])
        cuts = self.cuts(counts.tolist(), _proposing(linear, _LOWEST_PROPOSAL), linear)
        return [max(cut, _LOWEST_PROPOSAL) for cut in cuts]

    @property
    def turn_bins(self) -> int:
        return _TURN_BINS if self.plan.options.any_angle else 0

    def fit(
        self,
        name: str,
        shape: Shape,
        find: Finder,
        steps: int,
        stance: Stance,
        aspects: tuple[float, ...] = (),
    ) -> Network:
        shape = replace(shape, classes=len(self.labels), turn_bins=self.turn_bins)
        stance = stance if self.turn_bins else Stance.UPRIGHT
        sampler = Sampler(
            shape, self.labels, self.plan.symmetries, self.plan.variety, stance, aspects
        )

        def pool(index: int) -> Pool:
            return sampler.pool_of(find(self.learned[index]), self.learned.scenes[index])

        pools = list(self.workers.map_here(pool, range(len(self.learned)), "Proposing"))
        seed = [self.seed, *name.encode()]
        fitting = Fitting(name, sampler, self.learned, pools, steps, seed, self.workers)
        return fitting.run(self.checkpoint)

    def shapes(self) -> tuple[Shape, Shape]:
        """Of the sieve and of the judge."""
        sizes = np.concatenate([sides(scene.boxes) for scene in self.learned.scenes])
        aspect, width = float(np.median(sizes[:, 0] / sizes[:, 1])), self.plan.options.width
        if self.turn_bins:
            # A square box cuts off the ends of a long object, and its angle hangs on details.
            return quick_shape(1, 0.3), judge_shape(aspect if self.plan.is_long else 1, width)
        judge = judge_shape(aspect, width) if self.plan.is_long else quick_shape(width, 0.18)
        return sieve_shape(aspect), judge

    def _sifting(self, linear: Detector, sieve: Network, first: Look, lowest: float) -> Finder:
        verifier = Verifier((sieve,), (first,), 1, 0, self.turn_bins, _SUPPORT)
        core = linear.replace(verifier=verifier).core

        def sift(pixels: Pixels) -> NDArray[np.void]:
            found = core.sifted(pixels, _POOLED_IOU, _core.Options(threshold=_NO_ODDS, threads=1))
            return found[found["score"] >= lowest]

        return sift

    def gated(self, linear: Detector, sieve: Network, first: Look) -> tuple[Network, float]:
        """The sieve, shifted so that what the judge does not see stays below useful thresholds.

        Also the score from which the judge learns.
        """
        sift = self._sifting(linear, sieve, first, _NO_ODDS)
        passing, learned = self.cuts([_FOR_THE_JUDGE, _TO_TRAIN_THE_JUDGE], sift, linear)
        shift = LOWEST_ODDS - max(passing, LOWEST_ODDS)
        return with_odds(sieve, 1, [shift] * len(self.labels)), max(learned + shift, _NO_ODDS)

    def verifier_for(self, linear: Detector, first: Look, learned_from: float) -> Verifier:
        (sieve_steps, steps), (sieve_layers, judge_layers) = self.plan.steps, self.shapes()
        propose, iou = _proposing(linear, learned_from), iou_within_class(self.learned.scenes)
        mirrored = self.plan.symmetries.mirrored >= set(self.labels)
        if not sieve_steps:
            judge = self.fit("judge", judge_layers, propose, steps, Stance.UPRIGHT)
            looks = first, replace(_JUDGING_ALONE, mirrored=mirrored)
            return Verifier((judge,), looks, iou, support=_SUPPORT)
        aspects = tuple(float(np.divide(*sides(np.array(t.object_box)))) for t in linear.templates)
        sieve = self.fit("sieve", sieve_layers, propose, sieve_steps, Stance.ANY, aspects)
        sieve, lowest = self.gated(linear, sieve, first)
        sift = self._sifting(linear, sieve, first, lowest)
        judge = self.fit("judge", judge_layers, sift, steps, Stance.SET_UPRIGHT)
        twice = _JUDGING, replace(_JUDGING_AGAIN, mirrored=mirrored)
        later = (_WIDE_JUDGING,) if self.plan.options.width > 1 else twice
        return Verifier((sieve, judge), (first, *later), iou, 0, self.turn_bins, _SUPPORT)

    def calibrated(self, linear: Detector, verifier: Verifier) -> Detector:
        """With scores that are log-odds on the held-out pictures, in colour and in grey."""
        if len(self.labels) > 1:
            linear = linear.replace(**between_classes(self.learned.scenes))
        trial = partial(trial_of, pictures=self.held_out, workers=self.workers)
        odds = trial(linear.replace(verifier=verifier)).fitted_odds()
        detector = linear.replace(verifier=rescaled(verifier, *odds))
        if linear.settings.grey or not self.plan.is_long:
            return detector
        if sees_light(linear.descriptor):
            in_grey = self.proposal_cuts(linear.replace(grey=True))[0]
            detector = detector.replace(grey_prior=round(verifier.looks[0].from_score - in_grey, 3))
        return detector.replace(grey_odds=trial(detector, in_grey=True).results().calibration()[1])

    def finished(self, detector: Detector) -> tuple[Detector, HeldOut]:
        """With its thresholds and report, for the pictures at their own size."""
        plan, trial = self.plan, trial_of(detector, self.held_out, self.workers)
        least, most = plan.options.min_size, plan.options.max_size
        detector = detector.replace(
            min_size=least and least * plan.shrink, max_size=most and most * plan.shrink
        )
        facts = {"objects": plan.objects, "images": len(plan.learned), "steps": plan.steps[1]}
        by_class = [trial.results(index) for index in range(len(self.labels))]
        results = trial.results()
        return finish(detector, results, plan.options.threshold, by_class, **facts), results


def pipeline_for(plan: Plan, labels: Sequence[str], workers: Workers, seed: int) -> Pipeline:
    plan.check()
    smallest = _SMALLEST_LEARNED * (plan.options.min_size or 0) * plan.shrink
    learned, held_out = (
        Pictures(
            [from_size(smallest, scene) for scene in part], share * plan.options.memory, plan.shrink
        )
        for part, share in ((plan.learned, 0.85), (plan.held_out, 0.15))
    )
    checkpoint = Checkpoint(plan.options.checkpoint, _fingerprint(plan, labels, seed))
    return Pipeline(plan, labels, learned, held_out, workers, checkpoint, seed)


def train_verified(
    plan: Plan, labels: Sequence[str], workers: Workers, seed: int
) -> tuple[Detector, HeldOut]:
    pipeline = pipeline_for(plan, labels, workers, seed)
    linear = pipeline.templates()
    scanned_from, learned_from = pipeline.proposal_cuts(linear)
    verifier = pipeline.verifier_for(linear, Look(0, scanned_from, _PROPOSAL_IOU), learned_from)
    return pipeline.finished(pipeline.calibrated(linear, verifier))
