"""What a file says about its columns decides which are items, and how they may be named."""

import re
import shlex
from ast import literal_eval

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from invented_exports import EXPORTS, is_same, typed_by_hand
from invented_tables import questionnaire, two_questionnaires
from user_files import CASES, plainly_read, saved

import fa_teach as fa
from fa_teach.analysis import analyze
from fa_teach.analysis.background import background
from fa_teach.analysis.naming import key
from fa_teach.analysis.source import load
from fa_teach.commands.cli import main
from fa_teach.roles import Reason

pytestmark = pytest.mark.filterwarnings(
    "error::RuntimeWarning", "ignore::fa_teach.validation.errors.FactorWarning"
)

WENJUANXING = CASES / "wenjuanxing.xlsx"
SIXTEEN = [f"Q{number}_{row}" for number in range(5, 9) for row in range(1, 5)]
N = 300
RNG = np.random.default_rng(5)
HIDDEN = 0.8 * np.repeat(RNG.normal(size=(N, 2)), 4, axis=1) + 0.6 * RNG.normal(size=(N, 8))
ITEMS = pd.DataFrame(np.digitize(HIDDEN, [-1.3, -0.5, 0.4, 1.2]) + 1.0).add_prefix("A")
FIVE, TWO = RNG.integers(1, 6, N), RNG.integers(1, 3, N)


def select(source, **options):
    return load(source, None, options)


def printed(capsys, path, *options):
    code = main(["analyze", str(path), *options])
    return code, " ".join("".join(capsys.readouterr()).split())


@pytest.mark.parametrize(
    "name, words",
    [
        ("labels_only.sav", "54.3% of the variance of 8 variables (60 cases)"),
        ("neither_slash.csv", "50.4% of the variance of 8 variables (150 cases)"),
        ("tallies_below.xlsx", "50.4% of the variance of 8 variables (150 cases)"),
        ("tallies_below_numbers.xlsx", "50.4% of the variance of 8 variables (150 cases)"),
        ("ratings.dta", "50.4% of the variance of 8 variables (150 cases)"),
        ("wenjuanxing.xlsx", "of 16 variables (260 cases)"),
        ("sim_provinces_sectors.xlsx", "computed from others: 地区生产总值(亿元) (the sum of"),
    ],
)
def test_ordinary_files_are_analysed(name, words, capsys):
    code, text = printed(capsys, CASES / name)
    assert code == 0 and words in text


def test_a_sideways_table_is_called_so(capsys):
    code, text = printed(capsys, CASES / "sim_provinces_sideways.xlsx")
    assert code == 1 and "Transpose it" in text
    without_units = plainly_read().head(20).T.set_axis(list("abcdefgh"))
    with pytest.raises(fa.InputError, match="sideways"):
        select(without_units)
    assert select(ITEMS.head(7), keep="A0:A7").data.shape == (7, 8)


@pytest.mark.parametrize("export", EXPORTS)
def test_a_whole_export_gives_its_items_or_stops(export, tmp_path):
    right = 0
    for seed in range(6):
        items = export(np.random.default_rng(seed), tmp_path / "export")
        try:
            assert is_same(select(tmp_path / "export").data, items)
            right += 1
        except fa.InputError:
            pass
    assert right >= 5


@pytest.mark.parametrize("seed", [5011, 5078, 5088])
@pytest.mark.parametrize("make", [questionnaire, two_questionnaires])
def test_yes_or_no_items_and_rare_answers_are_kept(make, seed):
    X = make(np.random.default_rng(seed))
    pd.testing.assert_frame_equal(select(X).data, X)


def test_labels_name_the_items_and_describe_the_sample():
    found = select(CASES / "labels_only.sav")
    assert list(key(found).values()) == [f"服务评价{k}" for k in range(1, 9)]
    assert found.names(Reason.CHECK) == []
    sex = background(found)["性别"].value_counts(sort=False)
    assert sex.to_dict() == {"男": 32, "女": 28}
    assert list(background(found)["学历"].cat.categories) == ["高中", "本科", "硕士"]


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_a_value_labelled_as_no_answer_is_missing(write, tmp_path):
    X = ITEMS.mask(np.eye(N, 8, dtype=bool), 6).astype(int)
    labels = dict(enumerate(["Awful", "Poor", "Fair", "Good", "Superb", "Not applicable"], 1))
    write(X, str(tmp_path / "data"), variable_value_labels=dict.fromkeys(X, labels))
    np.testing.assert_array_equal(select(tmp_path / "data").data, ITEMS.mask(X == 6))
    assert select(tmp_path / "data", keep=[6]).data.max().min() == 6


