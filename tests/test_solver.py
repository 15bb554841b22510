"""The SVM, and the cache of examples that feeds it."""

import numpy as np
import pytest
from sklearn.svm import LinearSVC

import hogscan
from hogscan.training.cache import ExampleCache
from hogscan.training.svm import fit_svm


@pytest.fixture(scope="module")
def problem(colour, grey):
    """HOG windows of two photos, few of one and many of the other, as in mining."""
    random = np.random.default_rng(0)
    windows = [
        photo[y : y + 32, x : x + 32]
        for photo, count in ((colour, 200), (grey, 1000))
        for x, y in random.integers(480, size=(count, 2))
    ]
    return hogscan.DalalTriggs().compute_batch(windows), np.repeat([1.0, -1.0], [200, 1000])


def objective(features, labels, c, weights, bias):
    shortfall = np.maximum(1 - labels * (features.astype(float) @ weights + bias), 0)
    return weights @ weights / 2 + c * shortfall @ shortfall


def peer_objective(features, labels, c):
    # LinearSVC penalises the bias. Centring makes it small, and the scaling makes it cheap.
    centred = features - features.mean(axis=0, dtype=float)
    peer = LinearSVC(C=c, dual=False, tol=1e-6, intercept_scaling=20).fit(centred, labels)
    return objective(centred, labels, c, peer.coef_[0], peer.intercept_[0])


@pytest.mark.parametrize("c", [0.001, 0.01, 0.1, 1, 10])
def test_the_objective_is_within_one_percent_of_linear_svc(problem, c):
    reached = objective(*problem, c, *fit_svm(*problem, c))
    assert reached == pytest.approx(peer_objective(*problem, c), rel=0.01)


def test_a_warm_start_reaches_the_same_objective(problem):
    features, labels = problem
    start = fit_svm(features[::5], labels[::5], 1)
    reached = objective(*problem, 0.1, *fit_svm(features, labels, 0.1, start))
    assert reached == pytest.approx(peer_objective(*problem, 0.1), rel=0.01)


def test_label_zero_leaves_an_example_out(problem):
    features, labels = problem
    used = np.arange(len(labels)) % 3 > 0
    rest = (features[used], labels[used], 0.1)
    reached = objective(*rest, *fit_svm(features, labels * used, 0.1))
    assert reached == pytest.approx(peer_objective(*rest), rel=0.01)


def test_the_features_are_left_as_they_were(problem):
    features = problem[0].copy()
    fit_svm(features, problem[1], 0.01)
    np.testing.assert_array_equal(features, problem[0])


def cache_of(capacity):
    """Its positives lie at 400, so a negative is as hard as its one value is high."""
    template = hogscan.Template((8, 8), np.zeros((1, 1, 1), np.float32))
    cache = ExampleCache(template, capacity, np.ones(1))
    for fold in range(4):
        cache.add(np.float32([400]), 1, fold)
    return cache


def add_negative(cache, value):
    cache.make_room(1)
    cache.add(np.float32([value]), -1, 0, key=value)


def holds(cache, key):
    """Adds the key if it was missing."""
    cache.make_room(1)
    before = len(cache)
    cache.add(np.float32([0]), -1, 0, key)
    return len(cache) == before


def test_a_full_cache_drops_the_easiest_negatives():
    cache = cache_of(40)
    for value in np.random.default_rng(0).permutation(300).tolist():
        add_negative(cache, value)
        assert len(cache) <= 40
    assert cache.positives == 4
    assert all(holds(cache, value) for value in range(280, 300))


def test_a_full_cache_does_not_judge_by_stale_weights():
    cache = cache_of(24)
    cache.template = hogscan.Template((8, 8), -np.ones((1, 1, 1), np.float32))
    for value in range(21):
        add_negative(cache, value)
    assert holds(cache, 19)
    assert not holds(cache, 0)
