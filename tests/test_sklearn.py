"""The transformer, and detectors from linear models."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

import hogscan
from hogscan.sklearn import HOGTransformer
from support import EVERY_WINDOW


@pytest.fixture(scope="module")
def stripes():
    """Noisy 32x24 images of upright and of level stripes, and which is which."""
    y, x = np.mgrid[:24, :32]
    classes = np.arange(20) % 2
    images = np.array([(x, y)[kind] // 4 % 2 * 150 for kind in classes])
    return (images + np.random.default_rng(0).integers(100, size=images.shape)).astype(
        "u1"
    ), classes


def pipeline(**options):
    return Pipeline([("hog", HOGTransformer(**options)), ("model", LogisticRegression())])


def test_lists_arrays_and_flat_rows_give_the_descriptor(stripes):
    images = stripes[0]
    expected = hogscan.DalalTriggs(cell=4, bins=6).compute_batch(images)
    hog = HOGTransformer(cell=4, bins=6)
    assert np.array_equal(hog.fit_transform(images), expected)
    assert np.array_equal(pickle.loads(pickle.dumps(hog)).transform(list(images)), expected)
    assert len(set(hog.get_feature_names_out())) == expected.shape[1]
    flat = clone(hog).set_params(image_shape=(24, 32))
    assert np.array_equal(flat.fit_transform(images.reshape(20, -1)), expected)


def test_grid_search(stripes):
    grid = {"hog__cell": np.array([4, 8]), "hog__kind": ["dalal-triggs", "felzenszwalb"]}
    search = GridSearchCV(pipeline(), grid, cv=2, error_score="raise").fit(*stripes)
    assert search.best_score_ == 1
    assert search.best_estimator_["hog"].descriptor_.cell == search.best_params_["hog__cell"]


def test_bad_batches(stripes):
    images = stripes[0]
    with pytest.raises(NotFittedError):
        HOGTransformer().transform(images)
    with pytest.raises(hogscan.Error, match=r"image 1 is 24x32.*32x24"):
        HOGTransformer().fit_transform([images[0], images[1].T])
    with pytest.raises(hogscan.Error, match="image_shape"):
        HOGTransformer().fit(images.reshape(20, -1))
    with pytest.raises(hogscan.Error, match="kind"):
        HOGTransformer("sift").fit(images)


@pytest.mark.parametrize("kind", ["dalal-triggs", "felzenszwalb"])
@pytest.mark.parametrize("form", [np.asarray, np.ravel, sparse.csr_matrix])
def test_a_detector_scores_as_its_linear_model(stripes, kind, form):
    fitted = pipeline(kind=kind).fit(*stripes)
    hog, model = fitted
    detector = hogscan.Detector.from_linear(
        form(model.coef_), model.intercept_, descriptor=hog.descriptor_, window=hog.window_
    )
    found = detector.detect(stripes[0][1], max_size=24, features=True, **EVERY_WINDOW)
    assert found.scores == pytest.approx(fitted.decision_function(stripes[0][1:2]), abs=1e-3)
    assert found.scores == pytest.approx(model.decision_function(found.features), abs=1e-3)


@pytest.mark.parametrize(
    ("coef", "message"), [(np.ones((1, 100)), "3780.*100"), (np.ones((2, 1890)), "one row")]
)
def test_coefficients_that_do_not_fit(coef, message):
    with pytest.raises(hogscan.Error, match=message):
        hogscan.Detector.from_linear(coef, 0, descriptor=hogscan.DalalTriggs(), window=(64, 128))
