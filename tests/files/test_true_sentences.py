"""Over generated analyses, what the report says is true of the data and of its own tables."""

import re
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest

import fa_teach as fa
from fa_teach.analysis import analyze
from fa_teach.presentation.blocks import Alarm, Heading, Points, Statement, Table
from fa_teach.presentation.word import for_a_thesis
from fa_teach.validation.advice import command_line
from fa_teach.validation.errors import InputError

ALL_CLEAR = "None of the checks found a problem."
SEEDS = [*range(20), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(20, 300))]


def generated(seed):
    """Answers, options, and the items that run the other way. Most have at most one blemish."""
    rng = np.random.default_rng(seed)
    m, k, n = rng.integers(1, 4), rng.integers(3, 7), rng.choice([160, 500, 3000])
    A = np.kron(np.eye(m), np.ones((k, 1))) * rng.uniform(0.72, 0.85, (m * k, 1))
    blemishes = ["weak", "cross", "alike", "skew", "twins", "gaps", "blank", "careless", "apart"]
    has = {name: rng.random() < 0.15 for name in blemishes}
    r = 0.85 if has["alike"] else -0.3 if has["apart"] else 0.25
    if has["weak"]:
        A[-1] *= 0.4
    if has["cross"] and m > 1:
        A[0, :2] = 0.55, 0.35
    X = fa.simulate(A, n, phi=(1 - r) * np.eye(m) + r, rng=seed)
    if has["twins"]:
        X["x3"] = (X["x3"] + 0.5 * X["x1"]) / 1.3
    if has["skew"]:
        X["x1"] = np.exp(0.7 * X["x1"]) - 2.2
    turned = ["x2"] if k > 3 and rng.random() < 0.4 else []
    X[turned] *= -1
    if rng.random() < 0.6:
        X = (1.2 * X + 4).round().clip(1, 7) / (2 if seed % 3 == 2 else 1)
    if has["careless"]:
        X.iloc[-3:] = X.iloc[:3].to_numpy()
    if has["gaps"]:
        X = X.mask(rng.random(X.shape) < 0.02)
    if has["blank"]:
        X.iloc[[10, 20]] = np.nan
    model = {f"f{j}": list(X)[k * j : k * (j + 1)] for j in range(m)}
    kinds = [{}, {"spss": True}, {"method": "ml"}, {"model": model}, {"split": True}]
    options = kinds[seed % len(kinds)]
    options["missing"] = rng.choice([None, None, "listwise", "pairwise" if seed % 5 < 3 else None])
    options["careless"] = "drop" if has["careless"] else "keep"
    return X, options, turned


def misses(report):
    """The limits that the report states, applied afresh to its tables as they are printed."""
    for table in (block for block in report if isinstance(block, Table)):
        T, title = table.values, table.title
        numbers = T.select_dtypes(float).round(3)
        floors = {"alpha": 0.7, "omega": 0.7, "omega (CR)": 0.7, "MSA": 0.5, "AVE": 0.5}
        for column in floors.keys() & set(numbers):
            yield from (f"{column} of {i}" for i in T.index[numbers[column] < floors[column]])
        for column, most in {"skew": 1, "residual": 0.05, "fall in chi-square": 10}.items():
            if column in numbers and (numbers[column].abs() > most).any():
                yield column
        rotated = table.salient and not re.match("(Component|Factor) matrix", title)
        if rotated and (numbers[list(table.shaded)].abs().max(axis=1) < table.salient).any():
            yield "a weak loading"
        if title.startswith("Fit indices") and (T["verdict"] != "good").any():
            yield "a fit index"
        if title.startswith("KMO") and float(T.iloc[0, 0]) < 0.6:
            yield "KMO"
        if title.startswith("Heterotrait") and (numbers >= 0.85).any(axis=None):
            yield "HTMT"
        if title.startswith("AVE"):
            lower = numbers.iloc[:, 1:].abs().fillna(0).to_numpy()
            if (lower > np.minimum.outer(np.diag(lower), np.diag(lower))).any():
                yield "Fornell and Larcker's rule"


