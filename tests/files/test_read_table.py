"""Tables as people save them read like the clean one, or get a message that names the cause."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from user_files import CASES, as_csv, plainly_read, saved

import fa_teach as fa
from fa_teach.validation.errors import FactorWarning, InputError

pytestmark = pytest.mark.filterwarnings("ignore::fa_teach.validation.errors.FactorWarning")

BODY = "Ann,1.5,20,3\nBob,2.5,10,5\nCy,4,30,4\n"
SMALL = "name,a,b,c\n" + BODY
VALUES = [[1.5, 20, 3], [2.5, 10, 5], [4, 30, 4]]


def assert_same(table, expected):
    pd.testing.assert_frame_equal(table, expected, check_index_type=False, check_column_type=False)


@pytest.mark.parametrize(
    "form",
    ["_utf8.csv", "_utf8_bom.csv", "_gbk.csv", "_utf16_tab.txt", "_semicolon.csv", "_title_row.csv"]
    + [".xlsx", ".xls"],
)
def test_every_form_of_the_regions_is_the_clean_table(form):
    X = fa.read_table(CASES / f"sim_regions{form}")
    assert X.shape == (40, 8) and "堃" in "".join(X.index)
    assert_same(X, plainly_read())


def test_a_skipped_title_is_announced():
    with pytest.warns(FactorWarning, match="Skipped row 1 .*地区发展指标.* title"):
        X = fa.read_table(CASES / "sim_regions_title_row.csv")
    assert "title" in X.attrs["notes"][0]


@pytest.mark.parametrize("name", ["sim_regions_missing.csv", "sim_regions_user_missing.sav"])
def test_missing_values_stay_missing(name):
    X = fa.read_table(CASES / name)
    gaps = [(i + 1, X.columns[j]) for i, j in np.argwhere(X.isna())]
    assert gaps == [(3, "人均收入"), (11, "绿地率"), (25, "污水处理率")]
    assert_same(X, plainly_read("sim_regions_missing.csv"))


@pytest.mark.parametrize(
    "text",
    [
        SMALL.replace(",", "\t"),
        SMALL.replace(",", " , "),
        SMALL.replace(",", "   "),
        SMALL.replace("\n", "\r"),
        SMALL.replace("\n", ",\n"),
        "sep=;\n" + SMALL.replace(",", ";").replace(".", ","),
        "My survey\n\nCollected in May, by post\n" + SMALL,
        ",Part 1,,Part 2\n" + SMALL,
        "name,Part 1,,\n,a,b,c\n" + BODY,
        "name,a,b,c\n,cm,kg,%\n" + BODY,
        "name,a,b,c\n-,-,,-\n" + BODY,
        "name,a,b,c\nYour name?,How tall?,How heavy?,How old?\n" + BODY,
        SMALL + "Total,8,60,12\n",
        SMALL + "Mean,2.7,20,4\nSD,1.3,10,1\n\nSource: invented\n",
        SMALL.replace("1.5", "１．５"),
        "a,b,c\n" + BODY,  # as R writes it
    ],
)
def test_layouts(tmp_path, text):
    X = fa.read_table(saved(tmp_path, text))
    assert (list(X.index), list(X.columns)) == (["Ann", "Bob", "Cy"], ["a", "b", "c"])
    assert X.to_numpy().tolist() == VALUES


@pytest.mark.parametrize(
    "cells, values",
    [
        (["1,234.5", "980", "12,000"], [1234.5, 980, 12000]),
        (["1.234,5", "980", "12.000"], [1234.5, 980, 12000]),
        (["1 234,5", "1\xa0000", "3"], [1234.5, 1000, 3]),
        (["0,125", "1,250", "2,500"], [0.125, 1.25, 2.5]),
        (["12%", "7.5 %", "100%"], [0.12, 0.075, 1]),
        (["$4.50", "-$3", "$1,200.00"], [4.5, -3, 1200]),
        (["−1", "+2", "1e-3"], [-1, 2, 0.001]),
        *[(["1", gap, "3"], [1, np.nan, 3]) for gap in ["", " ", "NA", "n/a", ".", "#DIV/0!", "—"]],
    ],
)
def test_numbers_as_people_write_them(tmp_path, cells, values):
    rows = [["x", "y"], *zip(cells, "527", strict=True)]
    np.testing.assert_allclose(fa.read_table(saved(tmp_path, as_csv(rows)))["x"], values)


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "empty"),
        ("a,b,c\n", "no rows of data"),
        (BODY, "no row of column names"),
        (SMALL.replace("10", "ten"), "'b' holds numbers, but also text: 'ten' in row 3"),
        (SMALL.replace("10", "<10"), "'<10' in row 3"),
        *[(SMALL.replace("10", f"10{mark}"), f"'10{mark}' in row 3") for mark in "¹²①₂"],
        (SMALL.replace("10", "10%"), "'b' mixes units"),
        (SMALL.replace("10", "1e999"), "'1e999' in row 3"),
        (SMALL.replace("2.5", '"2,5"'), "'a' does not keep to the decimal mark"),
        (SMALL.replace("10", "1,000"), "row 3 .* has 5 cells"),
        (SMALL.replace(",10", ""), "row 3 .* has 3 cells"),
        (SMALL.replace("Bob", '"Bob'), "line 3 .* quotation mark"),
        (SMALL.replace(",b,", ",,"), "Column 3 has values but no name"),
        ("a;b\n1,234;5\n2,500;7\n", "'1,234' in row 2 .* decimal=','"),
        ("a;b\n1.234;5\n980;7\n", "'1.234' in row 2 .* decimal=','"),
        ("a,b\nagree,no\ndisagree,yes\n", "No column holds numbers"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        fa.read_table(saved(tmp_path, text))


def test_options_settle_what_is_unclear(tmp_path):
    path = saved(tmp_path, "a;b;c;d\n1,234;-99;x;1\n2,500;7;y;5\n3,000;refused;z;2\n")
    X = fa.read_table(path, decimal=",", na_values=[-99, "refused"], labels="c", exclude="d")
    expected = pd.DataFrame({"a": [1.234, 2.5, 3], "b": [np.nan, 7, np.nan]}, index=list("xyz"))
    assert_same(X, expected.rename_axis("c"))
    assert list(fa.read_table(saved(tmp_path, SMALL), columns=["b:c"]).columns) == ["b", "c"]
    assert fa.read_table(saved(tmp_path, BODY), header=0).to_numpy().tolist() == VALUES
    with pytest.raises(InputError, match="no column 'z'. The columns are: name, a, b, c"):
        fa.read_table(saved(tmp_path, SMALL), exclude=["z"])


def survey(first_columns):
    """Ten answers to three items, after the given columns."""
    items = {f"Q{j}": [1 + (i * j + i // 3) % 5 for i in range(10)] for j in (1, 2, 3)}
    return pd.DataFrame({**first_columns, **items})


@pytest.mark.parametrize(
    "extra",
    [
        {"id": [7, 3, 9, 12, 15, 2, 8, 31, 4, 6]},
        {"序号": range(10, 0, -1)},
        {"年份": [2020, 2021] * 5},
        {"anything": range(101, 111)},
        {"pupil": [f"0{7 * k}" for k in range(10)]},
        {"Timestamp": [1.7e9 + 77 * k for k in range(10)]},
        {"Timestamp": [f"2024/05/{k + 10} 9:00:00 AM" for k in range(10)], "city": ["A", "B"] * 5},
        {"ResponseId": [f"R_{k}x" for k in range(10)], "Progress": [100, 90] * 5}
        | {"Duration (in seconds)": [60, 75] * 5, "IPAddress": ["10.200.100.100", "1.2.3.4"] * 5},
        {"ResponseId": [f"R_{k}x" for k in range(10)], "Q4_Page Submit": [3.5, 9.1] * 5}
        | {"Q4_Click Count": [2, 7] * 5, "Block1_DO_Q1": [1, 2] * 5, "SC0": [9, 8] * 5},
        {"序号": range(1, 11), "提交答卷时间": ["2024/5/1 9:00"] * 10, "所用时间": ["93秒"] * 10}
        | {"总分": [9, 8] * 5},
    ],
)
def test_ids_and_bookkeeping_are_not_variables(tmp_path, extra):
    X = fa.read_table(saved(tmp_path, survey(extra).to_csv(index=False)))
    assert list(X.select_dtypes("number").columns) == ["Q1", "Q2", "Q3"]
    assert len(X) == 10


def test_variables_that_resemble_bookkeeping_are_kept(tmp_path):
    names = ["ID_1", "valid", "Progress", "time", "编码"]
    table = survey(dict.fromkeys(names, [1, 2, 2, 4, 5] * 2))
    assert list(fa.read_table(saved(tmp_path, table.to_csv(index=False)))) == list(table)


def test_a_leading_id_with_gaps_is_no_variable_but_ranks_are(tmp_path):
    order = np.random.default_rng(0).permutation
    table = pd.DataFrame({"Nummer": order(45)[:40], "rank": order(40), "other rank": order(40)})
    X = fa.read_table(saved(tmp_path, table.to_csv(index=False)))
    assert (X.index.name, list(X.columns)) == ("Nummer", ["rank", "other rank"])


def test_rows_that_resemble_totals_are_kept(tmp_path):
    assert fa.read_table(saved(tmp_path, SMALL.replace("Cy", "SD"))).index[-1] == "SD"
    table = survey({"rating": ["Good", "Average"] * 5})
    assert len(fa.read_table(saved(tmp_path, table.to_csv(index=False)))) == 10


@pytest.mark.parametrize(
    "names, encoding",
    [
        *[(names, "cp1252") for names in ("Größe,Gewicht,Alter", "Höhe,b,c", "Âge é,b,c")],
        *[("año,µg,c", "cp1252"), ("coût,élève,c", "cp1252"), ("身高,b,c", "gbk")],
        *[(names, "utf-8") for names in ("χ²,b,c", "α,b,c", "Café,性别,élève")],
    ],
)
def test_names_survive_in_a_small_file(tmp_path, names, encoding):
    path = saved(tmp_path, SMALL.replace("a,b,c", names), encoding=encoding)
    assert list(fa.read_table(path)) == names.split(",")


def test_utf8_may_show_itself_late(tmp_path):
    X = fa.read_table(saved(tmp_path, SMALL + BODY * 8000 + "北京市,1,2,3\n"), labels="name")
    assert X.index[-1] == "北京市" and not X.attrs["notes"]


def test_answers_skipped_in_wenjuanxing_are_missing(tmp_path):
    table = survey({"提交答卷时间": ["2024/5/1 9:00"] * 10}).astype(object)
    table.iloc[2, 1], table.iloc[3, 2], table.iloc[4, 3] = -3, -2, "(跳过)"
    X = fa.read_table(saved(tmp_path, table.to_csv(index=False)))[["Q1", "Q2", "Q3"]]
    assert np.argwhere(X.isna()).tolist() == [[2, 0], [3, 1], [4, 2]]
    table.iloc[5, 1] = -1  # a scale from -3 up
    X = fa.read_table(saved(tmp_path, table.to_csv(index=False)))
    assert (X["Q1"].iloc[2], X["Q2"].iloc[3]) == (-3, -2)


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def test_the_sheet_with_the_data_is_found_and_a_choice_is_not_guessed(tmp_path):
    data = [["a", "b", "c"], *VALUES]
    X = fa.read_table(workbook(tmp_path, Codebook=[["a", "height"]] * 4, Data=data))
    assert X.to_numpy().tolist() == VALUES and "'Data'" in X.attrs["notes"][0]
    path = workbook(tmp_path, Before=data, After=[*data, [9, 9, 9]])
    with pytest.raises(InputError, match="Several sheets hold a table: Before, After"):
        fa.read_table(path)
    assert len(fa.read_table(path, sheet="After")) == 4


def test_a_number_stored_in_a_workbook_is_never_ambiguous(tmp_path):
    path = workbook(tmp_path, Data=[["a", "b"], [1.234, 5], [980, 7]])
    assert fa.read_table(path)["a"].tolist() == [1.234, 980]


@settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(
    values=st.lists(st.lists(st.floats(-1e9, 1e9), min_size=3, max_size=3), min_size=2, max_size=9),
    style=st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ","), (",", ",")]),
    pattern=st.sampled_from(["{:.2f}", "{:,.2f}", "{:.6e}"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gbk"]),
)
def test_what_is_written_is_read(tmp_path, values, style, pattern, encoding):
    separator, decimal = style
    swap = str.maketrans(".,", ",." if decimal == "," else ".,")
    cells = [[pattern.format(value) for value in row] for row in values]
    rows = [["收入", "消费", "面积"], *([cell.translate(swap) for cell in row] for row in cells)]
    X = fa.read_table(saved(tmp_path, as_csv(rows, separator), encoding=encoding))
    assert list(X.columns) == rows[0]
    expected = [[float(cell.replace(",", "")) for cell in row] for row in cells]
    np.testing.assert_allclose(X, expected, rtol=1e-14)


@pytest.mark.parametrize(
    "name", ["sim_regions_utf8.csv", "sim_regions.xlsx", "sim_regions_user_missing.sav"]
)
def test_any_cell_of_a_table_that_was_read_can_be_corrected(name):
    X = fa.read_table(CASES / name)
    for j in range(X.shape[1]):
        X.iloc[0, j] = 3
    assert (X.iloc[0] == 3).all()


def test_subheadings_that_recur_under_merged_headings_take_both(tmp_path):
    text = (
        "地区,城镇,,农村,,人口\n,收入,支出,收入,支出,\n甲,9,7,5,4,1\n乙,8,6,3,2,2\n丙,7,5,4,1,6\n"
    )
    names = ["城镇 收入", "城镇 支出", "农村 收入", "农村 支出", "人口"]
    assert list(fa.read_table(saved(tmp_path, text))) == names
