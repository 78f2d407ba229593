"""The default suits the data: which estimator is chosen, and what is concluded with it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal

import fa_teach as fa
from fa_teach.confirmatory import Flaw

PUPILS, SCHOOL = fa.datasets.load("holzinger1939"), fa.datasets.groups("holzinger1939")
THREE = """vision =~ visual + cubes + lozenges
verbal =~ paragraph + sentence + word_meaning
speed =~ addition + counting + capitals"""
FIFTEEN = {f"f{j + 1}": [f"x{5 * j + i + 1}" for i in range(5)] for j in range(3)}
EIGHT = {"f": ["x1", "x2", "x3", "x4"], "g": ["x5", "x6", "x7", "x8"]}
A = np.repeat(np.eye(2), 4, axis=0) * 0.7
SKEWED = [-2.0, -1.5, -0.9, -0.2]


def answers(name):
    return pd.read_csv(Path(__file__).parent / "reference" / "answers" / f"{name}.csv")


def planted(n, seed, lead=0.0):
    return fa.simulate(A, n, [[1, 0.5], [0.5, 1]], rng=np.random.default_rng(seed)) + 0.7 * lead


def cut(X, thresholds):
    return X.map(lambda x: np.searchsorted(thresholds, x)).astype(float)


def at_random(X, share=0.1):
    return X.mask(np.random.default_rng(0).random(X.shape) < share)


def after_low_answers(X):
    """Those who are low on x1 and x2 leave out most of the others."""
    low = (X["x1"] + X["x2"]).rank(pct=True).to_numpy()[:, None] < 0.35
    skipped = low & (np.random.default_rng(0).random(X.shape) < 0.7) & (np.arange(8) > 1)
    return X.mask(skipped)


X = planted(600, 0)
HEAVY = X / np.sqrt(np.random.default_rng(0).chisquare(6, (600, 1)))


@pytest.mark.parametrize(
    ("data", "estimator", "missing", "words"),
    [
        (X, "ml", None, "close enough to normal"),
        (cut(X, [-1.5, -0.5, 0.5, 1.5]), "ml", None, "close enough to normal"),
        (X.reindex(range(605)), "ml", "listwise", "close enough to normal"),
        (fa.correlate(HEAVY), "ml", None, "a matrix"),
        (HEAVY, "mlmv", None, "tails are heavy"),
        (at_random(X), "mlmv", "fiml", "Every answer given is used"),
        (cut(X, [0]), "wlsmv", None, "two possible answers"),
        (cut(X, [-1, 0, 1]), "wlsmv", None, "coarse"),
        (cut(X, SKEWED), "wlsmv", None, "skewed"),
        (cut(X, SKEWED)[:150], "mlmv", None, "needs 200 rows"),
        (at_random(cut(X, SKEWED)), "wlsmv", "pairwise", "both its answers"),
        (after_low_answers(cut(X, SKEWED)), "wlsmv", "impute", "depend on the other answers"),
    ],
)
def test_the_estimator_suits_the_data_and_the_model_says_why(data, estimator, missing, words):
    model = fa.cfa(data, EIGHT)
    assert (model.estimator, model.missing) == (estimator, missing)
    assert words in str(model.method)
    assert model.method.name in " ".join(repr(model).split())


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (fa.correlate(X), ["mlr"], "needs raw data"),
        (X, ["gls"], "estimator"),
        (X, ["wlsmv"], "at most 20"),
        (at_random(X), ["mlr", "pairwise"], "'fiml' and 'listwise'"),
        (X.assign(x3=np.nan), [], "no answers to x3"),
        (X.assign(x1=X.x1[:300], x2=X.x2[300:]), [], "answer both x1 and x2"),
        (at_random(X[:12], 0.2), [], "too few rows"),
        (at_random(X, 0.6), [None, "listwise"], "too few rows"),
    ],
)
def test_what_an_estimator_cannot_do_is_named(data, options, words):
    with pytest.raises(fa.InputError, match=words):
        fa.cfa(data, EIGHT, *options)


def test_too_many_variables_for_a_correction_are_fitted_plainly_with_a_warning():
    wide = at_random(fa.simulate(np.full(101, 0.6), 400, rng=np.random.default_rng(0)), 0.001)
    with pytest.warns(UserWarning, match="at most 100 variables"):
        assert fa.cfa(wide, {"f": list(wide)}).missing == "listwise"
    with pytest.raises(fa.InputError, match="at most 100 variables"):
        fa.cfa(wide, {"f": list(wide)}, "mlr")


@pytest.mark.parametrize("name", ["extreme_responders", "skewed_fair_groups"])
def test_a_true_model_that_plain_maximum_likelihood_rejects_is_kept(name):
    assert fa.cfa(answers(name), FIFTEEN, "ml").test.p_value < 0.05
    assert fa.cfa(answers(name), FIFTEEN).test.p_value > 0.05


def test_gaps_do_not_shrink_the_factor_correlations_and_every_row_gets_a_score():
    data = answers("missing_at_random")
    model = fa.cfa(data, FIFTEEN)
    assert_allclose(model.phi.to_numpy()[[0, 0, 1], [1, 2, 2]], [0.36, 0.37, 0.41], atol=0.005)
    assert model.scores(data).notna().all(axis=None)


def test_nor_do_gaps_in_skewed_ratings():
    ratings = cut(planted(6000, 1), SKEWED)
    model = fa.cfa(after_low_answers(ratings), EIGHT)
    assert model.phi.iloc[0, 1] == pytest.approx(0.5, abs=0.03)
    assert_allclose(model.loadings, A, atol=0.05)


def test_the_likelihood_with_gaps_is_that_of_each_rows_own_answers():
    data = at_random(X[:80] * np.arange(1, 9))
    model = fa.cfa(data, EIGHT, "ml")
    sd = (model.estimates["estimate"] / model.estimates["standardised"]) ** 0.5
    sd = sd[[f"{name} ~~ {name}" for name in data]].to_numpy()
    Sigma, total = model.reproduced.to_numpy() * np.outer(sd, sd), 0
    rows = [(row, ~np.isnan(row)) for row in data.to_numpy()]
    weights = np.zeros((len(rows), 8, 8))
    for weight, (_, o) in zip(weights, rows, strict=True):
        weight[np.ix_(o, o)] = np.linalg.inv(Sigma[np.ix_(o, o)])
    mu = np.linalg.solve(weights.sum(axis=0), np.einsum("nij,nj->i", weights, data.fillna(0)))
    for row, o in rows:
        total += multivariate_normal.logpdf(row[o], mu[o], Sigma[np.ix_(o, o)])
    assert model.aic == pytest.approx(-2 * total + 2 * 25)


@pytest.mark.parametrize("data", [HEAVY, at_random(X), cut(X, SKEWED)], ids=range(3))
def test_a_robust_fit_ignores_units_and_the_order_of_rows_and_variables(data):
    model = fa.cfa(data, EIGHT)
    backwards = {name: items[::-1] for name, items in reversed(EIGHT.items())}
    other = fa.cfa(data[::-1] * 10.0 ** np.arange(-3, 5) + 7, backwards)
    assert other.test.chi2 == pytest.approx(model.test.chi2, rel=1e-4)
    assert_allclose(other.loadings.loc[list(X), list(EIGHT)], model.loadings, atol=1e-5)


@pytest.mark.parametrize("data", [HEAVY, at_random(X), cut(X, SKEWED)], ids=range(3))
def test_a_robust_modification_index_finds_a_planted_loading(data):
    model = fa.cfa(data.assign(x4=data["x8"]), {"f": list(X)[:4], "g": list(X)[4:7]})
    assert model.modification_indices.index[0] == "g =~ x4"


def test_a_factor_points_the_way_of_most_items_in_one_group_and_across_groups():
    turned = PUPILS.assign(paragraph=-PUPILS["paragraph"])
    model = fa.cfa(turned, THREE)
    assert_allclose(model.phi, fa.cfa(PUPILS, THREE).phi, atol=1e-6)
    assert model.estimates.loc["verbal =~ paragraph", "estimate"] == pytest.approx(-1)
    means = [fa.invariance(data, THREE, SCHOOL).latent_means for data in (turned, PUPILS)]
    assert_allclose(*means, atol=1e-5)


def test_a_second_order_factor_over_three_fits_as_they_do():
    higher = THREE + "\ng =~ vision + verbal + speed"
    model, plain = fa.cfa(PUPILS, higher), fa.cfa(PUPILS, THREE)
    gamma, pairs = model.second_order["g"], np.triu_indices(3, 1)
    assert_allclose(np.outer(gamma, gamma)[pairs], plain.phi.to_numpy()[pairs], atol=1e-6)
    assert_allclose(model.scores(PUPILS), plain.scores(PUPILS), atol=1e-5)
    found = fa.invariance(PUPILS, higher, SCHOOL)
    assert found.table["df"].tolist() == [48, 56, 62, 71]
    assert found.test("configural").chi2 == pytest.approx(115.851, abs=1e-3)


@pytest.mark.parametrize(
    ("r", "flaw"),
    [((0.8, 0.8, 0.5), Flaw.NEGATIVE_VARIANCE), ((0.4, 0.4, -0.3), Flaw.NOT_CONVERGED)],
)
def test_a_failed_fit_still_shows_its_estimates(r, flaw):
    C = fa.Correlations([[1, r[0], r[1]], [r[0], 1, r[2]], [r[1], r[2], 1]], 200)
    with pytest.raises(fa.ModelError) as caught:
        fa.cfa(C, "f =~ x1 + x2 + x3")
    error = caught.value
    assert error.flaw is flaw
    assert "f =~ x1" in error.__notes__[0]
    assert "no result" in repr(error.model)
    assert error.model.communalities.max() > 1
    if flaw is Flaw.NEGATIVE_VARIANCE:
        assert error.model.communalities["x1"] == pytest.approx(0.8 * 0.8 / 0.5)


def test_skewed_fair_groups_can_be_compared():
    found = fa.invariance(answers("skewed_fair_groups"), FIFTEEN, "g")
    assert found.holds in ("scalar", "strict")
    assert "can be compared" in found.verdict


def test_two_biased_items_are_named_though_cfi_hardly_falls():
    data = answers("two_biased_items")
    found = fa.invariance(data, FIFTEEN, "g")
    assert found.table.loc["scalar", "delta_cfi"] > -0.01
    assert (found.holds, found.fails, set(found.biased_items)) == ("metric", "scalar", {"x1", "x2"})
    assert found.differences.empty
    partial = fa.invariance(data, FIFTEEN, "g", found.biased)
    assert partial.holds in ("scalar", "strict")
    assert ("b", "f1") not in partial.differences.index


@pytest.mark.parametrize("thresholds", [[0], [-0.5, 0.6], SKEWED], ids=len)
def test_ratings_give_the_planted_lead_and_name_a_biased_item(thresholds):
    first, second = planted(2000, 2), planted(2000, 3, lead=0.4)
    second["x3"] -= 0.6
    data, groups = cut(pd.concat([first, second]), thresholds), np.repeat(["a", "b"], 2000)
    found = fa.invariance(data, EIGHT, groups)
    assert (found.estimator, found.biased) == ("wlsmv", ("x3 ~ 1",))
    assert_allclose(fa.invariance(data, EIGHT, groups, "x3 ~ 1").differences["mean"], 0.4, atol=0.1)


def test_two_biased_items_of_four_cannot_be_told_from_the_other_two():
    data = pd.concat([planted(500, 5), planted(500, 6) + 0.6 * (np.arange(8) < 2)])
    assert (
        "half or more of the variables of f,"
        in fa.invariance(data, EIGHT, [0] * 500 + [1] * 500).verdict
    )


def test_an_answer_that_one_group_never_gave_is_merged_with_the_next():
    data, groups = cut(planted(800, 4), SKEWED), np.repeat(["a", "b"], 400)
    data.loc[groups == "b", "x2"] = data["x2"].clip(lower=1)
    found = fa.invariance(data, EIGHT, groups)
    merged = fa.invariance(data.assign(x2=data["x2"].clip(lower=1)), EIGHT, groups)
    assert "In x2, an answer" in found.notes[0]
    pd.testing.assert_frame_equal(found.table, merged.table)


def test_a_level_with_nothing_to_test_is_not_said_to_hold():
    binary = cut(pd.concat([planted(400, 1), planted(400, 2)], ignore_index=True), [0])
    found = fa.invariance(binary, EIGHT, np.repeat(["a", "b"], 400))
    assert found.untestable == tuple(found.table.index[found.table["delta_df"].fillna(1) == 0])
    assert "Scalar invariance holds. Strict invariance is assumed" in found.verdict


def test_the_reference_group_can_be_chosen():
    usual = fa.invariance(PUPILS, THREE, SCHOOL)
    found = fa.invariance(PUPILS, THREE, SCHOOL, reference="grant-white")
    assert found.sizes.to_dict() == {"Grant-White": 145, "Pasteur": 156}
    assert_allclose(found.table["chi2"], usual.table["chi2"])
    sd = usual.estimates().loc["verbal ~~ verbal", "Grant-White"] ** 0.5
    assert found.latent_means["mean"].iloc[1] == pytest.approx(
        -usual.latent_means["mean"].iloc[1] / sd
    )
    with pytest.raises(fa.InputError, match="no group called 'Oslo'"):
        fa.invariance(PUPILS, THREE, SCHOOL, reference="Oslo")


def test_no_level_holds_for_a_poor_model():
    found = fa.invariance(PUPILS, {"g": list(PUPILS)}, SCHOOL)
    assert (found.holds, found.fails, found.biased) == (None, "configural", ())