def number(pattern, text):
    found = re.search(pattern.replace("#", r"([\d,]+)"), text)
    return int(found[1].replace(",", "")) if found else 0


def check_the_counts(text, X, options, result):
    kept = X.dropna(how="all")
    assert number("analysis of # ", text) == X.shape[1]
    assert number("data from # cases", text) == len(X)
    assert number("left out # cases? with no answers", text) == len(X) - len(kept)
    removed = result.sample.data.isna().all(axis=1) & X.notna().any(axis=1)
    assert number("removed # case", text) == removed.sum()
    kept = kept[~removed[kept.index]]
    gaps = kept.isna().to_numpy().mean()
    assert (f"{gaps:.1%} were missing" in text) if gaps else "missing" not in text
    if gaps and (options["missing"] or ("listwise" if "spss" in options else "")) == "listwise":
        kept = kept.dropna()
        assert number("left # cases", text) == len(kept)
    elif gaps and options["missing"] == "pairwise":
        present = kept.notna().astype(int)
        assert number("at least # cases", text) == (present.T @ present).min(axis=None)
    if "split" in options:
        sizes = number("# were explored", text), number("other # were kept", text)
        assert sum(sizes) == len(kept) and sizes[0] == result.exploration.sample.analysed.sum()
        assert not result.confirmation or sizes[1] == result.confirmation.model.n
    else:
        assert number(r"\(# cases\)", text) == len(kept)
        assert number("every answer of # cases", text) in (0, len(kept))
        assert number("(?:retained|model had) # factor", text) == result.scores.shape[1]


def check_the_ranges(X, result):
    for table in (block for block in result.report if isinstance(block, Table)):
        if table.title == "Distributions of the variables":
            used = X[result.sample.analysed]
            assert np.allclose(table.values[["lowest", "highest"]].T, [used.min(), used.max()])


def thesis_text(report):
    for block in for_a_thesis(report):
        match block:
            case Heading(text, _, formal):
                yield formal or text
            case Statement(text) | Alarm(text):
                yield text
            case _:
                yield f"{block.title} {block.note}"


@pytest.mark.parametrize("seed", SEEDS)
def test_every_sentence_is_true(seed):
    X, options, turned = generated(seed)
    with command_line() if seed % 2 else nullcontext():
        try:
            result = analyze(X, **options)
        except InputError as error:
            assert "model" in options and error.model is not None, error  # an impossible fit
            return
        report = result.report
    text = " ".join(thesis_text(report))
    assert not re.search(r"--\w|\w=|[Cc]hapter|[Ll]esson|\b[Yy]our?\b|\bnan\b", text)
    check_the_counts(text, X[result.sample.pearson.index], options, result)
    check_the_ranges(X[result.sample.pearson.index], result)
    if any(
        not s.items["reversed"].eq(s.items.index.isin(turned)).all() for s in result.scales.values()
    ):
        turned = [name for s in result.scales.values() for name in s.items.query("reversed").index]
    assert all(re.search(rf"we reversed [^.]*\b{name}\b", text) for name in turned)
    assert ALL_CLEAR not in report or not list(misses(report))


def test_the_all_clear_is_given_and_withheld():
    """Without both, the property above would hold of any report."""
    sound = fa.simulate([[0.8, 0]] * 4 + [[0, 0.8]] * 4, 3000, phi=[[1, 0.3], [0.3, 1]])
    assert ALL_CLEAR in analyze(sound).report
    skewed = analyze(sound.assign(x1=np.exp(0.4 * sound["x1"])))
    assert not skewed.concerns and list(misses(skewed.report)) == ["skew"]
    assert ALL_CLEAR not in skewed.report


RATINGS = (fa.simulate([[0.8, 0]] * 4 + [[0, 0.8]] * 4, 90) + 3).round().clip(1, 5)
ROW = np.arange(90)
ONE_GAP_EACH = RATINGS.mask((ROW[:, None] % 8 == np.arange(8)) & (ROW[:, None] > 5))