@pytest.mark.parametrize("version", [8, 12, 15])
def test_old_and_new_stata_files(version, tmp_path):
    pyreadstat.write_dta(ITEMS, str(tmp_path / "data.dta"), version=version)
    np.testing.assert_array_equal(fa.read_table(tmp_path / "data.dta"), ITEMS)


def test_where_the_file_and_the_correlations_disagree_the_user_decides(tmp_path, capsys):
    X = ITEMS.rename(columns={"A0": "B"}).assign(C=TWO)
    levels = dict.fromkeys(X, "ordinal") | {"B": "nominal"}
    pyreadstat.write_sav(X, str(path := tmp_path / "data.sav"), variable_measure=levels)
    code, text = printed(capsys, path)
    assert code == 1 and "background: B." in text
    for offer, p in zip(text.split("add ")[1:], [7, 8], strict=True):
        code, text = printed(capsys, path, *shlex.split(offer.split(".")[0]))
        assert code == 0 and f"of {p} variables" in text


def offers(message):
    """The two sets of options that a stop prints, as keyword arguments."""
    pasted = re.findall(r"add ((?:\w+=\[.*?\] ?)+)\.", message)
    pairs = [re.findall(r"(\w+)=(\[.*?\])", options) for options in pasted]
    return [{name: literal_eval(value) for name, value in options} for options in pairs]


def test_one_message_settles_columns_and_values():
    X = ITEMS.mask(np.random.default_rng(0).random(ITEMS.shape) < 0.1, 6)
    X = X.assign(slider=50 + 15 * HIDDEN[:, 0], B=ITEMS["A1"].mask(FIVE == 1, -99))
    with pytest.raises(fa.InputError, match=r"background: slider.*6 in A0") as stop:
        select(X, exclude="B", na_values=-99)
    leave_out, keep = offers(str(stop.value))
    assert leave_out == {"exclude": ["B", "slider"], "na_values": ["-99", "6"]}
    assert select(X, **leave_out).data.max().to_dict() == dict.fromkeys(ITEMS, 5)
    assert list(select(X, exclude="B", **keep).data) == [*ITEMS, "slider"]


@pytest.mark.parametrize("seeds", [range(10), pytest.param(range(10, 300), marks=pytest.mark.slow)])
def test_following_the_advice_never_meets_a_second_stop(seeds, tmp_path):
    path, stops = tmp_path / "typed.csv", 0
    for seed in seeds:
        typed_by_hand(np.random.default_rng(seed), path)
        try:
            select(path)
        except fa.InputError as stop:
            leave_out, keep = offers(str(stop))
            stops += 1
            without, with_them = select(path, **leave_out), select(path, **keep)
            assert {*with_them.data} - {*without.data} == {*leave_out.get("exclude", [])}
    assert stops


def test_a_reversed_copy_is_analysed_in_place_of_an_excluded_item():
    X = ITEMS.assign(A8=6 - ITEMS["A0"])
    assert list(select(X, exclude="A0").data) == list(X)[1:]


def test_excluding_the_ratings_leaves_the_test_scores():
    scores = pd.DataFrame(HIDDEN[:, :3] + np.arange(3), columns=["maths", "music", "art"])
    assert list(select(ITEMS.join(scores), exclude="A0:A7").data) == list(scores)


def test_questions_that_open_alike_are_a_family():
    X = ITEMS.assign(A8=FIVE).add_prefix("How pleased are you with ").add_suffix("?")
    X = X.assign(**{"How often do you come?": FIVE[::-1]})
    assert select(X).names(Reason.BACKGROUND) == ["How often do you come?"]


def test_position_tells_a_background_question_from_a_poor_item():
    def numbered(*columns):
        return pd.DataFrame(np.column_stack(columns)).add_prefix("Q")

    before = select(numbered(TWO, FIVE, ITEMS))
    assert before.names(Reason.BACKGROUND) == ["Q0", "Q1"]
    assert "Q1 (on the scale, but unrelated to the items)" in before.account()[0]
    within = select(numbered(TWO, ITEMS.iloc[:, :4], FIVE, ITEMS.iloc[:, 4:]))
    assert within.names(Reason.BACKGROUND) == ["Q0"]
    assert select(numbered(ITEMS, FIVE)).left_out == []


def test_a_family_of_headings_stops_only_if_it_goes_with_nothing():
    rng = np.random.default_rng(1)  # three questions, whose rows each belong to another factor
    hidden = 0.8 * np.tile(rng.normal(size=(N, 3)), 3) + 0.6 * rng.normal(size=(N, 9))
    names = [f"Q{question}_{row}" for question in "123" for row in "123"]
    assert select(pd.DataFrame(hidden.round().clip(-2, 2) + 3, columns=names)).left_out == []
    flags = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (N, 4))).add_prefix("B")
    with pytest.raises(fa.InputError, match="background: B0, B1, B2 and B3"):
        select(ITEMS.join(flags))


