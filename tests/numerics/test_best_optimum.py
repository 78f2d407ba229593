"""The defaults reach the best optimum. benchmarks/numerics_optima.py tries many more problems."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from planted_problems import (
    complexity,
    discrepancy,
    hard_problem,
    lowest_complexity,
    lowest_discrepancy,
    unit_rows,
)
from scipy.linalg import block_diag

import fa_teach as fa
from fa_teach.algebra.matrices import leading_eigen
from fa_teach.extraction import discrepancy as ours
from fa_teach.extraction.estimate import Settings
from fa_teach.extraction.newton import newton
from fa_teach.extraction.principal_factor import step
from fa_teach.rotation import ROTATIONS

DISCREPANCIES = {
    "uls": ours.UnweightedLeastSquares,
    "gls": ours.GeneralisedLeastSquares,
    "ml": ours.MaximumLikelihood,
}


@pytest.mark.parametrize("method", DISCREPANCIES)
def test_no_start_of_another_optimiser_does_better(method):
    trapped = 0
    for seed in range(16):
        X, m = hard_problem(seed)
        R, model = np.corrcoef(X.T), fa.fit(X, m, method, quiet=True)
        reached = discrepancy(method, R, model.reproduced.to_numpy())[0]
        assert model.converged
        assert reached <= lowest_discrepancy(method, R, m, n_starts=10) + 1e-7, seed
        single = newton(DISCREPANCIES[method](R, m), 1 - fa.smc(R)[None], Settings())[0]
        trapped += single.value > reached + 1e-6
    assert trapped or method == "uls"  # or these problems would be too easy to prove anything


@pytest.mark.parametrize(
    ("method", "seed", "largest"),
    [("uls", 5004, 30), ("ml", 7036, 14), ("ml", 841212, 12), ("uls", 841689, 12)],
    ids=[
        "a noise factor far stronger than the next",
        "a minimum that few starts reach",
        "the first starts agree on the wrong variable at the bound",
        "the first starts agree on one variable at the bound, and two are better",
    ],
)
def test_a_first_minimum_that_looks_safe_is_not_trusted(method, seed, largest):
    X, m = hard_problem(seed, largest)
    R = np.corrcoef(X.T)
    reached = discrepancy(method, R, fa.fit(X, m, method, quiet=True).reproduced.to_numpy())[0]
    assert reached <= lowest_discrepancy(method, R, m, n_starts=40) + 1e-7


@pytest.mark.parametrize("method", ["gls", "ml"])
def test_one_factor_for_two_unrelated_clusters_takes_the_better(method):
    tight, broad = fa.implied_correlations([0.95] * 3), fa.implied_correlations([0.7] * 14)
    R = block_diag(tight, broad)
    reached = discrepancy(method, R, fa.fit(fa.Correlations(R), 1, method).reproduced.values)[0]
    each = [block_diag(tight, np.eye(14)), block_diag(np.eye(3), broad)]
    assert reached <= min(discrepancy(method, R, Sigma)[0] for Sigma in each) + 1e-9


@pytest.mark.parametrize("rotation", ["varimax", "quartimax", "equamax", "oblimin", "geomin"])
def test_no_start_of_another_optimiser_rotates_better(rotation):
    for seed in range(4):
        A = np.random.default_rng(seed).normal(0, 0.4, (9, 3))  # no structure: many optima
        reached = complexity(rotation, unit_rows(getattr(fa, rotation)(A)[0], A))
        assert reached <= lowest_complexity(rotation, unit_rows(A, A), n_starts=6) + 1e-7


@pytest.mark.parametrize(
    ("rotation", "seed"),
    [("oblimin", 21495), ("oblimin", 21558), ("equamax", 34069), ("equamax", 41241)]
    + [("quartimax", 32853)],
)
def test_a_clear_structure_that_is_not_the_best_is_left(rotation, seed):
    X, m = hard_problem(seed, largest=40)
    A = fa.principal_loadings(fa.reduce(X.corr(), fa.smc(X.corr())), m)
    reached = complexity(rotation, unit_rows(getattr(fa, rotation)(A)[0], A))
    assert reached <= lowest_complexity(rotation, unit_rows(A, A), n_starts=12) + 1e-7


@pytest.mark.parametrize("rotation", ROTATIONS)
def test_a_stationary_start_is_left(rotation):
    simple = np.kron(np.eye(2), [[0.8], [0.7], [0.6]])
    turn = np.array([[1, 1], [1, -1]]) / np.sqrt(2)
    if rotation == "bifactor":  # the same two groups, after a general factor
        simple, turn = np.column_stack([np.full(6, 0.5), simple]), block_diag(1, turn)
    worst = simple @ turn  # the gradient is zero here
    assert_allclose(fa.align(getattr(fa, rotation)(worst)[0], simple), simple, atol=1e-7)


@pytest.mark.parametrize("method", DISCREPANCIES)
def test_derivatives_match_finite_differences(method):
    F = DISCREPANCIES[method](np.asarray(fa.datasets.load("thurstone")), 2)
    d, steps = np.linspace(0.2, 0.6, 9)[None], 1e-6 * np.eye(9)
    here, ahead, behind = F.at(d), F.at(d + steps), F.at(d - steps)
    assert_allclose(F.gradient(here)[0], (ahead.value - behind.value) / 2e-6, atol=1e-6)
    assert_allclose(F.hessian(here)[0], (F.gradient(ahead) - F.gradient(behind)) / 2e-6, atol=1e-5)


def test_newton_finishes_where_the_plain_iteration_would():
    C = fa.datasets.load("lecture5")
    h2 = fa.smc(C)
    for _ in range(3000):
        h2 = np.minimum(step(np.asarray(C), 2, h2)[1], 0.995)
    model = fa.fit(C, 2, quiet=True)
    assert model.n_iter < 150
    assert_allclose(model.communalities, h2, atol=1e-8)


@pytest.mark.parametrize(
    "spectrum",
    [[9, 8, 7], [9, 8, -20, 1], [9, 8, 7, 6.99], [5, 5, 5], [1e6, 1, 0.9], [3, 0, 0]],
    ids=["clear", "large negative", "near tie", "tie", "steep", "low rank"],
)
def test_the_short_cut_to_leading_eigenpairs_is_exact(spectrum):
    rng = np.random.default_rng(0)
    values = np.r_[spectrum, rng.normal(0, 0.01, 70 - len(spectrum)) * bool(spectrum[-1])]
    for V in (np.linalg.qr(rng.standard_normal((70, 70)))[0], np.eye(70)):
        S = V * values @ V.T
        found, vectors = leading_eigen(S, 3)
        assert_allclose(found, np.sort(values)[::-1][:3], atol=1e-8)
        assert_allclose(S @ vectors, vectors * found, atol=1e-8)


@pytest.mark.parametrize("method", ["principal_axis", "uls", "gls", "ml", "alpha"])
def test_a_large_planted_model_is_recovered(method):
    A = np.kron(np.diag([1, 0.9, 0.8]), np.linspace(0.4, 0.9, 30)[:, None])
    model = fa.fit(fa.implied_correlations(A), 3, method, "varimax")
    assert_allclose(model.loadings, A, atol=1e-6)


def test_alpha_rests_where_the_plain_iteration_would_swing_or_creep():
    finished = 0
    for seed in range(25):
        X, m = hard_problem(seed)
        model = fa.fit(X, m, "alpha", quiet=True)
        h = np.sqrt(model.history.iloc[-2].to_numpy())
        values, V = fa.eigen(fa.reduce(X.corr(), h**2) / np.outer(h, h))
        if model.converged:
            again = h**2 * (V[:, :m] ** 2 @ values[:m])
            assert_allclose(np.minimum(again, 0.995), h**2, atol=1e-6)
            finished += model.n_iter > 100
        else:  # two eigenvalues tie for the last place, so there is no resting point
            assert values[m - 1] == pytest.approx(values[m], rel=1e-3)
            assert "More steps will not help" in " ".join(model.warnings)
    assert finished >= 3
