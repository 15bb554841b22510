"""The second stage in the core: patches, networks, looks and the model file."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import hogscan
from hogscan import _core
from hogscan.boxes import areas, iou, shared_areas
from hogscan.detections import boxes_of
from hogscan.suppression import Rule, suppress_sorted
from hogscan.training.network.loss import corrected
from hogscan.verifier import Layer, Look, Network, Verifier
from support import assert_same, random_detector, run_network

SHAPE = _core.PatchShape(size=(20, 28), context=0.25)


def random_network(shapes=((4, 4, 4, 16), (3, 3, 16, 32), (6, 4, 32, 5)), strides=(2, 2, 1)):
    random, layers = np.random.default_rng(0), []
    for shape, stride in zip(shapes, strides, strict=True):
        weights = random.normal(0, np.prod(shape[:3]) ** -0.5, shape).astype(np.float32)
        weights -= weights.mean(axis=(0, 1, 2))
        layers.append(Layer(weights, np.full(shape[3], 0.1, np.float32), stride))
    return Network(SHAPE.size, SHAPE.context, tuple(layers))


@pytest.fixture(scope="module")
def verified():
    linear = random_detector(hogscan.Felzenszwalb(), scale_step=1.5, padding=16, threshold=-3)
    return linear.replace(verifier=Verifier((random_network(),), (Look(0, 0.05, 0.5),), 0.4))


def patches_of(image, boxes, angle=0, mirrored=0):
    places = np.array([(*box, angle, mirrored) for box in boxes])
    return _core.cut_patches(np.atleast_3d(image), SHAPE, places)


def test_a_patch_is_the_standardised_surroundings_of_its_box(target, colour):
    [patch] = patches_of(colour, [(180, 80, 220, 136)])
    expected = np.array(
        Image.fromarray(colour).resize((20, 28), Image.BOX, (170, 66, 230, 150)), float
    )
    expected -= expected.mean(axis=(0, 1))
    assert abs(patch[..., :3] - (64 + 20 * expected / expected.std())).mean() < 1.5
    assert (patch[..., 3] == 64).all()


@pytest.mark.parametrize("angle", [0, 1e-4])
def test_what_lies_outside_the_picture_is_marked(target, grey, angle):
    [patch] = patches_of(grey, [(-20, 80, 20, 136)], angle)
    assert (patch[:, :10] == (64, 64, 64, 84)).all()
    assert (patch[:, 10:, 3] == 64).all()
    assert (patch[..., 0] == patch[..., 2]).all()


def test_turned_and_mirrored_patches(colour):
    upright, turned, mirrored = (
        patches_of(colour, [(200, 100, 216, 122)], *how)[0].astype(int)
        for how in [(0, 0), (np.pi, 0), (0, 1)]
    )
    assert (mirrored == upright[:, ::-1]).all()
    assert abs(turned - upright[::-1, ::-1]).mean() < 1


@pytest.mark.parametrize(("exact", "tolerance"), [(True, 1e-4), (False, 0.02)])
def test_scores_and_boxes_are_the_networks(target, verified, colour, exact, tolerance):
    options = _core.Options(threshold=0.05, exact=exact)
    proposals = boxes_of(verified.core.proposals(colour, 0.5, options))
    outputs = run_network(verified.verifier.networks[0], patches_of(colour, proposals))
    found = verified.detect(colour, overlap=1, exact=exact)
    assert len(found) == len(proposals) > 100
    assert outputs[:, 4].std() > 0.04
    np.testing.assert_allclose(found.scores, np.sort(outputs[:, 4])[::-1], atol=tolerance)
    expected = corrected(proposals, outputs[:, :4]).clip(0, 512)
    errors = abs(found.boxes[:, None] - expected).max(axis=2).min(axis=1)
    assert (errors < 2 * tolerance * (found.boxes[:, 3] - found.boxes[:, 1] + 50)).all()


def test_every_target_and_thread_count_gives_the_same_boxes(verified, photo, target):
    found = verified.detect(photo, threads=3)
    hogscan.set_target("portable")
    assert_same(found, verified.detect(photo, threads=1))


def test_a_later_look_leaves_the_weaker_boxes_alone(verified, colour):
    once = verified.detect(colour, overlap=1)
    middle = float(once.scores[len(once) // 2])
    looks = (*verified.verifier.looks, Look(0, middle, 1, 0.5))
    twice = verified.replace(verifier=replace(verified.verifier, looks=looks)).detect(
        colour, overlap=1
    )
    is_unchanged = np.isin(once.scores, twice.scores)
    assert is_unchanged[once.scores < middle].all()
    assert is_unchanged[once.scores >= middle].mean() < 0.1


def test_a_mirrored_look_sees_mirror_images(verified, colour):
    look = replace(verified.verifier.looks[0], mirrored=True)
    mirroring = verified.replace(verifier=replace(verified.verifier, looks=(look,)))
    options = _core.Options(threshold=0.05, exact=True)
    proposals = boxes_of(verified.core.proposals(colour, 0.5, options))
    outputs = run_network(verified.verifier.networks[0], patches_of(colour, proposals, 0, 1))
    expected = corrected(proposals, outputs[:, :4] * (-1, 1, 1, 1)).clip(0, 512)
    found = mirroring.detect(colour, overlap=1, exact=True)
    assert abs(found.boxes[:, None] - expected).max(axis=2).min(axis=1).max() < 0.1


def test_dropped_boxes_raise_a_score_by_their_likeness(verified, colour):
    inner = {"region": (156, 156, 356, 356)}  # So that no box is clipped.
    every = verified.detect(colour, overlap=1, **inner)
    supported = verified.replace(verifier=replace(verified.verifier, support=2))
    found = supported.detect(colour, overlap=0.9, **inner)
    votes, kept = {}, []
    for index, (box, score) in enumerate(zip(every.boxes, every.scores, strict=True)):
        others = every.boxes[kept]
        drop = Rule(0.9, 0.4).drops(shared_areas(box, others), areas(box), areas(others))
        if drop.any():
            first = drop.argmax()
            likeness = np.clip((iou(box, others[first]) - 0.4) / 0.3, 0, 1)
            votes[kept[first]] += likeness * np.exp(0.7 * (score - every.scores[kept[first]]))
        else:
            kept.append(index)
            votes[index] = 1
    expected = {index: every.scores[index] + 2 * np.log(votes[index]) for index in kept}
    assert max(votes.values()) > 1.3
    assert (np.diff(found.scores) <= 0).all()
    for box, score in found:
        [index] = np.flatnonzero((every.boxes == box).all(axis=1))
        assert score == pytest.approx(expected[index], abs=1e-4)


def test_the_final_suppression_is_pythons(verified, colour):
    inner = {"region": (156, 156, 356, 356)}  # So that no box is clipped.
    every = verified.detect(colour, overlap=1, **inner)
    kept, boxes = suppress_sorted(every.boxes, every.scores, Rule(0.9, 0.4, 0.7))
    found = verified.replace(averaging=True).detect(colour, overlap=0.9, **inner)
    assert 10 < len(kept) < len(every)
    np.testing.assert_array_equal(found.scores, every.scores[kept])
    np.testing.assert_allclose(found.boxes, boxes, atol=1e-3)


def test_a_box_that_loses_to_another_class_stays_with_a_low_score(verified, colour):
    network = random_network([(4, 4, 4, 16), (3, 3, 16, 32), (6, 4, 32, 6)])
    verifier = replace(verified.verifier, networks=(network,))
    two = verified.replace(label=["a", "b"], verifier=verifier, overlap=0.9)
    apart, rivals = two.detect(colour), two.replace(class_iou=0.4).detect(colour)
    are_beaten = rivals.scores == -1.5
    assert len(rivals) == len(apart)
    assert 0 < are_beaten.sum() == (~np.isin(apart.scores, rivals.scores)).sum()
    winners = rivals[~are_beaten]
    assert (iou(winners.boxes[:, None], winners.boxes) > 0.7).sum() == len(winners)


def test_a_box_does_not_depend_on_the_threshold(verified, colour):
    averaging = verified.replace(averaging=True)
    everything = averaging.detect(colour)
    best = averaging.detect(colour, threshold=everything.scores[9])
    np.testing.assert_array_equal(best.boxes, everything.boxes[:10])


def test_a_region_is_scanned_as_its_own_picture(verified, colour):
    found = verified.detect(colour, region=(100, 50, 400, 300))
    np.testing.assert_array_equal(found.scores, verified.detect(colour[50:300, 100:400]).scores)


def test_the_verifier_and_calibration_survive_files_and_copies(verified, colour):
    calibrated = verified.replace(calibration=(2, -1))
    for copy in (pickle.loads(pickle.dumps(calibrated)), calibrated.replace(label="other")):
        found = copy.detect(colour)
        assert_same(found, verified.detect(colour))
        np.testing.assert_allclose(
            found.probabilities, 1 / (1 + np.exp(1 - 2 * found.scores)), 1e-5
        )
    assert verified.detect(colour).probabilities is None
    linear = calibrated.replace(verifier=None)
    assert (linear.verifier, linear.calibration) == (None, None)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"looks": ()}, "looks"),
        ({"looks": (Look(1, 0, 1),)}, "network"),
        ({"networks": (replace(random_network(), patch=(200, 28)),)}, "patch's width"),
        ({"networks": (replace(random_network(), patch=(40, 28)),)}, "must end in 5 values"),
        ({"networks": (random_network([(28, 20, 4, 6)], [1]),)}, "must end in 5 values"),
        ({"networks": (random_network([(28, 20, 3, 5)], [1]),)}, "weights"),
        ({"networks": (random_network([(28, 20, 4, 8), (1, 1, 8, 5)], [1, 1]),)}, "multiple of 16"),
        (
            {"networks": (random_network([(1, 1, 4, 1024), (1, 1, 1024, 1024)], [1, 1]),)},
            "multiply",
        ),
    ],
)
def test_bad_verifiers_are_refused(verified, changes, cause):
    with pytest.raises(hogscan.Error, match=cause):
        verified.replace(verifier=replace(verified.verifier, **changes))


def test_opencv_files_refuse_a_verifier(verified, tmp_path):
    with pytest.raises(hogscan.Error, match="verifier=False"):
        verified.to_opencv(tmp_path / "a.yml")
