"""Confirmatory models: planted answers, models as people type them, and each refusal."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize

import fa_teach as fa
from fa_teach.confirmatory import Flaw

X = fa.datasets.load("holzinger1939")
SCHOOL = fa.datasets.groups("holzinger1939")
VERBAL = "verbal =~ paragraph + sentence + word_meaning"
MODEL = f"vision =~ visual + cubes + lozenges\n{VERBAL}\nspeed =~ addition + counting + capitals"


def planted(rng):
    """Loadings of either sign with one cross-loading, Φ, and the model that has those zeros."""
    m, each = rng.integers(2, 5), rng.integers(4, 7)
    A = np.kron(np.eye(m), np.ones((each, 1))) * rng.uniform(0.4, 0.75, (m * each, m))
    A[rng.random(len(A)) < 0.3] *= -1
    A[::each] = abs(A[::each])
    A[1, -1] = 0.25
    A *= np.where(np.sign(A).sum(axis=0) < 0, -1, 1)  # a factor points the way of most items
    model = {
        f"f{j}": [
            f"x{i + 1}"
            for i in np.argsort(-abs(A[:, j]) - 9 * (np.arange(len(A)) == j * each))
            if A[i, j]
        ]
        for j in range(m)
    }
    return A, np.where(np.eye(m), 1, rng.uniform(-0.2, 0.6)), model


@pytest.mark.parametrize("seed", range(15))
def test_a_planted_model_comes_back_in_any_units(seed):
    rng = np.random.default_rng(seed)
    A, Phi, model = planted(rng)
    sd = 10.0 ** rng.uniform(-4, 5, len(A))
    C = fa.Correlations(fa.implied_correlations(A, Phi).matrix * np.outer(sd, sd), 500)
    found = fa.cfa(C, model)
    assert_allclose(found.loadings.loc[C.names], A, atol=1e-6)
    assert_allclose(found.phi, Phi, atol=1e-6)
    assert found.test.chi2 < 1e-6
    assert found.estimates.loc["f0 =~ x3", "estimate"] == pytest.approx(
        A[2, 0] * sd[2] / abs(A[0, 0] * sd[0])
    )


@pytest.mark.parametrize("seed", range(8))
def test_a_wrong_model_gets_its_lowest_minimum(seed):
    rng = np.random.default_rng(seed)
    A = np.repeat(np.eye(2), [3, 6], axis=0) * [rng.uniform(0.75, 0.9), rng.uniform(0.55, 0.7)]
    C = fa.correlate(fa.simulate(A, 400, rng=rng))
    R = np.asarray(C)

    def F(theta):
        M = np.linalg.solve(np.outer(theta[:9], theta[:9]) + np.diag(np.exp(theta[9:])), R)
        return np.trace(M) - np.linalg.slogdet(M)[1] - 9

    best = min(minimize(F, np.append(start, np.zeros(9))).fun for start in A.T)
    assert fa.cfa(C, {"f": C.names}).test.discrepancy == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize(
    "typed",
    [
        MODEL.replace("\n", "\r\n") + "\r\n",
        "\ufeff# three factors\n\n" + MODEL.replace("\n", "  # a remark\n\n"),
        MODEL.replace("\n", "; "),
        MODEL.replace(" ", ""),
        MODEL.replace(" ", "\u00a0"),
        MODEL.replace("=~", "＝～").replace("+", "＋"),
        MODEL.replace("=~", "= ~"),
        MODEL.upper(),
        MODEL.replace("+ ", "+\n\t"),
        MODEL.replace(" +", "\n  +"),
        MODEL.replace("cubes + ", "cubes\nvision =~ "),
        MODEL + "\nverbal ~~ speed + vision\ncubes ~~ cubes",
    ],
)
def test_a_model_as_people_type_it(typed):
    assert fa.cfa(X, typed).test.chi2 == pytest.approx(85.306, abs=1e-3)


def test_names_may_be_chinese_or_hold_signs_and_other_columns_are_ignored():
    names = {"paragraph": "段落 理解", "sentence": "Q2: finish it!", "word_meaning": "item#3"}
    data = X.rename(columns=names).assign(remark="text", visual=np.nan)
    model = fa.cfa(data, "语言 =~ " + " + ".join(names.values()))
    assert_allclose(model.loadings["语言"], fa.cfa(X, VERBAL).loadings["verbal"])


def matrix(r12, r13, r23):
    return fa.Correlations([[1, r12, r13], [r12, 1, r23], [r13, r23, 1]], 200)


TWO = "f =~ x1 + x2\ng =~ x3 + x4"


def pairs(within, between):
    block = np.array([[1, within], [within, 1]])
    return fa.Correlations(
        np.block([[block, np.full((2, 2), between)], [np.full((2, 2), between), block]]), 200
    )


@pytest.mark.parametrize(
    ("data", "model", "flaw", "words"),
    [
        (X, VERBAL.replace("sentence", "sentance"), Flaw.UNKNOWN_NAME, "Did you mean 'sentence'"),
        (X, VERBAL + "\nvisual ~~ sentence", Flaw.UNKNOWN_NAME, "visual"),
        (X, MODEL + "\nverbal ~ speed", Flaw.SYNTAX, "a regression"),
        (X, MODEL + "\nd := a*b", Flaw.SYNTAX, "a defined parameter"),
        (X, MODEL + "\na == b", Flaw.SYNTAX, "an equality constraint"),
        (X, MODEL + "\ncubes | t1", Flaw.SYNTAX, "a threshold"),
        (X, MODEL + "\nverbal ~~ cubes", Flaw.SYNTAX, "two variables or two factors"),
        (X, VERBAL.replace("para", "NA*para"), Flaw.UNIDENTIFIED, "has no unit"),
        (X, VERBAL.replace("=~", "="), Flaw.SYNTAX, "cannot be read"),
        (X, VERBAL + " +", Flaw.SYNTAX, "cannot be read"),
        (X, "", Flaw.SYNTAX, "needs a factor"),
        (X, "visual =~ visual + cubes + lozenges", Flaw.SYNTAX, "new name"),
        (X, "f =~ visual + cubes", Flaw.UNIDENTIFIED, "-1 degrees"),
        (X, f"{VERBAL}\nf =~ cubes; cubes ~~ cubes", Flaw.UNIDENTIFIED, "cubes"),
        (X, f"{VERBAL}\nf =~ visual + cubes\nf ~~ 0*verbal", Flaw.UNIDENTIFIED, "f =~ cubes"),
        (X, {"f": X.columns, "g": X.columns}, Flaw.UNIDENTIFIED, "not identified"),
        (X, f"{VERBAL}\nf =~ visual + cubes\ng =~ verbal + f", Flaw.UNIDENTIFIED, "three factors"),
        (pairs(0.5, 0), TWO, Flaw.UNIDENTIFIED, "These data"),
        (matrix(0.8, 0.8, 0.5), "f =~ x1 + x2 + x3", Flaw.NEGATIVE_VARIANCE, "x1 a negative"),
        (pairs(0.3, 0.4), TWO, Flaw.IMPOSSIBLE_CORRELATION, "f and g a correlation of 1.333"),
        (matrix(0.4, 0.4, -0.3), "f =~ x1 + x2 + x3", Flaw.NOT_CONVERGED, "did not converge"),
    ],
)
def test_each_refusal_is_named(data, model, flaw, words):
    with pytest.raises(fa.ModelError, match=words) as caught:
        fa.cfa(data, model)
    assert caught.value.flaw is flaw


def test_a_matrix_needs_more_rows_than_variables():
    with pytest.raises(fa.InputError, match="sample size is 9, and a model of 9 variables"):
        fa.cfa(fa.Correlations(X.corr(), n_obs=9), MODEL)


def test_only_nested_models_are_compared():
    base, freer = fa.cfa(X, MODEL), fa.cfa(X, MODEL + "\nvision =~ capitals")
    assert base.compare(freer).chi2 == pytest.approx(85.306 - 52.382, abs=1e-3)  # lavaan's two χ²
    assert fa.cfa(X, {"g": X.columns[::-1]}).compare(base).df == 3
    with pytest.raises(fa.InputError, match="special case"):
        freer.compare(fa.cfa(X, MODEL + "\naddition ~~ counting\ncubes ~~ lozenges"))
    with pytest.raises(fa.InputError, match="same rows"):
        base.compare(fa.cfa(X[1:], MODEL + "\nvision =~ capitals"))


@pytest.mark.parametrize("seed", range(5))
def test_a_biased_item_is_found_and_freeing_it_restores_the_means(seed):
    rng = np.random.default_rng(seed)
    a, biased, kappa = rng.uniform(0.6, 0.8, 6), rng.integers(6), rng.uniform(-0.5, 0.5)
    first = fa.simulate(a, 4000, rng=rng)
    second = fa.simulate(a, 3000, rng=rng) + kappa * a + 0.5 * (np.arange(6) == biased)
    data = pd.concat([first.assign(city="北京"), second.assign(city="Oslo")])
    model = {"f": first.columns}
    worst = fa.invariance(data, model, "city").modification_indices("scalar").index[0]
    assert worst == f"x{biased + 1} ~ 1"
    means = fa.invariance(data, model, "city", free=worst.replace(" ", "")).latent_means
    assert means.loc[("Oslo", "f"), "mean"] == pytest.approx(kappa, abs=0.08)


def test_groups_follow_their_rows_and_a_missing_group_is_left_out():
    school = SCHOOL.where(SCHOOL.index != 5).sample(frac=1, random_state=0)
    result = fa.invariance(X, VERBAL, school)
    assert result.sizes.to_dict() == {"Pasteur": 155, "Grant-White": 145}
    assert "300 of 301" in result.notes[0]


@pytest.mark.parametrize(
    ("groups", "free", "words"),
    [
        ("school", (), "no column 'school'"),
        (["a"] * 301, (), "2 to 50 groups"),
        (["a", "b"], (), "301 rows"),
        (["a"] * 299 + ["b"] * 2, (), "group b has 2 rows"),
        (SCHOOL, ["sentence ~ 2"], "Did you mean 'sentence ~ 1'"),
        (SCHOOL, ["paragraph ~ 1", "sentence ~ 1", "word_meaning ~ 1"], "cannot be compared"),
    ],
)
def test_groups_that_cannot_be_compared(groups, free, words):
    with pytest.raises(fa.InputError, match=words):
        fa.invariance(X, MODEL, groups, free).latent_means  # noqa: B018


@pytest.mark.parametrize("seed", range(8))
def test_omega_of_a_planted_hierarchy(seed):
    rng = np.random.default_rng(seed)
    m = rng.integers(3, 5)
    P = np.kron(np.eye(m), np.ones((4, 1))) * rng.uniform(0.5, 0.85, (4 * m, m))
    gamma, sd = rng.uniform(0.5, 0.85, m), rng.uniform(0.5, 3, 4 * m)
    Phi = np.where(np.eye(m), 1, np.outer(gamma, gamma))
    S = fa.implied_correlations(P, Phi).matrix * np.outer(sd, sd)
    keys = np.where(np.isin(np.arange(4 * m), [0, 5]), -1, 1)
    found = fa.omega(fa.Correlations(S * np.outer(keys, keys)), m, covariance=True)
    variance = S.to_numpy().sum()
    assert found.reversed == ("x1", "x6")
    assert found.hierarchical == pytest.approx((sd @ P @ gamma) ** 2 / variance)
    assert found.total == pytest.approx(sd @ P @ Phi @ P.T @ sd / variance)
    L = fa.schmid_leiman(P, Phi)
    assert_allclose(L @ L.T, P @ Phi @ P.T, atol=1e-7)


def test_the_diagram_shows_every_free_path():
    model = fa.cfa(X, MODEL + "\nverbal =~ capitals\ncubes ~~ addition")
    texts = {text.get_text().replace("−", "-") for text in fa.plots.path_diagram(model).texts}
    weak, error = (
        model.loadings.loc["capitals", "verbal"],
        model.error_correlations.loc["cubes", "addition"],
    )
    assert abs(weak) < 0.3
    assert all(any(text.endswith(f"{abs(v):.2f}"[1:]) for text in texts) for v in (weak, error))