@pytest.mark.parametrize(
    "X, options, cause",
    [
        (RATINGS.assign(x8=RATINGS.x8[:2]), {"keep": "x8"}, "There are fewer than 3 values in x8"),
        (
            RATINGS.assign(x7=RATINGS.x7[:45], x8=RATINGS.x8[45:]),
            {},
            "Fewer than 3 rows answer both x7 and x8",
        ),
        (ONE_GAP_EACH, {"spss": True}, "Listwise deletion .* leaves 6 rows of 90.*fiml"),
        (ONE_GAP_EACH, {"missing": "listwise", "split": True}, "Listwise deletion .* 6 rows of 90"),
        (
            RATINGS.assign(x1=RATINGS.x1[5:], x8=np.where(ROW < 5, 2, 3)),
            {"missing": "listwise", "keep": "x8"},
            "Listwise deletion .* 85 rows of 90. There is no variance in x8",
        ),
        (
            fa.simulate([0.9] * 12, 40).mask(np.random.default_rng(0).random((40, 12)) < 0.4),
            {"missing": "pairwise"},
            "Pairwise deletion took each correlation from different rows.*fiml",
        ),
        (RATINGS, {"na_values": [2, 3, 4]}, "Values read as missing at your request"),
        (
            pd.concat([fa.simulate([0.7] * 8, 5)] * 18),
            {"careless": "drop"},
            "Without the careless rows, 5 of 90 remain",
        ),
        (
            RATINGS.assign(x9=np.where(ROW == 3, 2, 3)),
            {"split": True, "keep": "x9"},
            "The split leaves 45 cases .* no variance in x9",
        ),
        (RATINGS, {"split": True, "factors": 2, "names": ["calm"]}, "The solution has 2 factors"),
        (RATINGS, {"split": True, "factors": 2, "group": "sex"}, "There is no column"),
        (fa.polychoric(RATINGS), {"method": "ml"}, "The report's tests .*correlations=.polychoric"),
        (fa.polychoric(RATINGS), {"model": "f =~ x1 + x2 + x3"}, "The report's tests .*wlsmv"),
    ],
)
def test_a_refusal_begins_with_the_first_cause(X, options, cause):
    with pytest.raises(InputError, match=f"^{cause}"):
        analyze(X, **options)


def all_words(result):
    blocks = result.report
    points = [item for block in blocks if isinstance(block, Points) for item in block.items]
    return " ".join([*result.concerns, *thesis_text(blocks), *points])


def exactly(A):
    return fa.Correlations(fa.implied_correlations(A).matrix, 500)


def test_the_summary_says_when_an_alpha_is_not_of_the_variables_beside_it():
    A = [[0.8, 0]] * 3 + [[0.35, 0], [0.45, 0.6]] + [[0, 0.7]] * 3
    text = all_words(analyze(exactly(A), 2, rotation="varimax"))
    r = (0.64 + 0.8 * 0.35) / 2  # the mean correlation of x1 to x4
    assert f"alpha {4 * r / (1 + 3 * r):.2f}, counting x4 and not counting x5): x" in text
    assert text.count("counting") == 2  # the other scale is just what is listed


def test_a_value_that_misses_its_limit_is_not_rounded_up_to_it():
    r = 0.696 / (4 - 3 * 0.696)  # four items that correlate so have an alpha of 0.696
    text = all_words(analyze(exactly([r**0.5] * 4), 1))
    assert "alpha 0.696)" in text
    assert "alpha of .696 and a McDonald's omega of .696" in text
    text = all_words(analyze(exactly([0.497**0.5] * 4), model="f =~ x1 + x2 + x3 + x4"))
    assert "(AVE) had a value of .497" in text
    assert "alpha of .80 " in text


def test_a_thesis_announces_nothing_that_it_lacks():
    model = {"f": ["x1", "x2", "x3"], "g": ["x4", "x5", "x6"]}
    text = all_words(analyze(exactly([[0.8, 0]] * 3 + [[0, 0.8]] * 3), model=model))
    assert "uncorrelated errors" in text
    assert "between errors" not in text and "modification" not in text


def test_a_sentence_names_the_groups_without_the_number_of_their_question():
    X = fa.simulate([0.8] * 4, 200).assign(**{"1、性别": ["男", "女"] * 100})
    text = all_words(analyze(X, model="f =~ x1 + x2 + x3 + x4", group="1、性别"))
    assert "across the groups of '性别', 男 (n = 100)" in text
    assert "No difference between the means was established." in text


