"""The library runs each lesson's file, and the lesson's pointer to it works."""

import inspect
import re
import sys

import nbformat
import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from numpy.testing import assert_allclose
from scipy.optimize import minimize

import fa_teach as fa
from autograder.notebooks import masters
from fa_teach.confirmatory import incomplete, levels, likelihood, ordinal, robust
from fa_teach.extraction import principal_components, principal_factor, reduced_correlation
from fa_teach.extraction.principal_factor import step
from fa_teach.reliability import coefficients
from fa_teach.rotation import oblique, orthogonal
from fa_teach.scores import weights
from fa_teach.validity import measures

X = fa.datasets.load("holzinger1939")
SCHOOL = fa.datasets.groups("holzinger1939")
RATINGS = X.rank(pct=True).mul(3).apply(np.ceil)
GAPS = X.mask(np.random.default_rng(0).random(X.shape) < 0.05)
THEORY = """
spatial =~ visual + cubes + lozenges
verbal  =~ paragraph + sentence + word_meaning
speed   =~ addition + counting + capitals
"""
HIERARCHY = THEORY + "g =~ spatial + verbal + speed"

# For each lesson's file: calls by a user, and the functions of that file that each must run.
RUNS = {
    principal_components: {
        "fa.fit(X, 3, 'principal_component')": "principal_loadings",
        "fa.fit(X, 3)": "principal_loadings",
        "fa.principal_loadings(X.corr(), 3)": "principal_loadings",
    },
    reduced_correlation: {"fa.fit(X, 3)": "reduce smc starting_communalities"},
    principal_factor: {
        "fa.fit(X, 3)": "step",
        "fa.principal_factor_steps(X.corr(), 3)": "step iterate misfit",
    },
    orthogonal: {
        "fa.fit(X, 3, rotation='varimax')": "varimax best_angle turn unit_rows row_lengths",
        "fa.fit(X, 3).rotate('quartimax')": "varimax best_angle turn",
        "fa.fit(X, 3, rotation='equamax', normalize=False)": "varimax best_angle turn",
        "fa.varimax(fa.fit(X, 2).loadings)": "varimax best_angle turn",
        "fa.varimax_criterion(np.eye(2))": "criterion",
    },
    weights: {
        "fa.fit(X, 3).scores(X)": "regression",
        "fa.fit(X, 3).scores(X, 'bartlett')": "bartlett",
        "fa.fit(X, 3).scores(X, 'anderson_rubin')": "anderson_rubin",
        "fa.regression_weights(np.ones((2, 2)), [1, 1])": "regression",
    },
    oblique: {
        "fa.fit(X, 3, rotation='oblimin')": "quartimin slant",
        "fa.fit(X, 3, rotation='geomin')": "geomin slant",
        "fa.fit(X, 3, rotation='promax')": "promax_target aim slant",
    },
    coefficients: {
        "fa.cronbach_alpha(X)": "alpha_of",
        "fa.omega(X, 3)": "omega_total omega_hierarchical second_order schmid_leiman",
    },
    likelihood: {
        "fa.cfa(X, THEORY)": "implied_covariances discrepancy slopes",
        "fa.cfa(X, THEORY).modification_indices": "modification_index expected_change",
    },
    levels: {
        "fa.invariance(X, THEORY, SCHOOL)": (
            "levels_up_to implied_means discrepancy slopes_through_means pooled"
        )
    },
    robust: {
        "fa.cfa(X, THEORY, 'mlmv').estimates": "sandwich meat",
        "fa.cfa(X, THEORY, 'mlmv').test": "third_layer traces moments_of_T scaled_and_shifted",
    },
    ordinal: {"fa.cfa(RATINGS, THEORY, 'wlsmv')": "discrepancy derivatives jacobian"},
    incomplete: {"fa.cfa(GAPS, THEORY, 'mlmv').test": "discrepancy derivatives spread"},
    measures: {
        "fa.composite_reliability(fa.cfa(X, THEORY))": "share_of_sum",
        "fa.average_variance_extracted(fa.cfa(X, THEORY))": "ave",
        "fa.htmt(X, THEORY)": "htmt",
        "fa.general_factor(fa.cfa(X, HIERARCHY))": "ecv",
    },
}


def functions_run(call, module):
    names = set()

    def note(frame, event, _):
        if event == "call" and frame.f_globals is vars(module):
            names.add(frame.f_code.co_name)

    before = sys.getprofile()
    sys.setprofile(note)
    try:
        eval(call)
    finally:
        sys.setprofile(before)
    return names


@pytest.mark.parametrize("module", RUNS, ids=lambda module: module.__name__)
def test_the_library_runs_every_function_of_a_lesson_s_file(module):
    for call, needed in RUNS[module].items():
        assert set(needed.split()) <= functions_run(call, module), call
    functions = inspect.getmembers(module, inspect.isfunction)
    defined = {name for name, function in functions if function.__module__ == module.__name__}
    assert defined <= set(" ".join(RUNS[module].values()).split())


