"""Window scores and the pyramid against the NumPy reference, on every target."""

import numpy as np
import pytest

import reference
from hogscan import DalalTriggs, Felzenszwalb
from support import EVERY_WINDOW, candidates, random_detector, reference_of

GEOMETRIES = {
    "dalal": (DalalTriggs(), (32, 48)),
    "dalal-10-5": (DalalTriggs(10, block_stride=5), (30, 40)),
    "dalal-6x8": (DalalTriggs((6, 8), bins=7), (30, 40)),
    "felzenszwalb-8": (Felzenszwalb(8), (32, 48)),
    "felzenszwalb-5": (Felzenszwalb(5), (35, 30)),
    "felzenszwalb-6-colour": (Felzenszwalb(6, colour=True), (36, 36)),
}
EACH_GEOMETRY = pytest.mark.parametrize(
    ("descriptor", "window"), GEOMETRIES.values(), ids=GEOMETRIES
)
BOTH = pytest.mark.parametrize(
    "descriptor", [DalalTriggs(), Felzenszwalb(8, colour=True)], ids=["dalal", "felzenszwalb"]
)


def score_errors(detector, image, stride, padding=0, index=0, scale=1, threads=None):
    """Of one template on one level, after checking that it has just the reference's windows."""
    template, descriptor = detector.templates[index], detector.descriptor
    size = template.size * scale
    windows, _, scores = candidates(
        detector, image, min_size=size, max_size=size, stride=stride, padding=padding,
        threads=threads, exact=True, **EVERY_WINDOW,
    )  # fmt: skip
    own = windows["template_index"] == index
    corners = windows[own][["x", "y"]].tolist()
    level = image if scale == 1 else reference.pyramid_level(image, scale)
    expected = reference.window_scores(
        reference_of(descriptor), descriptor.step, level, template.window, template.weights,
        template.bias, stride, padding,
    )  # fmt: skip
    assert sorted(corners) == sorted(expected)
    return abs(scores[own] - [expected[corner] for corner in corners])


@EACH_GEOMETRY
@pytest.mark.parametrize(("stride", "padding"), [(8, 0), (3, 4), (5, 7), (6, 12), (16, 9)])
def test_strides_and_padding(target, colour, descriptor, window, stride, padding):
    detector = random_detector(descriptor, [window])
    assert score_errors(detector, colour[90:151, 180:251], stride, padding).max() < 5e-4


@BOTH
def test_every_partial_vector_of_windows(target, grey, descriptor):
    detector = random_detector(descriptor)
    for width in range(32, 330, 7):
        assert score_errors(detector, grey[120:177, 150 : 150 + width], 8).max() < 5e-4


@BOTH
def test_templates_of_different_sizes_share_a_level(target, photo, descriptor):
    windows = [(32, 48), (72, 24), (24, 64), (40, 40)]
    detector = random_detector(descriptor, windows, object_box=(0, 0, 24, 24))
    for index in range(len(windows)):
        assert score_errors(detector, photo[60:161, 170:293], 4, 8, index).max() < 5e-4


@BOTH
@pytest.mark.parametrize(("width", "stride"), [(1401, 8), (1531, 12), (2900, 8)])
def test_wide_images_have_no_seams_between_tiles(target, colour, descriptor, width, stride):
    image = np.hstack([colour[100:159]] * 6)[:, :width]
    assert score_errors(random_detector(descriptor), image, stride, 5).max() < 5e-4


@BOTH
def test_a_level_shared_by_many_threads_has_no_seams(target, grey, descriptor):
    assert (
        score_errors(random_detector(descriptor), grey[:301, :277], 8, 8, threads=16).max() < 5e-4
    )


SCALES = pytest.mark.parametrize("scale", [0.4, 0.75, 1.05, 1.5, 1.83, 1.9, 2, 3.1, 4, 5.3])


def level_and_reference(image, scale):
    """The 3x3 cells of a 90x90 level. Their colour channels show its pixels almost directly."""
    detector = random_detector(
        Felzenszwalb(3, colour=True), [(90, 90)], max_size=90 * scale, min_size=90 * scale
    )
    image = image[: round(90 * scale), : round(90 * scale)]
    (features,) = detector.detect(image, features=True, **EVERY_WINDOW).features
    expected = reference.felzenszwalb(reference.pyramid_level(image, scale), 3, colour=True)
    return features.reshape(30, 30, 35), expected


