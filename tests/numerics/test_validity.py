"""Reliability and validity: against semTools and psych, and against planted models."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import t

import fa_teach as fa

R = json.loads((Path(__file__).parent / "reference" / "validity.json").read_text("utf-8"))


def cases(kind):
    return pytest.mark.parametrize("case", R[kind], ids=lambda case: case.get("data"))


def matrix(case):
    data = fa.datasets.load(case["data"])
    return data if isinstance(data, fa.Correlations) else fa.correlate(data.dropna())


def close(ours, theirs):
    if isinstance(theirs, dict):
        ours, theirs = ours[list(theirs)], list(theirs.values())
    assert_allclose(ours, theirs, atol=1e-4)


def standard_error(estimate, high, n):
    return (1 - estimate) * np.log((1 - estimate) / (1 - high)) / t.ppf(0.975, n - 1)


@cases("scales")
def test_each_scale(case):
    C = matrix(case)
    model = fa.cfa(C, case["model"])
    close(fa.composite_reliability(model), case["standardised"])
    close(fa.composite_reliability(model, raw=C.sd is not None), case["raw"])
    close(fa.average_variance_extracted(model), case["ave"])
    table = np.array(case["phi"], float)
    np.fill_diagonal(table, np.sqrt(list(case["ave"].values())))
    close(fa.fornell_larcker(model), table)
    if case["htmt"]:
        close(fa.htmt(C, case["model"]), np.where(np.eye(len(table)), np.nan, case["htmt"]))


@cases("scales")
def test_the_interval_of_alpha_from_covariances(case):
    C, (items, alpha, se) = matrix(case), case["alpha"].values()
    sd = np.ones(len(items)) if C.sd is None else C.sd[items]
    high = fa.alpha_interval(fa.Correlations(C.matrix.loc[items, items], C.n_obs, sd=sd))[1]
    close(standard_error(alpha, high, C.n_obs), se)


@cases("general")
def test_a_general_factor(case):
    C, theirs = matrix(case), dict(case["shares"])
    found = fa.general_factor(fa.cfa(C, case["model"]), raw=C.sd is not None)
    close([found.omega_hierarchical, found.ecv], [theirs.pop("g"), case["ecv"]])
    close(found.omega_total, theirs.pop("total"))
    column = "omega_hierarchical_subscale" if case["kind"] == "bifactor" else "omega_total"
    close(found.subscales[column], theirs)


@cases("errors")
def test_the_interval_of_composite_reliability(case):
    C = matrix(case)
    C = fa.Correlations(C, sd=np.ones(len(C.names)) if C.sd is None else C.sd)
    high = fa.composite_interval(fa.cfa(C, case["model"]), raw=True).loc["f", "high"]
    close(standard_error(case["estimate"], high, C.n_obs), case["se"])


@cases("ratings")
def test_the_reliability_of_a_sum_of_ratings(case):
    X = fa.datasets.load("bfi").dropna().apply(lambda x: np.searchsorted(case["cuts"], x, "right"))
    model = fa.cfa(X, case["model"], "wlsmv")
    close(fa.composite_reliability(model, raw=True), case["raw"])
    close(fa.average_variance_extracted(model), case["ave"])


@cases("ecv")
def test_exploratory_ecv(case):
    assert fa.omega(matrix(case), case["m"]).ecv == pytest.approx(case["ecv"], abs=1e-3)


def test_correlated_factors_have_no_general_factor():
    with pytest.raises(fa.InputError, match="no general factor"):
        fa.general_factor(fa.cfa(matrix(R["scales"][0]), R["scales"][0]["model"]))


@pytest.mark.parametrize("seed", range(4))
def test_reversing_items_changes_no_measure(seed):
    X, written = fa.datasets.load("holzinger1939"), R["scales"][0]["model"]
    turned = X * np.random.default_rng(seed).choice([-1, 1], 9)
    for measure in (fa.composite_reliability, fa.average_variance_extracted):
        close(measure(fa.cfa(turned, written)), measure(fa.cfa(X, written)))
    close(fa.htmt(turned, written), fa.htmt(X, written))


@pytest.mark.parametrize("gaps", [0, 0.15])
def test_the_interval_of_alpha_covers_the_truth_with_heavy_tails(gaps):
    """Normal theory covers it in about 80% of such samples."""
    a, rng, covered = np.array([0.8, 0.7, 0.6, 0.5, 0.5]), np.random.default_rng(0), 0
    truth = fa.cronbach_alpha(fa.implied_correlations(a))
    for _ in range(200):
        X = fa.simulate(a, 300, rng=rng) * rng.choice([1, 2.5], (300, 1), p=[0.85, 0.15])
        low, high = fa.alpha_interval(X.mask(rng.random(X.shape) < gaps))
        covered += low < truth < high
    assert 180 <= covered <= 198


@pytest.mark.parametrize(("cross", "phi"), [(0, 0.5), (0.25, 0.3), (-0.35, 0.3), (-0.5, 0.8)])
def test_reliability_is_a_sums_squared_correlation_with_its_factor(cross, phi):
    A, Phi = np.repeat(0.7 * np.eye(2), 4, axis=0), np.array([[1, phi], [phi, 1]])
    A[0, 1] = cross
    rng, n = np.random.default_rng(0), 200_000
    factors = rng.multivariate_normal([0, 0], Phi, n)
    X = factors @ A.T + rng.normal(size=(n, 8)) * np.sqrt(1 - np.diag(A @ Phi @ A.T))
    planted = np.diag(np.corrcoef(X @ np.sign(A), factors, rowvar=False), 2) ** 2
    written = "f =~ x1 + x2 + x3 + x4; g =~ x5 + x6 + x7 + x8" + (" + x1" if cross else "")
    model = fa.cfa(fa.implied_correlations(A, Phi, n_obs=500), written)
    assert_allclose(fa.composite_reliability(model), planted, atol=0.005)