def test_a_statement_on_another_scale_may_be_background():
    X = ITEMS.assign(**{"I have children": TWO, "I like this shop": FIVE})
    assert select(X).names(Reason.BACKGROUND) == ["I have children"]


def test_income_describes_a_person_but_measures_a_region():
    scores = pd.DataFrame(50 + 10 * HIDDEN[:, :4], columns=["maths", "music", "art", "income"])
    assert list(select(scores).data) == list(scores)
    assert select(scores.assign(sex=TWO)).names(Reason.BACKGROUND) == ["income", "sex"]


def test_an_export_of_sliders_leaves_out_its_single_questions():
    names = [f"Q{question}_{row}" for question in "23" for row in "1234"]
    sliders = pd.DataFrame((50 + 12 * HIDDEN).round(), columns=names)
    X = sliders.assign(Q4=FIVE, ResponseId=[f"R_{k}" for k in range(N)])
    assert list(select(X).data) == names


@pytest.mark.parametrize("heading", ["cond", "cluster"])
def test_the_design_of_a_study_is_not_among_its_measurements(heading):
    scores = pd.DataFrame(50 + 10 * HIDDEN[:, :4], columns=["maths", "music", "art", "sport"])
    assert list(select(scores.assign(sex=TWO, **{heading: FIVE})).data) == list(scores)


@pytest.mark.parametrize(
    ("offered", "tied"),
    [
        ("不符合,不太符合,基本符合,比较符合,非常符合", "'基本符合' and '比较符合'"),
        ("很不满意,不满意,满意,很满意,非常满意", "'很满意' and '非常满意'"),
        ("Never,Rarely,Seldom,Often,Always", "'Rarely' and 'Seldom'"),
    ],
)
def test_two_answers_to_one_question_never_get_one_number(offered, tied, tmp_path):
    X = ITEMS.map(lambda answer: offered.split(",")[int(answer) - 1])
    with pytest.raises(fa.InputError, match=f"the place of {tied} on the scale"):
        select(saved(tmp_path, X.to_csv(index=False)))


def test_not_sure_beside_a_midpoint_is_not_taken_for_it(tmp_path):
    offered = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
    unsure = np.eye(N, 8, dtype=bool)
    X = ITEMS.map(lambda answer: offered[int(answer) - 1]).mask(unsure, "Not sure")
    X.iloc[-1] = X.iloc[-1].str.upper()
    path = saved(tmp_path, X.to_csv(index=False))
    with pytest.raises(fa.InputError, match="'Not sure' on the scale"):
        select(path)
    np.testing.assert_array_equal(select(path, na_values="Not sure").data, ITEMS.mask(unsure))


@pytest.mark.parametrize(
    "words",
    [
        {1: "Strongly disagree", 5: "Strongly agree"},
        {1: "Strongly agree", 5: "Strongly disagree"},
        {1: "Always", 3: "Sometimes", 5: "Never"},
        {1: "1 Strongly agree", 5: "5 Strongly disagree"},
        {1: "Never\n1", 5: "Always\n5"},
        {1: "1非常不同意", 5: "5非常同意"},
        {1: "None", 2: "A little", 3: "Moderately", 4: "A lot", 5: "Extremely"},
    ],
)
def test_words_take_the_numbers_of_their_places_on_the_scale(words, tmp_path):
    X = ITEMS.astype(int).map(lambda answer: words.get(answer, answer))
    np.testing.assert_array_equal(select(saved(tmp_path, X.to_csv(index=False))).data, ITEMS)


def worded(X, answers):
    return X.map(lambda answer: answers.split(",")[int(answer) - 1])


@pytest.mark.parametrize(
    ("answers", "lowest"),
    [
        ("0 = None,1 = Mild,2 = Moderate,3 = Severe,4 = Extreme", 0),
        ("None (1),A little (2),Some (3),A lot (4),Extreme (5)", 1),
        ("Strongly disagree,-1,0,1,Strongly agree", -2),
        ("Never,2.0,3.0,4.0,Always", 1),
    ],
)
def test_the_numbers_that_a_file_gives_place_its_words(answers, lowest, tmp_path):
    path = saved(tmp_path, worded(ITEMS, answers).to_csv(index=False))
    np.testing.assert_array_equal(select(path).data, ITEMS - 1 + lowest)


