"""From labelled pictures to a verified detector: proposals, a sieve, a judge, and calibration."""

import hashlib
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hogscan import _core
from hogscan._core import Error
from hogscan.boxes import Floats, sides
from hogscan.checks import pair
from hogscan.detections import boxes_of
from hogscan.detector import Detector
from hogscan.evaluation.matching import FALSE, TRUE, match
from hogscan.io.images import Pixels
from hogscan.labels.scene import Scene
from hogscan.training.folds import originals_of
from hogscan.training.held_out import HeldOut
from hogscan.training.lighting import sees_light
from hogscan.training.network.export import with_odds
from hogscan.training.network.shapes import judge_shape, sieve_shape
from hogscan.training.options import TrainingOptions
from hogscan.training.report import finish
from hogscan.training.scenes import fit_to_scenes, from_size
from hogscan.training.survey import survey
from hogscan.training.verifying.checkpoint import Checkpoint
from hogscan.training.verifying.examples import Pool, Sampler, pool_of
from hogscan.training.verifying.fitting import Fitting
from hogscan.training.verifying.pictures import Pictures
from hogscan.training.workers import Workers
from hogscan.verifier import LOWEST_ODDS, Look, Network, Verifier

_USUAL_AREA = 640 * 480
# Boxes of background, in a picture of that area, that a scan gives the judge. Both networks learn
# from more than they get, and so also know those just below the cut.
_FOR_THE_JUDGE = 20
_TO_TRAIN_THE_SIEVE, _TO_TRAIN_THE_JUDGE = 480, 36
# Above these, boxes are merged: before the sieve, after the last look, and in the judge's pools.
_PROPOSAL_IOU, _FINAL_IOU, _POOLED_IOU = 0.55, 0.4, 0.65
_JUDGING = Look(1, LOWEST_ODDS, 0.75), Look(1, LOWEST_ODDS, 0.9, 0.5)
# A wide judge sees fewer boxes on each object: half the time, for 0.02 of average precision.
_WIDE_JUDGING = Look(1, LOWEST_ODDS, 0.6), Look(1, -2, 0.55, 0.5)
_LOWEST_PROPOSAL = -1.3
_NO_ODDS = -12.0
_PICTURES_FOR_A_CUT = 200
# Runs of this many neighbouring pictures are held out: one in four, or fewer in a large set.
_RUN, _MOST_HELD_OUT = 4, 320
# Of min_size. Smaller objects are too blurred to learn from.
_SMALLEST_LEARNED = 0.6

#: The core's records of what a stage hands on in a picture.
Finder = Callable[[Pixels], NDArray[np.void]]