def test_an_omega_that_only_some_scales_have_is_not_given_to_them_all():
    result = analyze(exactly([[0.8, 0]] * 4 + [[0, 0.7]] * 2), 2, "principal_component")
    omega = 3.2**2 / (3.2**2 + 4 * 0.36)
    assert f"omega of {omega:.2f} (for F1 only).".replace("0.", ".") in all_words(result)


def test_the_misses_of_components_are_not_blamed_on_a_missing_factor():
    C = exactly(np.kron(np.eye(2), [[0.55]] * 3))
    text = all_words(analyze(C, spss=True))
    assert "typically misses" in text and "more factors" not in text
    assert "principal axis misses by at most 0.00" in text
    too_few = all_words(analyze(C, 1, spss=True))
    assert "more factors" in too_few and "comes from the method" not in too_few


@pytest.mark.parametrize("others, finding", [(2, "KMO is only"), (8, "MSA is below 0.5")])
def test_a_close_pair_is_not_said_to_have_little_in_common(others, finding):
    C = exactly([[0.95, 0.2], [0.95, -0.2]] + [[0, 0.8]] * others)
    text = all_words(analyze(C, spss=True))
    assert finding in text
    assert not re.search("little in common|shares little", text)


def test_three_columns_with_a_minority_of_the_gaps_are_not_said_to_have_most():
    X = RATINGS.mask((ROW[:, None] % 8 == np.arange(8)) & (ROW[:, None] < 27))
    text = all_words(analyze(X, spss=True))
    assert "cost 30% of the rows. Gaps are commonest in x1 (4), x2 (4) and x3 (4)." in text


def test_a_factor_has_one_name_in_both_halves():
    X = fa.simulate([[0.8, 0]] * 4 + [[0, 0.7]] * 4, 400)
    names = ["job satisfaction", "work-life balance"]
    result = analyze(X, split=True, names=names)
    assert list(result.confirmation.scales) == list(result.scores)[:2] == names
    assert list(analyze(X, split=True, names=["x1", "b"]).scores)[:2] == ["factor_x1", "b"]


TWO = np.kron(np.eye(2), [[0.75]] * 4)
OF_TWO = "A =~ x1 + x2 + x3 + x4; B =~ x5 + x6 + x7 + x8"


def drawn(A, r=0.3, n=400, seed=0):
    m = np.shape(A)[1]
    return fa.simulate(A, n, phi=(1 - r) * np.eye(m) + r, rng=seed)


def in_groups(first, second):
    return pd.concat([first.assign(g="a"), second.assign(g="b")], ignore_index=True)


def alpha_of(X):
    R = X.corr().to_numpy()
    return len(R) / (len(R) - 1) * (1 - len(R) / R.sum())


@pytest.mark.parametrize("seed", range(3))
def test_a_factor_with_half_its_items_reversed_points_one_way_in_both_halves(seed):
    X = drawn(TWO, 0.5, seed=seed) * [1, -1, 1, -1, -1, 1, 1, -1]
    result = analyze(X, 2, split=True)
    first, second = result.exploration.model, result.confirmation.model
    assert (first.loadings * second.loadings >= 0).all(axis=None)
    assert (first.scores(X).corrwith(result.scores[["F1", "F2"]]) > 0.98).all()


def test_a_negative_cross_loading_does_not_reverse_an_item_in_the_total():
    X = drawn(np.vstack([[0.7, -0.35], TWO[1:]]))
    result = analyze(X, model=OF_TWO + " + x1")
    assert result.overall.alpha == pytest.approx(alpha_of(X))
    text = all_words(result)
    assert "For B only, we reversed x1." in text and "For the sums" not in text


