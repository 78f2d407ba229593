"""The background questions, which describe the sample."""

import re

import pandas as pd

from fa_teach.analysis.naming import wording
from fa_teach.files.cells import cell_text
from fa_teach.roles import Reason, Selection
from fa_teach.roles.records import is_record_heading
from fa_teach.roles.rows import MOST_ANSWERS

NUMERALS = str.maketrans("一二三四五六七八九", "123456789")
BELOW = re.compile(r"under|below|less than|<|以下|以内|不足", re.IGNORECASE)


def background(selection: Selection) -> pd.DataFrame:
    """The questions that describe the sample, by their wording. Few answers are categories."""
    asked = {*selection.names(Reason.BACKGROUND), *categories(selection)}
    columns = {}
    for name in [name for name in selection.others if name in asked]:
        answers, heading = selection.others[name], wording(selection, name)
        if answers.nunique() <= MOST_ANSWERS or selection.about(name).value_labels:
            words = _labelled(selection, name).map(cell_text).where(answers.notna())
            order = words.iloc[answers.rank().to_numpy().argsort()].dropna().unique()
            if answers.dtype.kind != "f":
                order = sorted(order, key=_in_reading_order)
            answers = words.astype(pd.CategoricalDtype(order))
        columns[f"{heading} ({name})" if heading in columns else heading] = answers.array
    return pd.DataFrame(columns, selection.others.index)


def _in_reading_order(answer: str) -> tuple[list[int], bool, str]:
    """By the numbers in it, so that 大二 precedes 大三, and 'Under 18' precedes '18 to 25'."""
    numbers = re.findall(r"\d{1,9}", answer.replace(",", "").translate(NUMERALS))
    return [int(number) for number in numbers[:1]], not BELOW.search(answer), answer


def categories(selection: Selection) -> list[str]:
    """The columns of text in which a few answers recur. Remarks are mostly blank."""
    texts = {n: selection.others[n].replace("", None) for n in selection.names(Reason.TEXT)}
    return [
        name
        for name, answers in texts.items()
        if 1 < answers.nunique() <= min(MOST_ANSWERS, len(answers) / 2)
        and answers.count() >= len(answers) / 2
        and not is_record_heading(name)
    ]


def _labelled(selection: Selection, name: str) -> pd.Series:
    """One of the other columns, with the file's value labels in place of its numbers."""
    answers, labels = selection.others[name], selection.about(name).value_labels
    if not labels or answers.dtype.kind != "f":
        return answers
    return answers.map(lambda v: labels.get(v) or cell_text(v), na_action="ignore")
