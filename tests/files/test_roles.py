"""Only the items are analysed: an untidy table gives the clean table, and nothing real is lost."""

import shlex

import numpy as np
import pandas as pd
import pytest
from invented_tables import counts, indicators, questionnaire, two_questionnaires
from user_files import CASES, plainly_read, saved

import fa_teach as fa
from fa_teach.analysis import analyze
from fa_teach.analysis.source import load
from fa_teach.commands.cli import main
from fa_teach.roles import Reason
from fa_teach.validation.errors import InputError

pytestmark = pytest.mark.filterwarnings(
    "error::RuntimeWarning", "ignore::fa_teach.validation.errors.FactorWarning"
)


def select(source, **options):
    return load(source, None, options)


def assert_items(found, clean):
    assert list(found.data) == list(clean)
    np.testing.assert_allclose(found.data, clean)


@pytest.fixture(params=["file", "frame"])
def given(request, tmp_path):
    """A table as a file, or as it is."""

    def as_file(X):
        return saved(tmp_path, X.to_csv(index=X.index.dtype.kind == "O"))

    return as_file if request.param == "file" else lambda X: X


@pytest.fixture
def ratings():
    return questionnaire(np.random.default_rng(1), 300, (1, 5), skew=0)


@pytest.mark.parametrize(
    "name, shape, kmo",
    [
        *[
            (f"survey_{kind}.xlsx", (320, 18), 0.86)
            for kind in ("with_age", "total", "subscale_mean")
        ],
        ("year_row.csv", (28, 6), 0.671),
        ("labelled_ends.csv", (400, 6), 0.880),
        ("word_answers.csv", (400, 6), 0.880),
        ("qualtrics_repeated_q1.csv", (150, 6), 0.660),
        ("sim_regions_total_column.csv", (40, 8), 0.766),
        ("sim_regions_constant_column.csv", (40, 8), 0.766),
    ],
)
def test_untidy_files_give_the_clean_figures(name, shape, kmo):
    X = select(CASES / name).data
    assert X.shape == shape and fa.kmo(X).overall == pytest.approx(kmo, abs=0.005)


def test_two_programs_export_the_same_answers():
    clean = pd.read_csv(CASES / "limesurvey.csv").filter(like="Rate [")
    assert_items(select(CASES / "limesurvey.csv"), clean)
    named = clean.rename(columns=lambda name: name[6:-1])
    assert_items(select(CASES / "surveymonkey.csv"), named)


@pytest.mark.parametrize(
    "name, cells", [("typo_11", ["Q2=11", "Q7=7"]), ("not_applicable", ["Q1=0", "Q8=6"])]
)
def test_values_off_the_scale_are_named_and_not_used(name, cells):
    path = CASES / f"survey_{name}.xlsx"
    typed = pd.read_excel(path, engine="openpyxl").filter(like="Q")
    found = select(path)
    assert_items(found, typed.where(typed.isin(range(1, 6))))
    assert found.names(Reason.OFF_SCALE) == cells and found.scale == (1, 5)
    assert_items(select(path, keep=cells), typed)


def test_regions():
    plain = pd.read_excel(CASES / "regions_true_minus_two.xlsx", engine="openpyxl", index_col=0)
    assert_items(select(CASES / "regions_true_minus_two.xlsx"), plain)
    assert_items(select(CASES / "regions_grand_total.xlsx"), plain.iloc[:, :-1])
    yearly = select(CASES / "regions_by_year.xlsx")
    assert yearly.data.shape == (93, 12) and yearly.data.index[0] == "岚溪市 2021"
    assert list(select(plain.reset_index()).data.index) == list(plain.index)


@pytest.mark.parametrize("name", fa.datasets.catalogue().query("kind == 'rows'").index)
def test_nothing_is_taken_from_the_course_s_data(name):
    for source in fa.datasets.load(name), fa.datasets.path(name):
        assert_items(select(source), fa.datasets.load(name))