@pytest.mark.parametrize(
    ("answers", "gap"),
    [
        ("1 = Never,2 = Rarely,3 = Sometimes,4 = Often,5 = Always", "6 = Does not apply"),
        ("Never,Rarely,Sometimes,Often,Always", "-99"),
    ],
)
def test_a_code_among_words_is_no_point_of_their_scale(answers, gap, tmp_path):
    gaps = np.eye(N, 8, dtype=bool)
    path = saved(tmp_path, worded(ITEMS, answers).mask(gaps, gap).to_csv(index=False))
    np.testing.assert_array_equal(select(path).data, ITEMS.mask(gaps))


def test_words_do_not_take_the_numbers_of_labelled_answers(tmp_path):
    X = worded(ITEMS, "1 - Strongly disagree,Disagree,Neutral,Agree,5 - Strongly agree")
    with pytest.raises(fa.InputError, match="look like ratings"):
        select(saved(tmp_path, X.to_csv(index=False)))


@pytest.mark.parametrize("n", [60, N])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("非常不同意,不同意,一般,同意,非常同意", "完全不符合,不符合,一般,符合,完全符合"),
        (
            "Strongly disagree,Disagree,Neutral,Agree,Strongly agree",
            "Very dissatisfied,Somewhat dissatisfied,Neutral,Somewhat satisfied,Very satisfied",
        ),
        (
            "Never,Rarely,Sometimes,Often,Always",
            "Never,Almost never,Sometimes,Fairly often,Very often",
        ),
    ],
)
def test_two_wordings_of_five_points_are_not_one_longer_scale(first, second, n, tmp_path):
    X = worded(ITEMS.iloc[:n, :4], first).join(worded(ITEMS.iloc[:n, 4:], second))
    np.testing.assert_array_equal(select(saved(tmp_path, X.to_csv(index=False))).data, ITEMS[:n])


def test_a_block_without_a_midpoint_has_four_points(tmp_path):
    five, four = ITEMS.iloc[:80, :4], ITEMS.iloc[:80, 4:].replace({4: 3, 5: 4})
    X = worded(five, "Strongly disagree,Disagree,Neutral,Agree,Strongly agree")
    X = X.join(worded(four, "Strongly disagree,Disagree,Agree,Strongly agree"))
    np.testing.assert_array_equal(
        select(saved(tmp_path, X.to_csv(index=False))).data, five.join(four)
    )


def test_a_rare_answer_that_some_columns_lack_is_still_a_point_there(tmp_path):
    truth = ITEMS.replace(2, 3)
    truth.iloc[:3, :4] = 2
    X = worded(truth, "Strongly disagree,Disagree,Neutral,Agree,Strongly agree")
    np.testing.assert_array_equal(select(saved(tmp_path, X.to_csv(index=False))).data, truth)


def test_a_last_row_of_yes_and_no_is_no_footnote(tmp_path):
    truth = (ITEMS > 3) + 1
    X = worded(truth, "No,Yes").assign(Age=pd.Series(20 + FIVE[:-3] * TWO[:-3]))
    np.testing.assert_array_equal(select(saved(tmp_path, X.to_csv(index=False))).data, truth)


def test_a_header_that_comes_again_or_numbers_the_columns_is_no_case(tmp_path):
    first, second = (part.astype(int).to_csv(index=False) for part in (ITEMS[:100], ITEMS[100:]))
    found = select(saved(tmp_path, first.replace("\n", "\n1,2,3,4,5,6,7,8\n", 1) + second))
    np.testing.assert_array_equal(found.data, ITEMS)
    assert "row 2 " in found.notes[0] and "row 103 " in found.notes[1]


@pytest.mark.parametrize("code", [-99, 99])
def test_a_code_for_no_answer_is_no_part_of_the_samples_description(code):
    age, gaps = 20.0 + 5 * FIVE, np.arange(N) < 6
    X = ITEMS.mask(np.eye(N, 8, dtype=bool), code).assign(age=np.where(gaps, code, age))
    found = select(X)
    np.testing.assert_array_equal(found.others["age"], np.where(gaps, np.nan, age))
    assert f"{code} (14 cells of 9 columns)" in found.account()[-1]
    assert select(X, keep=f"age={code}").others["age"].count() == N


@pytest.mark.parametrize(
    "offered",
    [
        ["大一", "大二", "大三", "大四", "大五"],
        ["Under 500", "500 to 999", "1,000 to 1,999", "2,000 to 9,999", "10,000 or more"],
        ["18岁以下", "18-25岁", "26-30岁", "31-40岁", "40岁以上"],
    ],
)
def test_bands_and_years_describe_the_sample_in_their_own_order(offered):
    found = select(ITEMS.assign(band=np.array(offered)[FIVE - 1]))
    assert list(background(found)["band"].cat.categories) == offered


