"""`hogscan.train(..., verifier=True)`."""

from functools import partial
from unittest.mock import Mock

import numpy as np
import pytest

import hogscan
from hogscan.training.held_out import HeldOut
from hogscan.training.report import _class_threshold
from hogscan.training.verifying import checkpoint, fitting
from support import assert_finds_the_rings, ring_scene, scene


@pytest.fixture(autouse=True)
def short_rounds(monkeypatch):
    monkeypatch.setattr(fitting, "_EXAMPLES_PER_ROUND", 1500)


def train(count=24, **options):
    random = np.random.default_rng(0)
    places = zip(random.integers(5, 60, (count, 2)), random.integers(30, 60, count), strict=True)
    boxes = [[(x, y, x + side, y + side)] for (x, y), side in places]
    pictures = [scene(random, (160, 128), own, clutter=20) for own in boxes]
    return hogscan.train(
        pictures, boxes, **{"verifier": True, "width": 0.5, "steps": (12, 12)} | options
    )


def test_it_finds_the_objects_and_says_how_surely():
    detector = train(steps=150)
    found = detector.detect(ring_scene())
    assert_finds_the_rings(found.boxes)
    assert (found.probabilities > 0.7).all()
    assert detector.report["held_out"]["recall"] == 1
    np.testing.assert_allclose(detector.detect(ring_scene(), exact=True).boxes, found.boxes, atol=1)


def test_twins_come_in_the_last_third_of_each_networks_steps(monkeypatch):
    take_step, signs = fitting.Fitting._take_step, []
    spies = {
        name: Mock(wraps=getattr(fitting, name)) for name in ("make_twins", "add_disagreement")
    }

    def watched(self, examples, shards):
        loss = take_step(self, examples, shards)
        is_paired = (shards[:, ::2] == shards[:, 1::2]).all()
        signs.append({is_paired, *(spy.called for spy in spies.values())})
        for spy in spies.values():
            spy.reset_mock()
        return loss

    monkeypatch.setattr(fitting.Fitting, "_take_step", watched)
    for name, spy in spies.items():
        monkeypatch.setattr(fitting, name, spy)
    train(consistency=0.5)
    assert signs == 2 * ([{False}] * 8 + [{True}] * 4)


@pytest.mark.parametrize("consistency", [0, 0.5])
def test_threads_memory_and_an_interruption_do_not_change_the_model(
    tmp_path, monkeypatch, consistency
):
    trained = partial(train, consistency=consistency)
    expected = trained(threads=1).to_bytes()
    take_step, steps = fitting.Fitting._take_step, []

    def interrupted(self, *arguments):
        steps.append(None)
        if len(steps) == 21:
            raise KeyboardInterrupt
        return take_step(self, *arguments)

    monkeypatch.setattr(fitting.Fitting, "_take_step", interrupted)
    monkeypatch.setattr(checkpoint, "_SECONDS_BETWEEN_SAVES", 0)
    with pytest.raises(KeyboardInterrupt):
        trained(threads=3, memory=0, checkpoint=tmp_path / "run")
    assert trained(threads=2, checkpoint=tmp_path / "run").to_bytes() == expected
    assert len(steps) < 21 + 12
    with pytest.raises(hogscan.Error, match="other labels or options"):
        trained(seed=1, checkpoint=tmp_path / "run")


def test_a_checkpoint_replaces_no_other_file(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(hogscan.Error, match="not a checkpoint"):
        train(checkpoint=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"count": 1}, "several distinct pictures"),
        ({"steps": 0}, "steps"),
        ({"width": 9}, "width"),
        ({"verifier": "yes"}, "verifier"),
        ({"verifier": False}, "verifier=True"),
    ],
)
def test_bad_input_is_refused(options, cause):
    with pytest.raises(hogscan.Error, match=cause):
        train(**options)


def test_no_class_threshold_lets_a_beaten_box_pass():
    """The core gives a box that loses to another class -1.5 at most."""
    hopeless = HeldOut([], [1.0], objects=50)
    assert _class_threshold(hopeless, hopeless) > -1.5