@pytest.mark.parametrize("gamma", [0, 1, 2.5])
def test_no_angle_beats_the_best_angle(gamma):
    def height(L):
        return np.sum(L**4) - gamma / len(L) * np.sum(np.sum(L**2, axis=0) ** 2)

    for A in np.random.default_rng(0).normal(0.2, 0.4, (5, 8, 2)):
        searched = max(height(orthogonal.turn(A, theta)) for theta in np.radians(range(90)))
        assert height(orthogonal.turn(A, orthogonal.best_angle(A, gamma))) >= searched - 1e-12


def test_the_score_of_every_kind_of_parameter_matches_finite_differences():
    fit = fa.cfa(X, HIERARCHY, "ml")._fit
    (at,), (group,) = fit.tables, fit.problem.groups
    rows, columns = np.triu_indices(at.one, m=at.one + 1)
    allowed = (columns != at.one - 1) | (rows >= at.p)  # no test loads on g directly
    cells = rows[allowed], columns[allowed]
    values = at.table[cells] + np.random.default_rng(0).uniform(0, 0.05, len(cells[0]))

    def log_likelihood(values):
        return -len(X) / 2 * group.sample.discrepancy(at.with_values(cells, values))

    steps = 1e-6 * np.eye(len(values))
    expected = [(log_likelihood(values + h) - log_likelihood(values - h)) / 2e-6 for h in steps]
    assert_allclose(group.sample.score(at.with_values(cells, values), cells), expected, atol=1e-5)


@pytest.mark.parametrize("tiny", [1, 2])
def test_anderson_rubin_scores_stay_uncorrelated_when_a_specific_variance_is_tiny(tiny):
    for seed in range(10):
        A = np.random.default_rng(seed).uniform(-0.5, 0.5, (9, 4))
        A[:tiny] *= np.sqrt(1 - 1e-8) / np.linalg.norm(A[:tiny], axis=1, keepdims=True)
        d = 1 - np.sum(A**2, axis=1)
        R = A @ A.T + np.diag(d)
        B = fa.anderson_rubin_weights(R, A, d)
        assert_allclose(B.T @ R @ B, np.eye(4), atol=1e-6)


@pytest.fixture(scope="module", params=[("thurstone", 3), ("harman74", 4), ("bfi", 5)], ids=str)
def model(request):
    name, m = request.param
    return fa.fit(fa.datasets.load(name), m)


def test_principal_components(model):
    C, m = model.correlations, model.n_factors
    assert_allclose(fa.fit(C, m, "principal_component").loadings, fa.principal_loadings(C, m))


def test_the_principal_factor_iteration(model):
    R = np.asarray(model.correlations)
    h2 = fa.smc(R)
    for _ in range(300):
        A, h2 = step(R, model.n_factors, h2)
    assert_allclose(model.loadings, A * np.sign(A.sum(axis=0)), atol=1e-7)


def test_varimax_by_pairs_of_axes(model):
    swept = orthogonal.varimax(model.loadings.to_numpy(), sweeps=30)
    found = model.rotate("varimax").loadings
    assert_allclose(fa.align(swept, found), found, atol=1e-8)


@pytest.mark.parametrize(("name", "criterion"), [("oblimin", "quartimin"), ("geomin", "geomin")])
def test_oblique_axes_by_a_general_optimiser(name, criterion):
    A = fa.fit(fa.datasets.load("thurstone"), 3).rotate("varimax").loadings.to_numpy()

    def pattern(x):
        U = x.reshape(3, 3)
        return oblique.slant(A, U / np.linalg.norm(U, axis=0))[0]

    end = minimize(
        lambda x: getattr(oblique, criterion)(pattern(x))[0], np.eye(3).ravel(), tol=1e-8
    )
    found = getattr(fa, name)(A, normalize=False).pattern
    assert_allclose(fa.align(pattern(end.x), found), found, atol=1e-5)


def test_score_weights(model):
    R, A, d = map(np.asarray, (model.correlations, model.loadings, model.uniquenesses))
    assert_allclose(model.weights("regression"), weights.regression(R, A), atol=1e-10)
    assert_allclose(model.weights("anderson_rubin"), weights.anderson_rubin(R, A, d), atol=1e-10)


@pytest.mark.parametrize(
    ("chapter", "function"),
    [
        (4, "principal_loadings"),
        (5, "smc"),
        (6, "step"),
        (7, "best_angle"),
        (8, "bartlett"),
        (9, "slant"),
        (14, "schmid_leiman"),
        (15, "discrepancy"),
        (16, "implied_means"),
        (18, "htmt"),
    ],
)
def test_a_lesson_ends_with_a_command_that_shows_its_file(chapter, function):
    [path] = masters.COURSE.glob(f"{chapter:02}_*/lesson.ipynb")
    [name] = re.findall(r"`(fa\.[\w.]+)\?\?`", nbformat.read(path, as_version=4).cells[-1].source)
    shown = InteractiveShell(user_ns={"fa": fa}).object_inspect_text(name, detail_level=1)
    assert f"Lesson {chapter:02}" in shown
    assert function in shown
