"""The Word file goes into a thesis as it is."""

import re
from datetime import UTC, datetime

import docx
import matplotlib.figure
import numpy as np
import pandas as pd
import pytest
from docx.oxml.ns import qn
from matplotlib.font_manager import FontProperties, findfont
from PIL import ImageFont
from user_files import REGIONS

import fa_teach as fa
from fa_teach.analysis import analyze
from fa_teach.presentation.blocks import Figure, Table
from fa_teach.presentation.word_tables import parts_as_xml


def word_file(result, folder):
    return docx.Document(result.save(folder)[1])


def questionnaire(scales, items, n=400):
    A = np.kron(np.eye(scales), np.full((items, 1), 0.7))
    X = fa.simulate(A, n, phi=0.7 * np.eye(scales) + 0.3)
    return X, {f"trait{j}": list(X)[items * j : items * (j + 1)] for j in range(scales)}


def test_it_is_dated_today_and_has_a_chinese_font(tmp_path):
    document = word_file(analyze(REGIONS), tmp_path)
    assert abs(datetime.now(UTC) - document.core_properties.created).days < 1
    fonts = list(document.styles.element.iter(qn("w:rFonts")))
    assert {font.get(qn("w:eastAsia")) for font in fonts} == {"SimSun"}
    assert not [name for font in fonts for name in font.attrib if "Theme" in name]
    assert "ja-JP" not in document.settings.element.xml


def test_the_method_comes_first_and_the_limitations_last(tmp_path):
    paragraphs = word_file(analyze(REGIONS), tmp_path).paragraphs
    headings = [p.text for p in paragraphs if p.style.name == "Heading 2"]
    assert (headings[0], headings[-1]) == ("Method and results", "Limitations")
    assert paragraphs[-1].text.startswith("With 40 cases")
    assert "χ²(28)\xa0=\xa0163.63, p\xa0<\xa0.001" in paragraphs[3].text


def test_ten_factors_with_minus_signs_fit_in_one_table(tmp_path):
    X = questionnaire(10, 4)[0].add_prefix("a question with a long name ")
    document = word_file(analyze(X, 10), tmp_path)
    table = next(t for t in document.tables if t.rows[0].cells[-1].text == "communality")
    assert len(table.columns) == 12 and "−" in table._tbl.xml


def test_every_part_of_a_table_has_its_title_and_repeats_its_headings(tmp_path):
    document = word_file(analyze(questionnaire(5, 6)[0], spss=True), tmp_path)
    titles = [table._tbl.getprevious().text for table in document.tables]
    assert all(re.match(r"Table \d+( \(continued\))?\n\w", title) for title in titles)
    assert "Table 2 (continued)\nCorrelation matrix" in titles
    assert all(table.rows[0]._tr.xpath("w:trPr/w:tblHeader") for table in document.tables)


def test_a_models_report_describes_the_sample_from_the_columns_that_it_does_not_use(tmp_path):
    X, model = questionnaire(3, 4)
    X = (X + 3).round().clip(1, 5)
    X.insert(0, "gender", ["male"] * 150 + ["female"] * 250)
    X.insert(1, "age", np.arange(400) % 40 + 18)
    table = word_file(analyze(X, model=model), tmp_path).tables[0]
    rows = {row.cells[0].text: row.cells[1].text for row in table.rows}
    assert (rows["male"], rows["female"]) == ("150", "250") and "age" in rows


def test_a_long_table_is_continued_under_its_title_and_loses_no_row(tmp_path):
    X = questionnaire(6, 10)[0]
    tables = word_file(analyze(X, 6), tmp_path).tables
    parts = [table for table in tables if table.rows[0].cells[-1].text == "communality"]
    titles = [part._tbl.getprevious().text for part in parts]
    assert titles == [titles[0], titles[0].replace("\n", " (continued)\n")]
    assert sorted(row.cells[0].text for part in parts for row in part.rows[1:]) == sorted(X)


@pytest.mark.parametrize(
    "scales, items, parts", [(6, 6, 1), (10, 6, 2), (1, 50, 2), (5, 4, 1), (3, 3, 1)]
)
def test_a_path_diagram_has_every_item_in_letters_that_can_be_read(scales, items, parts):
    X, model = questionnaire(scales, items)
    figures = [b for b in analyze(X, model=model, estimator="ml").report if isinstance(b, Figure)]
    texts = []
    for figure in figures:
        assert figure.inches[0] <= 6.3 and figure.inches[1] <= 8.65  # so it is printed full size
        ax = matplotlib.figure.Figure(figure.inches, layout="constrained").add_subplot()
        figure.draw(ax)
        texts += ax.texts
    assert len(figures) == parts and min(text.get_fontsize() for text in texts) >= 7
    assert [text.get_text() for text in texts if text.get_text() in X] == list(X)


def printed_width(word, bold):
    """In twentieths of a point, in the font that stands in for a missing Times New Roman."""
    path = findfont(FontProperties(family="DejaVu Serif", weight="bold" if bold else "normal"))
    return ImageFont.truetype(path, 9 * 20).getlength(word)


@pytest.mark.parametrize("name", ["Q5_{}", "household_disposable_income_{}", "Income {} (yuan)"])
def test_no_code_or_number_is_wider_than_its_cell(name, tmp_path):
    X = questionnaire(4, 3)[0] * ([1, -1, 1] * 4) * 20_000 + 140_000
    X.columns = [name.format(k) for k in range(12)]
    for table in word_file(analyze(X, spss=True), tmp_path).tables:
        assert sum(column.width.twips for column in table.columns) <= 9070
        for cell in (cell for row in table.rows for cell in row.cells):
            bold = cell.paragraphs[0].runs[0].bold
            for word in cell.text.split():
                assert printed_width(word, bold) <= cell.width.twips - 2 * 40, word


def test_rows_that_wrap_in_any_column_count_as_two_lines_of_a_page():
    factor = "Perceived organisational support at work"
    table = Table(pd.DataFrame({"factor": [factor] * 36}))
    assert [part.count(factor) for part in parts_as_xml(table)] == [18, 18]
