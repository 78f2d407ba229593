"""Rows with gaps: the EM estimate, and what an exploratory analysis does with it."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.stats import multivariate_normal

import fa_teach as fa
from fa_teach.correlations.gaps import em_moments


def deviance(X, mean, S):
    """Row by row, from the normal density of the answers given."""
    total = 0
    for pattern in np.unique(~np.isnan(X), axis=0):
        if pattern.any():
            rows = X[(~np.isnan(X) == pattern).all(axis=1)][:, pattern]
            density = multivariate_normal(mean[pattern], S[np.ix_(pattern, pattern)])
            total += -2 * np.sum(density.logpdf(rows)) - rows.size * np.log(2 * np.pi)
    return total


@pytest.mark.parametrize("seed", range(3))
def test_em_finds_the_maximum_of_the_likelihood(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, 3)) @ (np.eye(3) + 0.5) + [1, 0, -2]
    X[rng.random(X.shape) < 0.25] = np.nan

    def unpack(theta):
        L = np.zeros((3, 3))
        L[np.tril_indices(3)] = theta[3:]
        return theta[:3], L @ L.T

    best = minimize(lambda theta: deviance(X, *unpack(theta)), [1, 0, -2, 2, 1, 1, 1, 0, 1])
    found, (mean, S) = em_moments(X), unpack(best.x)
    assert found.converged
    assert found.deviance == pytest.approx(best.fun)
    assert_allclose(found.mean, mean, atol=1e-4)
    assert_allclose(found.S, S, atol=1e-4)
    units = np.array([1e-4, 1, 1e6])
    assert_allclose(em_moments(X * units).S, found.S * np.outer(units, units))


def test_em_says_when_the_likeliest_matrix_is_singular():
    X = np.random.default_rng(0).normal(size=(40, 3))
    X[:, 2] = X[:, 0] + X[:, 1]
    X[:5, 0] = np.nan
    assert not em_moments(X).converged
    assert em_moments(X, ridge=1).converged


def test_correlations_are_lavaans():
    path = Path(__file__).parent / "reference" / "validity.json"
    C = fa.correlate(fa.datasets.load("bfi").iloc[:400, :10])
    assert_allclose(C, json.loads(path.read_text("utf-8"))["gaps"], atol=1e-4)


@pytest.mark.parametrize("cuts", [None, [0.5], [0.4, 1, 1.6]], ids=str)
def test_gaps_that_depend_on_other_answers_bias_nothing(cuts):
    A, rng = np.kron(np.eye(2), np.full((4, 1), 0.75)), np.random.default_rng(0)
    X = fa.simulate(A, 8000, [[1, 0.5], [0.5, 1]], rng=rng).to_numpy()
    X = np.searchsorted(cuts, X).astype(float) if cuts else X.copy()
    correlate = fa.polychoric if cuts else fa.correlate
    whole = fa.fit(correlate(X), 2, rotation="oblimin")
    urge = (X[:, [0]] + X[:, [4]]) / X.std() + 0.3 * rng.normal(size=X.shape)
    X[(urge > np.quantile(urge, 0.8)) & (np.arange(8) % 4 > 0)] = np.nan
    ours, paired = (fa.fit(correlate(X, r), 2, rotation="oblimin") for r in ("fiml", "pairwise"))
    assert_allclose(ours.phi, whole.phi, atol=0.03)
    assert_allclose(ours.communalities.mean(), whole.communalities.mean(), atol=0.02)
    assert paired.phi.iat[0, 1] < whole.phi.iat[0, 1] - 0.05


@pytest.mark.parametrize("seed", range(6))
def test_few_rows_with_many_gaps_give_a_matrix_that_can_be_factored(seed):
    rng = np.random.default_rng(seed)
    whole = fa.simulate(np.full(rng.integers(8, 20), 0.7), rng.integers(30, 60), rng=rng)
    X = whole.mask(rng.random(whole.shape) < 0.15)
    C = fa.correlate(X)
    assert C.problem is None and len(X.dropna()) < C.n_obs < len(X)
    assert fa.congruence(fa.fit(C, 1).loadings, fa.fit(whole, 1).loadings).item() > 0.98
    assert_allclose(fa.correlate(X.iloc[::-1, ::-1] * 1e5 + 3e7).matrix.iloc[::-1, ::-1], C)


def test_gaps_do_not_hide_a_total():
    X = fa.simulate([0.7] * 4, 100)
    X["total"] = X["x1"] + X["x2"]
    with pytest.raises(fa.InputError, match="x1, x2 and total"):
        fa.fit(X.mask(np.random.default_rng(0).random(X.shape) < 0.05), 1)


@pytest.mark.parametrize("seed", range(3))
def test_em_does_not_creep_when_most_of_a_column_is_missing(seed, monkeypatch):
    """With only y missing, the likeliest moments follow from its regression (Anderson, 1957)."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=400)
    y = 0.6 * x + 0.8 * rng.normal(size=400)
    seen = x > 0.8
    slope, intercept = np.polyfit(x[seen], y[seen], 1)
    monkeypatch.setattr("fa_teach.correlations.gaps.MAX_STEPS", 200)  # plain EM needs hundreds more
    found = em_moments(np.column_stack([x, np.where(seen, y, np.nan)]))
    assert found.converged
    assert found.mean[1] == pytest.approx(intercept + slope * x.mean(), abs=1e-5)
    assert found.S[0, 1] == pytest.approx(slope * x.var(), abs=1e-5)