@SCALES
def test_levels_are_area_averages(target, photo, scale):
    cells, expected = level_and_reference(photo[20:, 30:], scale)
    grey_levels = 255 * abs(cells - expected)[..., 31]
    # From 1.84 up, levels come from a rounded and slightly blurred octave.
    assert grey_levels.mean() < (0.05 if scale < 1.84 else 1.2)


@SCALES
def test_detail_too_fine_for_a_level_does_not_alias(target, scale):
    noise = np.random.default_rng(0).integers(256, size=(480, 480), dtype=np.uint8)
    magnitude, expected = ((c[..., 34] ** 2).mean() for c in level_and_reference(noise, scale))
    assert 0.7 < magnitude / expected < 1.05


@SCALES
def test_scores_on_a_resampled_level(target, colour, scale):
    side = round(90 * scale)
    image = colour[: side + 1, -side:]
    errors = score_errors(random_detector(DalalTriggs()), image, 8, scale=scale)
    assert np.median(errors) < (0.002 if scale < 1.84 else 0.012)


def test_levels_rise_by_the_scale_step_until_no_window_fits(grey):
    detector = random_detector(Felzenszwalb(), object_box=(4, 8, 28, 40))
    windows, boxes, _ = candidates(detector, grey[:200, :300], scale_step=1.3, **EVERY_WINDOW)
    np.testing.assert_allclose(np.unique(windows["scale"]), 1.3 ** np.arange(6))
    corners = np.column_stack([windows["x"], windows["y"]] * 2)
    expected = (corners + np.array([4, 8, 28, 40])) * windows["scale"][:, None]
    np.testing.assert_allclose(boxes, expected, rtol=1e-6)


@EACH_GEOMETRY
def test_features_times_weights_give_the_scores(target, colour, descriptor, window):
    detector = random_detector(descriptor, [window, window[::-1], (2 * window[0], window[1])])
    found = detector.detect(
        colour, region=(150, 40, 321, 193), min_size=28, scale_step=1.6, stride=12, padding=7,
        features=True, **EVERY_WINDOW,
    )  # fmt: skip
    assert set(found.templates) == {0, 1, 2}
    for index, template in enumerate(detector.templates):
        own, count = found.templates == index, template.weights.size
        scores = found.features[own, :count] @ template.weights.ravel() + template.bias
        np.testing.assert_allclose(scores, found.scores[own], rtol=0, atol=1e-5)
        assert not found.features[own, count:].any()


@pytest.mark.parametrize("stride", [8, 16])
def test_the_border_prior_follows_the_share_outside(grey, stride):
    plain = random_detector(Felzenszwalb(), object_box=(4, 8, 28, 40), padding=16, stride=stride)
    (windows, boxes, scores), (others, _, raised) = (
        candidates(detector, grey[:90, :150], max_size=32, **EVERY_WINDOW)
        for detector in (plain, plain.replace(border_prior=3))
    )
    past = np.hstack([-boxes[:, :2], boxes[:, 2:] - (150, 90)]).clip(0) / (24, 32, 24, 32)
    deepest, others_sum = past.max(axis=1), past.sum(axis=1) - past.max(axis=1)
    expected = (scores + 3 * (deepest.clip(max=1 / 3) - 2 * others_sum).clip(0))[
        np.argsort(windows)
    ]
    np.testing.assert_allclose(raised[np.argsort(others)], expected, atol=1e-5)


def test_the_grey_prior_is_added_where_there_is_no_colour(grey, colour):
    plain = random_detector(Felzenszwalb())
    for image, added in [(colour, 0), (grey, 2), (np.dstack([grey] * 3), 2)]:
        scores, raised = (
            candidates(detector, image[:90, :150], **EVERY_WINDOW)[2]
            for detector in (plain, plain.replace(grey_prior=2))
        )
        np.testing.assert_allclose(raised, scores + added, atol=1e-5)