@pytest.mark.parametrize("make", [questionnaire, two_questionnaires, indicators, counts])
@pytest.mark.parametrize(
    "seeds", [range(5000, 5015), pytest.param(range(5015, 5025), marks=pytest.mark.slow)], ids=str
)
def test_nothing_real_is_left_out(make, seeds):
    for seed in seeds:
        X = make(np.random.default_rng(seed))
        assert_items(select(X), X)


@pytest.mark.parametrize("seed", range(7000, 7012))
def test_an_untidy_questionnaire_gives_the_clean_one(seed, given):
    rng = np.random.default_rng(seed)
    clean = questionnaire(rng, 250, [(1, 5), (1, 7), (0, 4)][seed % 3], skew=0.3)
    n, X = len(clean), clean.copy()
    for name, code in zip(rng.permutation(list(X)), [-99, 99, 44], strict=False):
        rows = rng.choice(n, 1 if code == 44 else 6)
        X.loc[rows, name], clean.loc[rows, name] = code, np.nan
    X.insert(0, "respondent", rng.permutation(n) + 100)
    X.insert(1, "Gender", rng.integers(1, 3, n))
    X.insert(2, "D2", rng.integers(18, 70, n))
    X = X.assign(score=clean.sum(axis=1), remarks=rng.choice(["", "none", "too long"], n))
    found = select(given(X))
    assert_items(found, clean)
    assert list(found.others["Gender"]) == list(X["Gender"])


@pytest.mark.parametrize("label", ["全国平均", "全省", "National average", "", "岚江省"])
@pytest.mark.parametrize("statistic", ["mean", "sum"])
@pytest.mark.parametrize("above", [True, False])
def test_a_summary_row(label, statistic, above, given):
    clean = plainly_read()
    row = clean.agg([statistic]).round(2).set_axis([label])
    source = given(pd.concat([row, clean] if above else [clean, row]))
    found = select(source)
    assert_items(found, clean)
    assert len(select(source, keep=found.names(Reason.SUMMARY_ROW)).data) == 41


def test_unlabelled_means_and_deviations_below_ratings(ratings, given):
    X = pd.concat([ratings, ratings.agg(["mean", "std"]).round(2)], ignore_index=True)
    assert_items(select(given(X)), ratings)


def test_totals_are_found_wherever_they_stand(given):
    clean = plainly_read()
    a, b, c = (clean.iloc[:, k] for k in range(3))
    X = pd.concat([(a + b).round().rename("first"), clean], axis=1).assign(last=b + c, copy=a)
    found = select(given(X))
    assert_items(found, clean)
    assert set(found.names(Reason.TOTAL)) == {"first", "last", "copy"}
    nearly = clean.assign(other=a + b + np.resize([90, -70, 20], 40))
    assert_items(select(given(nearly)), nearly)


def test_a_total_is_found_although_few_report_one_of_its_symptoms(ratings):
    symptoms = (ratings.iloc[:40, :8] > 3).assign(rare=np.arange(40) < 3).astype(int)
    assert select(symptoms.assign(burden=symptoms.sum(axis=1))).names(Reason.TOTAL) == ["burden"]


def test_reversed_copies_and_their_total(ratings):
    X = ratings.assign(Q1R=6 - ratings["Q1"], sum=6 - ratings["Q1"] + ratings["Q2"] + ratings["Q3"])
    assert select(X).names(Reason.TOTAL) == ["Q1R", "sum"]


@pytest.mark.parametrize(
    "answers",
    [
        "Strongly Disagree,Disagree,Neither agree nor disagree,somewhat agree,Strongly agree",
        "Never,Rarely,Sometimes,Often,Always",
        "非常不同意,不同意,一般,比较同意,非常同意",
        "完全不符合,不太符合,不确定,比较符合,完全符合",
        "A.从不,B.很少,C.有时,D.经常,E.总是",
        "1 - Cold,2,3,4,5 - Warm",
        "Not at all (1),A little (2),Some (3),Much (4),Very much (5)",
        "Strongly disagree,2,3,4,Strongly agree",
        "1分,2分,3分,4分,5分",
    ],
)
def test_answers_in_words(answers, ratings, given):
    words = ratings.map(dict(enumerate(answers.split(","), start=1)).get)
    words.iloc[3, 2], ratings.iloc[3, 2] = "Don't know", np.nan
    assert_items(select(given(words)), ratings)


