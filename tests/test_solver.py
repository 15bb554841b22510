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
    """An example's score is its one value."""
    return ExampleCache(hogscan.Template((8, 8), np.ones((1, 1, 1), np.float32)), capacity)


def holds(cache, key):
    """Adds the key if it was missing."""
    before = len(cache)
    cache.add(np.float32([0]), -1, 0, key)
    return len(cache) == before


def test_a_full_cache_drops_the_easiest_negatives():
    cache = cache_of(40)
    for fold in range(4):
        cache.add(np.float32([-1000 - fold]), 1, fold)
    for score in np.random.default_rng(0).permutation(300).tolist():
        cache.add(np.float32([score]), -1, 0, key=score)
        assert len(cache) <= 40
    positives = [cache.positive_scores(cache.template, fold).tolist() for fold in range(4)]
    assert positives == [[-1000], [-1001], [-1002], [-1003]]
    assert all(holds(cache, score) for score in range(280, 300))


def test_a_dropped_example_may_be_mined_again():
    cache = cache_of(20)
    for score in range(21):
        cache.add(np.float32([score]), -1, 0, key=score)
    assert holds(cache, 19)
    assert not holds(cache, 0)