def _split(scenes: Sequence[Scene], workers: Workers) -> tuple[list[Scene], list[Scene]]:
    """Those to learn from, and those to hold out."""
    pictures = survey([scene.image for scene in scenes], workers)
    originals = originals_of(pictures, [scene.boxes for scene in scenes])
    distinct, ranks = np.unique(originals, return_inverse=True)
    runs = ranks // min(_RUN, max(len(distinct) // 16, 1))
    is_held_out = runs % max(4, len(distinct) // _MOST_HELD_OUT) == 1
    learned, held_out = (
        [s for s, held in zip(scenes, is_held_out, strict=True) if held == side]
        for side in (False, True)
    )
    if not all(any(len(scene.boxes) for scene in part) for part in (learned, held_out)):
        raise Error(
            "a verifier needs several distinct pictures with objects, as some are held out; label "
            "more, or give verifier=False"
        )
    return learned, held_out


def _fingerprint(scenes: Sequence[Scene], options: TrainingOptions, seed: int) -> str:
    digest = hashlib.sha256(repr((replace(options, checkpoint=None, memory=0), seed)).encode())
    for index, scene in enumerate(scenes):
        digest.update(
            repr((scene.name(index), scene.boxes.tolist(), scene.ignored.tolist())).encode()
        )
    return digest.hexdigest()


def _proposals(detector: Detector, threshold: float, pixels: Pixels) -> NDArray[np.void]:
    # A cap on the windows, for a picture that is one texture which the templates like.
    most = 4000 * math.ceil(pixels.shape[0] * pixels.shape[1] / _USUAL_AREA)
    options = _core.Options(threshold=threshold, threads=1, strongest=most)
    return detector.core.proposals(pixels, _PROPOSAL_IOU, options)


def _sifted(linear: Detector, sieve: Network, look: Look, iou: float, threshold: float) -> Finder:
    # An overlap of 1 would also turn off merging by union.
    detector = linear.replace(verifier=Verifier((sieve,), (look,), iou), overlap=0.999)
    options = _core.Options(threshold=threshold, threads=1)
    return lambda pixels: detector.core.detect(pixels, options)


@dataclass(frozen=True)
class Pipeline:
    learned: Pictures
    held_out: Pictures
    options: TrainingOptions
    workers: Workers
    checkpoint: Checkpoint
    seed: int

    def cut_for(self, count: float, find: Finder, pictures: Pictures) -> float:
        """The score that this many boxes of background reach, in a picture of the usual area."""

        def background(index: int) -> tuple[Floats, int]:
            pixels, scene = pictures[index], pictures.scenes[index]
            area = pixels.shape[0] * pixels.shape[1]
            # Only a picture without large ignore regions shows how much background there is.
            if np.prod(sides(scene.ignored), axis=1).sum() > area / 2:
                return np.empty(0), 0
            found = find(pixels)
            return found["score"][pool_of(boxes_of(found), scene)[1]], area

        chosen = range(0, len(pictures), max(len(pictures) // _PICTURES_FOR_A_CUT, 1))
        scores, areas = zip(*self.workers.map_here(background, chosen), strict=True)
        falling = np.sort(np.concatenate(scores))[::-1]
        rank = round(count * sum(areas) / _USUAL_AREA)
        return float(falling[rank]) if rank < len(falling) else -math.inf

    def pools(self, title: str, find: Finder) -> list[Pool]:
        def pool(index: int) -> Pool:
            return pool_of(boxes_of(find(self.learned[index])), self.learned.scenes[index])[0]

        return list(self.workers.map_here(pool, range(len(self.learned)), title))

    def fit(self, name: str, sampler: Sampler, pools: list[Pool], steps: int) -> Network:
        seed = [self.seed, *name.encode()]
        return Fitting(name, sampler, self.learned, pools, steps, seed, self.workers).run(
            self.checkpoint
        )

    @property
    def aspect(self) -> float:
        sizes = np.concatenate([sides(scene.boxes) for scene in self.learned.scenes])
        return float(np.median(sizes[:, 0] / sizes[:, 1]))

    @property
    def steps(self) -> tuple[int, int]:
        """Of the sieve and of the judge."""
        if isinstance(self.options.steps, Iterable):
            return pair("steps", self.options.steps)
        objects = sum(len(scene.boxes) for scene in self.learned.scenes)
        steps = int(self.options.steps or min(max(objects // 2, 300), 2000))
        return max(steps // 3, min(steps, 2000)), steps

    def proposal_cut(self, linear: Detector, count: int) -> float:
        propose = partial(_proposals, linear, _LOWEST_PROPOSAL)
        return max(self.cut_for(count, propose, self.held_out), _LOWEST_PROPOSAL)

    def sieve_for(self, linear: Detector) -> Network:
        lowest = self.proposal_cut(linear, _TO_TRAIN_THE_SIEVE)
        pools = self.pools("Proposing", partial(_proposals, linear, lowest))
        aspects = tuple(float(np.divide(*sides(np.array(t.object_box)))) for t in linear.templates)
        sampler = Sampler(
            sieve_shape(self.aspect), self.options.mirror, aspects, 2, self.options.drawings
        )
        return self.fit("sieve", sampler, pools, self.steps[0])

    def judge_for(self, linear: Detector, sieve: Network) -> Network:
        first = Look(0, self.proposal_cut(linear, _TO_TRAIN_THE_SIEVE // 3), _PROPOSAL_IOU)
        sift = partial(_sifted, linear, sieve, first, _POOLED_IOU)
        lowest = self.cut_for(_TO_TRAIN_THE_JUDGE, sift(_NO_ODDS), self.learned)
        pools = self.pools("Sifting", sift(max(lowest, _NO_ODDS)))
        sampler = Sampler(
            judge_shape(self.aspect, self.options.width),
            self.options.mirror,
            (),
            1,
            self.options.drawings,
        )
        return self.fit("judge", sampler, pools, self.steps[1])

    def assembled(self, linear: Detector, sieve: Network, judge: Network) -> Detector:
        """With each step's threshold, and scores that are log-odds on the held-out pictures."""
        first = Look(0, self.proposal_cut(linear, self.options.proposals), _PROPOSAL_IOU)
        if sees_light(linear.descriptor) and not linear.settings.grey:
            in_grey = self.proposal_cut(linear.replace(grey=True), self.options.proposals)
            linear = linear.replace(grey_prior=round(first.from_score - in_grey, 3))
        sift = _sifted(linear, sieve, first, _POOLED_IOU, _NO_ODDS)
        passing = max(self.cut_for(_FOR_THE_JUDGE, sift, self.held_out), LOWEST_ODDS)
        # What the judge does not see so stays below every useful threshold.
        sieve = with_odds(sieve, 1, LOWEST_ODDS - passing)
        looks = first, *(_WIDE_JUDGING if self.options.width > 1 else _JUDGING)

        def detector_with(network: Network) -> Detector:
            return linear.replace(verifier=Verifier((sieve, network), looks, _FINAL_IOU))

        return detector_with(with_odds(judge, *self.tested(detector_with(judge)).calibration()))

    def tested(self, detector: Detector) -> HeldOut:
        def test(index: int) -> tuple[Floats, Floats, int]:
            scene = from_size(detector.settings.min_size or 0, self.held_out.scenes[index])
            found = detector.detect(self.held_out[index], threshold=LOWEST_ODDS, threads=1)
            outcomes = match(found, scene)
            return found.scores[outcomes == TRUE], found.scores[outcomes == FALSE], len(scene.boxes)

        results = HeldOut(images=len(self.held_out), lowest=LOWEST_ODDS)
        for true, false, objects in self.workers.map_here(test, range(results.images), "Testing"):
            results.true_scores += true.tolist()
            results.false_scores += false.tolist()
            results.objects += objects
        return results


def train_verified(
    scenes: Sequence[Scene], label: str, options: TrainingOptions, workers: Workers, seed: int
) -> Detector:
    checkpoint = Checkpoint(options.checkpoint, _fingerprint(scenes, options, seed))
    learned, held_out = _split(scenes, workers)
    if (saved := checkpoint.get("proposals")) is None:
        trainer = fit_to_scenes(learned, label, options, workers, np.random.default_rng(seed))[0]
        linear = trainer.detector
        checkpoint.save({"proposals": np.frombuffer(linear.to_bytes(), np.uint8)})
    else:
        linear = Detector.from_bytes(saved.tobytes())

    smallest = _SMALLEST_LEARNED * (linear.settings.min_size or 0)
    pipeline = Pipeline(
        Pictures([from_size(smallest, scene) for scene in learned], 0.9 * options.memory),
        Pictures([from_size(smallest, scene) for scene in held_out], 0.1 * options.memory),
        options,
        workers,
        checkpoint,
        seed,
    )
    sieve = pipeline.sieve_for(linear)
    detector = pipeline.assembled(linear, sieve, pipeline.judge_for(linear, sieve))
    objects = sum(len(scene.boxes) for scene in pipeline.learned.scenes)
    facts = {"objects": objects, "images": len(learned), "steps": pipeline.steps[1]}
    return finish(detector, pipeline.tested(detector), options.threshold, **facts)
