"""SPSS's tables, names, the sample's table, the model file and the split."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_allclose
from user_files import CASES, REGIONS, saved

import fa_teach as fa
from fa_teach.analysis import analyze
from fa_teach.commands.cli import main
from fa_teach.presentation.blocks import Table
from fa_teach.validation.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore::DeprecationWarning")

FROM_R = Path(__file__).parents[1] / "numerics" / "reference" / "holzinger1939.json"
FROM_SPSS = Path(__file__).parents[3] / "shared" / "reference" / "expected"  # not to be shipped
PUPILS = fa.datasets.load("holzinger1939")


def tables(result):
    return {block.title: block.values for block in result.report if isinstance(block, Table)}


def words(result):
    return " ".join(str(result).split())


def stored(path):
    record = json.loads(path.read_text(encoding="utf-8"))
    return record, {entry["id"]: entry["values"] for entry in record["entries"]}


def alpha(items):
    k = items.shape[1]
    return k / (k - 1) * (1 - items.var().sum() / items.sum(axis=1).var())


@pytest.fixture
def survey():
    """Two scales of four whole questions, the second one reverse-worded, and a background."""
    X = fa.simulate([[0.8, 0]] * 4 + [[0, 0.8]] * 4, 240, phi=[[1, 0.4], [0.4, 1]])
    X = (X + 3).round().clip(1, 5).assign(x2=lambda X: 6 - X["x2"])
    X.columns = [
        f"{k}. How well does statement {k} describe you on most days?" for k in range(1, 9)
    ]
    age = np.random.default_rng(0).integers(18, 60, 240)
    return X.assign(Gender=["Female"] * 150 + ["Male"] * 80 + [None] * 10, Age=age)


def test_spss_tables_agree_with_r():
    _, r = stored(FROM_R)
    found = tables(analyze(PUPILS, spss=True))
    assert_allclose(np.tril(found["Correlation matrix"]), np.tril(PUPILS.corr()), atol=1e-6)
    kmo, chi2, df, p = found["KMO and Bartlett's test"]["value"]
    assert (kmo, chi2) == (f"{r['kmo']['kmo']:.3f}", f"{r['bartlett']['chi2']:.3f}")
    assert (df, p) == ("36", "< .001")
    expected = np.transpose([np.ones(9), r["pca_k3"]["communalities"]])
    assert_allclose(found["Communalities"], expected, atol=1e-5)
    unrotated, rotated = r["pca_k3"]["loadings"], r["pca_k3/varimax_kaiser"]["pattern"]
    assert_allclose(found["Component matrix"], unrotated, atol=1e-5)
    assert_allclose(found["Rotated component matrix"].loc[PUPILS.columns], rotated, atol=1e-5)
    totals = [r["eigenvalues"]["eigenvalues"], *np.square([unrotated, rotated]).sum(axis=1)]
    for k, total in enumerate(map(np.array, totals)):
        block = found["Total variance explained"].iloc[:, 3 * k : 3 * k + 3].dropna()
        assert_allclose(block.T, [total, total / 0.09, total.cumsum() / 0.09], atol=1e-3)


def test_spss_recipe_yields_to_the_users_own_choices():
    _, r = stored(FROM_R)
    found = tables(analyze(PUPILS, rotation="promax", spss=True))
    promax = r["pca_k3/promax_spss_kaiser"]
    structure = np.dot(promax["pattern"], promax["phi"])
    assert_allclose(found["Pattern matrix"].loc[PUPILS.columns], promax["pattern"], atol=1e-4)
    assert_allclose(found["Structure matrix"].loc[PUPILS.columns], structure, atol=1e-4)
    rotated = found["Total variance explained"].iloc[:3, 6:]
    assert_allclose(rotated.T, [np.square(structure).sum(axis=0)], atol=1e-3)
    found = tables(analyze(PUPILS, 2, "principal_axis", spss=True))
    assert_allclose(found["Communalities"]["initial"], r["smc"]["smc"], atol=1e-5)
    assert found["Rotated factor matrix"].shape == (9, 2)


@pytest.mark.skipif(not FROM_SPSS.exists(), reason="the SPSS results are not beside the repository")
@pytest.mark.parametrize("case", ["baseline", "case_1a", "dospert", "ids_2", "wjiv_3_5"])
def test_spss_tables_agree_with_spss(case):
    record, results = stored(FROM_SPSS / f"spss_{case}.json")
    name = min(results, key=len)
    unrotated, rotated = results[name], results[f"{name}/varimax_kaiser"]["pattern"]
    C, m = fa.Correlations(record["R"], record["data"]["n_obs"]), len(rotated[0])
    found = tables(analyze(C, m, "principal_axis", spss=True))
    assert_allclose(found["Communalities"]["extraction"], unrotated["communalities"], atol=5e-4)
    assert_allclose(found["Factor matrix"], unrotated["loadings"], atol=5e-4)
    ours = fa.align(found["Rotated factor matrix"].loc[C.index].to_numpy(), rotated)
    assert_allclose(ours, rotated, atol=0.005)  # SPSS stops rotating early


def test_spss_deletes_listwise_and_describes_the_rows_that_are_left(capsys):
    path = CASES / "sim_regions_missing.csv"
    assert main(["analyze", str(path), "--spss"]) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert "0.764" in text and "159.931" in text and "Options given: --spss " in text
    described = tables(analyze(path, spss=True))["Distributions of the variables"]
    assert_allclose(described["mean"], pd.read_csv(path, index_col=0).dropna().mean())


def test_names_reach_the_tables_the_scores_and_the_model():
    result = analyze(REGIONS, names=["经济", "green cities"])
    assert list(result.scores) == list(result.scales) == ["经济", "green cities"]
    assert "F1" not in words(result)
    assert list(analyze(REGIONS, model=result.suggested_model).scores) == ["经济", "green_cities"]


@pytest.mark.parametrize(
    "options, message",
    [
        ({"names": ["wealth"]}, "has 2 factors, but names= gives 1 name"),
        ({"names": ["a", "a"]}, "2 different names"),
        ({"names": ["a", "rank"], "rank": True}, "cannot be named 'rank'"),
        ({"spss": True, "model": "f =~ a + b"}, "spss= cannot be used with model="),
        ({"split": True, "model": "f =~ a + b"}, "split= cannot be used with model="),
        ({"split": True, "rank": True}, "needs every case"),
    ],
)
def test_options_that_cannot_be_followed(options, message):
    with pytest.raises(InputError, match=message):
        analyze(REGIONS, **options)


def test_the_key_the_sample_and_the_whole_alpha(survey, tmp_path):
    survey.iloc[:5, 0] = np.nan
    result = analyze(saved(tmp_path, survey.to_csv(index=False)), missing="listwise")
    found, kept = tables(result), survey[5:]
    key = [f"Q{k}: How well does statement {k} describe you on most days?" for k in range(1, 9)]
    assert list(found["The items and their codes"].index) == key
    described = found["Description of the sample"]
    assert described.loc["Female"].tolist() == ["145", "61.7"]
    assert described.loc["no answer", "n"] == "10"
    assert described.index[-1].startswith(f"mean {kept.Age.mean():.2f}, SD {kept.Age.std():.2f}")
    whole = alpha(kept.iloc[:, :8] * [1, -1, 1, 1, 1, 1, 1, 1])
    assert found["Reliability of each scale"].loc["all items", "alpha"] == pytest.approx(whole)
    assert "For the sums, we reversed Q2." in words(result)


def test_the_model_file_can_be_confirmed_into_its_own_folder_again_and_again(survey, tmp_path):
    path, out = saved(tmp_path, survey.to_csv(index=False)), tmp_path / "out"
    model = analyze(path).save(out)[-1]
    edited = model.read_text(encoding="utf-8") + "Q1 ~~ Q3\n"
    model.write_text(edited, encoding="utf-8")
    for estimator in "ml", "mlr":
        confirmed = analyze(path, model=model, estimator=estimator)
        confirmed.save(out)
        assert confirmed.model.test.df == 18
    analyze(path, 1).save(out)
    assert [p.read_text(encoding="utf-8") for p in out.glob("earlier/*.txt")] == [edited]


@pytest.mark.parametrize(
    "names",
    [
        [f"F{k}" for k in range(1, 10)],
        list(range(9)),
        ["a+b", "no. 1", "#2", "x~y", "it's", "3*4", "two\nlines", "a-b", "销售额（万元）"],
    ],
)
def test_the_model_file_reads_back_whatever_the_names(names):
    X = PUPILS.set_axis(names, axis=1)
    written = analyze(X, names=["F1", "2nd: speed", "a + b"]).suggested_model
    assert analyze(X, model=written).model.test.chi2 == pytest.approx(85.306, abs=0.001)  # lavaan's


def test_a_bifactor_rotation_suggests_a_bifactor_model():
    groups = np.kron(np.eye(3), [[0.35], [0.4], [0.5], [0.6]])
    X = fa.implied_correlations(np.column_stack([[0.75, 0.6, 0.5, 0.4] * 3, groups]))
    X = fa.Correlations(X.matrix, 500)
    confirmed = analyze(X, model=analyze(X, 4, rotation="bifactor").suggested_model)
    assert (confirmed.model.loadings != 0).sum().tolist() == [12, 4, 4, 4]
    assert confirmed.model.test.df == 42 and confirmed.validity.general


def test_the_split_is_lesson_15s():
    first = PUPILS.sample(frac=0.5, random_state=0)
    second = PUPILS.drop(first.index)
    result = analyze(PUPILS, split=True)
    assert_allclose(result.exploration.correlations.matrix, first.corr())
    theory = {name: list(PUPILS)[3 * k : 3 * k + 3] for k, name in enumerate("abc")}
    assert result.confirmation.model.test.chi2 == pytest.approx(fa.cfa(second, theory).test.chi2)
    assert (result.scores["half"][second.index] == "confirmed").all()
    assert result.scores.notna().all(axis=None) and len(result.scores) == 301
    assert "150 were explored, and the other 151" in words(result)


def test_nothing_in_the_second_half_shapes_the_model():
    second = PUPILS.index.difference(PUPILS.sample(frac=0.5, random_state=0).index)
    changed = PUPILS.copy()
    changed.loc[second] = np.random.default_rng(0).permuted(PUPILS.loc[second], axis=0)
    result = analyze(changed, split=True)
    assert result.suggested_model == analyze(PUPILS, split=True).suggested_model
    assert result.refusal and "could not be fitted to the second" in result.concerns[0]
    assert "Pattern loadings and communalities (first half)" in tables(result)


def test_a_split_takes_codes_reversals_and_groups(survey, tmp_path):
    copied = pd.concat([survey, survey[:6]])
    path = saved(tmp_path, copied.to_csv(index=False))
    result = analyze(path, split=True, reverse=["Q2"], group="Gender", careless="drop")
    assert sum(result.sizes) == 246 - result.sample.dropped
    assert result.confirmation.model.loadings.loc["Q2"].sum() < 0
    groups = copied["Gender"][(result.scores["half"] == "confirmed").to_numpy()]
    assert result.confirmation.invariance.sizes.to_dict() == groups.value_counts().to_dict()


def test_what_cannot_be_split():
    with pytest.raises(InputError, match="needs raw data"):
        analyze(fa.correlate(PUPILS), split=True)
    with pytest.raises(InputError, match="too few cases to split: half of 18 is 9"):
        analyze(PUPILS[:18], split=True)


def test_the_groups_are_named_as_the_sample_names_them(tmp_path):
    X = fa.simulate([0.7] * 4, 300).assign(Q1=[1, 2] * 150)
    pyreadstat.write_sav(
        X,
        path := tmp_path / "survey.sav",
        column_labels={"Q1": "What is your gender?"},
        variable_value_labels={"Q1": {1: "Male", 2: "Female"}},
    )
    result = analyze(path, model="f =~ x1 + x2 + x3 + x4", group="Q1")
    assert tables(result)["Description of the sample"].index[0] == "What is your gender?"
    assert "groups of 'What is your gender?'" in words(result)
    assert "groups of Q1" not in words(result)


def test_the_column_of_groups_is_not_said_to_be_left_out_however_it_is_named(survey, tmp_path):
    path = saved(tmp_path, survey.to_csv(index=False))
    result = analyze(path, model="f =~ Q1 + Q2 + Q3 + Q4", group="gender")
    assert "Age" in str(result.notes) and "Gender" not in str(result.notes)