def test_the_alpha_and_the_omega_of_all_the_items_are_of_one_sum():
    X = drawn(np.kron(np.eye(3), [[0.75]] * 3), 0.5)
    model = "A =~ x1 + x2 + x3; B =~ x4 + x5 + x6; C =~ x7 + x8 + x9; G =~ A + B + C"
    result = analyze(X * ([1] * 6 + [-1] * 3), model=model)
    assert result.overall.alpha == pytest.approx(alpha_of(X))
    text = all_words(result)
    assert "For the total only, we reversed x7, x8 and x9." in text and "no total" not in text


def test_a_low_alpha_of_all_the_items_gives_its_cause_and_vouches_for_no_scale():
    assert "cancel in a total (A with B)" in all_words(analyze(drawn(TWO, -0.5), model=OF_TWO))
    weak = all_words(analyze(drawn(0.7 * TWO, 0.1), model=OF_TWO))
    assert "alpha is below 0.7 for A" in weak and "together, so use no total" in weak


def test_misses_are_called_usual_only_if_no_warning_is_about_them():
    X = drawn(TWO)
    assert "misses are usual" in all_words(analyze(drawn(TWO, n=150), model=OF_TWO))
    for result in analyze(X, 1), analyze(X, model={"f": list(X)}):
        assert re.search("typically misses|fits poorly", text := all_words(result))
        assert "misses are usual" not in text


def test_a_fixed_correlation_is_no_evidence_of_discriminant_validity():
    X = drawn(TWO, 0.9)
    assert "criterion was not met" in all_words(analyze(X, model=OF_TWO))
    standardised = OF_TWO.replace("=~ ", "=~ NA*") + "; A ~~ 1*A; B ~~ 1*B"
    for model in f"{OF_TWO}; A ~~ 0*B", f"{standardised}; A ~~ 0.1*B":
        result = analyze(X, model=model)
        assert "criterion was met" not in all_words(result)
        assert "fixes the correlation, as for A with B" in " ".join(str(result).split())


def test_a_level_of_invariance_with_no_degrees_of_freedom_is_not_said_to_be_supported():
    three = in_groups(drawn(TWO[:3, :1]), drawn(TWO[:3, :1], seed=1))
    text = all_words(analyze(three, model="A =~ x1 + x2 + x3", group="g"))
    assert "supported metric, scalar and strict" in text
    assert "configural invariance could not be tested" in text
    binary = in_groups(*((drawn(TWO[:4, :1], seed=seed) > 0) * 1 for seed in range(2)))
    text = all_words(analyze(binary, model="A =~ x1 + x2 + x3 + x4", group="g"))
    assert "supported configural, metric and scalar invariance" in text
    assert "(equal specific variances) is assumed" in text


@pytest.mark.parametrize("biased, in_doubt", [(1, False), (2, True)])
def test_a_thesis_says_when_the_blame_could_as_well_fall_on_the_other_items(biased, in_doubt):
    X = in_groups(drawn(TWO), drawn(TWO, seed=1) + 0.6 * (np.arange(8) < biased))
    text = " ".join(thesis_text(analyze(X, model=OF_TWO, group="g").report))
    assert text.count("of A, so the bias could as well be in the others") == 2 * in_doubt


def test_a_split_without_a_model_does_not_say_that_one_failed():
    text = all_words(analyze(drawn([[0.9]] + [[0.01]] * 3, n=4000), 1, split=True))
    assert "suggests no model" in text and not re.search("[Tt]he model (that|could)", text)


def test_a_gap_in_a_variable_that_is_not_scored_is_no_gap_in_a_score():
    X = drawn(np.vstack([TWO, [0.05, 0]]))
    X.iloc[3, 8] = X.iloc[5, 0] = np.nan
    assert "There are gaps in 1 row (5)" in " ".join(str(analyze(X, 2, split=True)).split())


def test_no_case_is_named_for_a_gap_of_no_ranks():
    X = drawn([[0.9]] * 3, n=12) + 5 * np.arange(12)[:, None]
    assert "None of these choices changes a rank" in all_words(analyze(X, 1, rank=True))


def table_of(result, title):
    return next(b for b in result.report if isinstance(b, Table) and b.title == title)


def test_leaving_out_the_only_factor_does_not_make_every_case_first():
    X = drawn([[0.85]] * 4, n=31) * [1, 1, -1, -1]
    result = analyze(X, 1, rank=True, higher=list(X))
    assert (result.scores["best rank"] == 1).sum() <= 3  # one for each choice of weights
    assert "they also cover turning it round" in all_words(result)