def test_a_word_that_is_on_no_scale_stops_only_an_item(ratings, given):
    ages = ["twenty", *np.resize(range(18, 60), 299)]
    assert_items(select(given(ratings.assign(years=ages))), ratings)
    X = ratings.astype(object)
    X.iloc[4, 1] = "both"
    with pytest.raises(InputError, match=r"'Q2'.*na_values=\['both'\]"):
        select(given(X))


def test_a_code_among_measurements(given):
    clean = plainly_read()
    gaps = np.eye(40, 8, dtype=bool)
    assert_items(select(given(clean.mask(gaps, -99))), clean.mask(gaps))


def doubtful_tables(ratings):
    regions, rng = plainly_read(), np.random.default_rng(0)
    yield regions.mask(np.eye(40, 8, k=-39, dtype=bool), -99)  # once, among large amounts
    yield ratings.mask(rng.random(ratings.shape) < 0.1, 6)  # every item offers 'not applicable'
    yield ratings.iloc[:40, :6].set_axis(regions.index).join(regions)


def test_what_is_truly_unclear_stops_with_options_that_work(ratings, tmp_path, capsys):
    for X in doubtful_tables(ratings):
        path = str(saved(tmp_path, X.to_csv()))
        with pytest.raises(InputError, match=r"^(?!.*--).* keep=\["):
            analyze(X)
        assert main(["analyze", path]) == 1
        offers = capsys.readouterr().err.split("add ")[1:]
        assert len(offers) == 2
        for offer in offers:
            options = shlex.split(offer.split(". ")[0].rstrip(".\n"))
            assert main(["analyze", path, "--factors", "1", *options]) == 0


def test_the_account_records_every_choice(ratings):
    X = ratings.assign(age=np.resize(range(18, 60), 300))
    account = " ".join(select(X, exclude="Q3", na_values=[-99, "Q1=5"]).account())
    assert all(words in account for words in ["request: Q3.", "-99 and Q1=5", "keep=['age']"])
    assert select(X, na_values="Q1=5").data.max().tolist()[:2] == [4, 5]
    assert "age" in select(X, keep="age").data
    with pytest.raises(InputError, match="no column 'aeg'"):
        select(X, keep="aeg")


def test_a_table_that_was_read_first_gives_the_same():
    for name in "qualtrics_repeated_q1.csv", "regions_by_year.xlsx", "survey_total.xlsx":
        pd.testing.assert_frame_equal(
            select(fa.read_table(CASES / name)).data, select(CASES / name).data
        )


@pytest.mark.parametrize(
    "spoil, message",
    [
        (lambda X: X[:0], "too few rows"),
        (lambda X: X * np.nan, "No column holds numbers"),
        (lambda X: X.replace(5, np.inf), "infinite"),
    ],
)
def test_a_table_with_nothing_to_judge(ratings, spoil, message):
    with pytest.raises(InputError, match=message):
        select(spoil(ratings))


def test_background_beside_symptoms_that_few_report():
    rng = np.random.default_rng(0)
    symptoms = (fa.simulate([0.7] * 9, 200) * rng.uniform(0.7, 1.5, 9)).round().clip(0, 6)
    assert_items(select(symptoms.assign(D1=rng.integers(18, 70, 200))), symptoms)


@pytest.mark.parametrize("capped", ["x1", "x2", "x3", "x7", "x8", "x9"])
def test_a_short_scale_at_either_end_stays_whole_when_nobody_chose_one_items_top_point(capped):
    A = np.kron(np.eye(3), np.full((3, 1), 0.8))
    X = (1.2 * fa.simulate(A, 1000) + 4).round().clip(1, 7)
    X[capped] = X[capped].clip(upper=6)
    assert_items(select(X), X)
