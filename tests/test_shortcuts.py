"""The scan that users get finds what the exact one does."""

from dataclasses import replace

import numpy as np
import pytest

import hogscan
from support import RING_IN_CROP, candidates, ring_examples, ring_scene


def train(descriptor=None):
    crops, negatives = ring_examples()
    return hogscan.train(
        crops=crops, negatives=negatives, object_box=RING_IN_CROP, descriptor=descriptor
    )


@pytest.fixture(scope="module")
def rings():
    return train()


def share_kept(detector):
    """Of the windows that the exact scan reports."""
    fast, exact = (candidates(detector, ring_scene(), exact=exact)[0] for exact in (False, True))
    assert len(exact) > 3
    return np.isin(exact, fast).mean()


@pytest.mark.parametrize("shift", [-3, 2])
def test_a_changed_bias_and_threshold_find_the_same(target, rings, shift):
    templates = [replace(template, bias=template.bias + shift) for template in rings.templates]
    shifted = rings.replace(templates=templates, threshold=rings.settings.threshold + shift)
    assert shifted.templates[0].stages == rings.templates[0].stages != ()
    found, expected = shifted.detect(ring_scene()), rings.detect(ring_scene())
    np.testing.assert_allclose(found.scores - shift, expected.scores, atol=1e-5)
    np.testing.assert_allclose(found.boxes, expected.boxes, atol=1e-3)


def test_stages_are_not_used_for_other_weights(rings):
    [template] = rings.templates
    flipped = replace(template, weights=template.weights[::-1] * 0.3, bias=template.bias * 0.3)
    changed = rings.replace(templates=[flipped], threshold=-0.25)
    assert changed.templates[0].stages == ()
    assert share_kept(changed) > 0.9


@pytest.mark.parametrize("normalisation", ["l2-hys", "l2", "l1-sqrt", "l1", "none"])
def test_every_normalisation(normalisation):
    detector = train(hogscan.DalalTriggs(6, normalisation=normalisation))
    assert share_kept(detector.replace(threshold=-0.3)) > 0.9


def test_each_shortcut_is_a_setting_of_its_own(rings):
    def scores(**settings):
        return candidates(rings.replace(threshold=-0.5, **settings), ring_scene())[2].tolist()

    exact = candidates(rings.replace(threshold=-0.5), ring_scene(), exact=True)[2].tolist()
    assert scores(integer_gradients=False, early_rejection=False) == exact != scores()
    hopeless = [(row, 1e6, 0) for row, _, _ in rings.templates[0].stages]
    templates = [replace(rings.templates[0], stages=hopeless)]
    assert scores(templates=templates) == []
    assert scores(templates=templates, early_rejection=False) == scores(early_rejection=False)