def test_ratings_in_half_points_keep_their_ends():
    table = table_of(analyze(RATINGS / 2), "Distributions of the variables").values
    assert (table["lowest"].min(), table["highest"].max()) == (0.5, 2.5)


def test_rows_that_a_dependent_column_has_cost_are_not_said_to_be_used():
    X = drawn(TWO, n=60).assign(x9=lambda X: 100 - X.x1 - X.x5)
    X.iloc[:15, 2] = np.nan
    text = all_words(analyze(X, rank=True, higher=list(X)))
    assert "(45 cases)" in text and "Listwise deletion of missing values left 45 cases" in text
    assert "cost 25% of the rows" in text and not re.search("EM algorithm|fiml", text)


def test_pairwise_deletion_does_not_give_the_smallest_pair_as_the_sample():
    text = all_words(analyze(ONE_GAP_EACH, spss=True, missing="pairwise"))
    assert "With 90 cases" in text and "N = 68 or more for each pair" in text


def test_a_copied_item_is_not_mistaken_for_a_shortage_of_rows():
    X = (drawn(TWO, n=3000) + 2).round().clip(1, 3).assign(x9=lambda X: X.x1)
    text = all_words(analyze(X, 2, "principal_component", keep=["x9"]))
    assert "would suit these ratings, but the correlation matrix has no inverse" in text


def test_reversing_items_that_were_already_recoded_turns_no_factor_in_the_second_half():
    X = drawn(TWO * np.c_[[0.7, 0.7, 1.1, 1.1, 1, 1, 1, 1]])
    result = analyze(X, 2, split=True, reverse=["x1", "x2"])
    first, second = result.exploration.model, result.confirmation.model
    assert (first.loadings * second.loadings >= 0).all(axis=None)


BIFACTOR = np.c_[
    np.tile([0.55, 0.75, 0.7, 0.8], 3), np.kron(np.eye(3), np.c_[[0.7, 0.5, 0.55, 0.45]])
]


def test_the_scales_of_a_bifactor_solution_are_those_of_its_model():
    result = analyze(exactly(BIFACTOR), 4, rotation="bifactor")
    assert [len(scale.items) for scale in result.scales.values()] == [12, 4, 4, 4]
    assert not re.search("loads on both|held uncorrelated", all_words(result))


def test_a_group_factor_points_one_way_in_both_halves():
    X = drawn(BIFACTOR, 0, n=2000) * ([-1] * 4 + [1] * 8)
    result = analyze(X, 4, rotation="bifactor", split=True)
    first, second = result.exploration.model, result.confirmation.model
    assert ((first.loadings * second.loadings).sum() > 0).all()
    assert "The general factor, F1, was exempt" in all_words(result)


def test_scales_that_cancel_are_named_though_the_rotation_holds_them_uncorrelated():
    assert "cancel in a total (F1 with F2)" in all_words(analyze(drawn(TWO, -0.5), spss=True))


def test_an_item_that_was_given_no_direction_is_not_said_to_contradict_one():
    text = all_words(analyze(drawn(TWO) * ([-1, -1] + [1] * 6), reverse=["x1"]))
    assert re.search(r"x2: it loads negatively on F., but you did not reverse it", text)


def test_the_contributions_in_an_oblique_composite_are_in_a_table():
    result = analyze(drawn(TWO, 0.5, n=60), 2, rotation="oblimin", rank=True, spss=True)
    first, second = table_of(result, "Variance explained by each factor").values["contribution"]
    assert f"({first:.3f} F1 + {second:.3f} F2)" in all_words(result)


def test_an_exploration_without_a_model_leaves_no_earlier_model_beside_its_report(tmp_path):
    (tmp_path / "a-model.txt").write_text("F1 =~ x1 + x2 + x3")
    analyze(exactly([[0.25]] * 4), 1).save(tmp_path, "a")
    assert [path.parent.name for path in tmp_path.rglob("a-model.txt")] == ["earlier"]