def test_rescaled_ratings_are_ratings():
    found = select((25 * (ITEMS - 1)).assign(spend=FIVE, kids=TWO, ZA0=ITEMS["A0"] / 1.17))
    assert list(found.data) == list(ITEMS) and found.scale == (0, 100)


@pytest.mark.parametrize("blank_row", [True, False])
def test_tallies_and_whatever_follows_them(blank_row, tmp_path):
    counts = ITEMS.apply(pd.Series.value_counts).astype(int)
    below = counts.to_csv(header=False, index=False)
    below += (counts / N).map("{:.1%}".format).to_csv(header=False, index=False)
    text = ITEMS.astype(int).to_csv(index=False) + ",,,,,,,\n" * blank_row + below
    np.testing.assert_array_equal(select(saved(tmp_path, text)).data, ITEMS)


def test_a_last_case_whose_half_points_are_the_means_is_a_case():
    X = pd.concat([ITEMS, 6 - ITEMS, ITEMS.head(1) * 0 + 3], ignore_index=True) / 2
    assert (X.iloc[-1] == X.mean()).all() and len(select(X).data) == len(X)


def test_cases_below_a_blank_row_are_cases(tmp_path):
    lines = ITEMS.astype(int).to_csv(index=False).splitlines(keepends=True)
    text = "".join([*lines[:-9], ",,,,,,,\n", *lines[-9:]])
    np.testing.assert_array_equal(select(saved(tmp_path, text)).data, ITEMS)


def test_a_column_with_no_values_is_named(tmp_path):
    path = saved(tmp_path, ITEMS.assign(B=np.nan).to_csv(index=False))
    assert select(path).names(Reason.EMPTY) == ["B"]
    with pytest.raises(fa.InputError, match="hold no values, so leave them out: B"):
        analyze(path, model="f =~ A0 + A1 + A2 + B")


def test_an_id_stored_with_a_decimal_prints_without_it(tmp_path):
    X = ITEMS.set_axis(pd.Index(np.arange(1.0, N + 1), name="id"))
    for source in X, saved(tmp_path, X.to_csv()):
        assert str(select(source).data.index[22]) == "23"


def test_long_questions_get_codes_and_a_key():
    found = select(WENJUANXING)
    headings = list(pd.read_excel(WENJUANXING, engine="openpyxl"))[12:28]
    wordings = [heading.lstrip("0123456789、") for heading in headings]  # the code has the number
    assert key(found) == dict(zip(SIXTEEN, wordings, strict=True))
    assert list(background(found))[:3] == ["1、您的性别", "2、您的年级", "3、您每月的生活费"]
    assert list(select(WENJUANXING, exclude=headings[1]).data) == SIXTEEN[:1] + SIXTEEN[2:]
    assert list(select(fa.read_table(WENJUANXING)).data) == headings


def test_codes_and_ranges_serve_in_options():
    assert (
        list(select(WENJUANXING, columns=["Q5_3-Q6_2", "q8"]).data) == SIXTEEN[2:6] + SIXTEEN[12:]
    )
    assert list(select(WENJUANXING, exclude="Q5-Q6", keep="Q3").data) == ["Q3", *SIXTEEN[8:]]
    assert select(WENJUANXING, na_values="Q5_2=5").data.max().tolist()[:3] == [5, 4, 5]
    directions = analyze(WENJUANXING, 4, reverse=["Q7_1:Q7_2"]).sample.directions
    assert list(directions.index[directions < 0]) == ["Q7_1", "Q7_2"]
    with pytest.raises(fa.InputError, match=r"no column 'Q9'.* Q8_4"):
        select(WENJUANXING, exclude="Q9")


@pytest.mark.parametrize(
    "model",
    [
        "useful =~ Q5_1-Q5_4\neasy =~ Q6_1 + Q6_2:Q6_4",
        {"useful": ["Q5_1-Q5_4"], "easy": SIXTEEN[4:8]},
    ],
)
def test_codes_and_ranges_serve_in_models(model):
    result = analyze(WENJUANXING, model=model, group="Q1")
    assert list(result.model.loadings.index) == SIXTEEN[:8]
    assert result.invariance.sizes.sum() == 260


def test_a_code_never_takes_a_column_s_own_name(tmp_path):
    X = ITEMS.add_prefix("I agree with this rather long statement, ").assign(Q1=TWO)
    assert list(select(saved(tmp_path, X.to_csv(index=False))).data) == [
        f"V{k}" for k in range(1, 9)
    ]
