"""Columns that measure nothing: ids, dates, and what a survey program records for itself."""

import re
from collections.abc import Collection, Sequence
from itertools import product

import numpy as np
import pandas as pd

from fa_teach.files.gaps import WENJUANXING
from fa_teach.files.numbers import Column
from fa_teach.files.values import RawTable
from fa_teach.roles.rows import FEWEST_CASES

ID = re.compile(
    r"(.*[ _.-])?id|id[ _.-]\D+|(?-i:.*[a-z]I[Dd])|.*(编号|序号|学号|工号)|.+(代码|编码)"
    r"|(case|subject|participant|respondent|student|user|row)id",
    re.IGNORECASE,
)
ID_IF_DISTINCT = re.compile(
    r"|unnamed: 0|#|no\.?|nr\.?|code|index|obs|rownames|代码|编码|(serial|s)[ _.-]?(no\.?|number)"
    r"|(case|subject|participant|respondent|student|row)[ _.-]?(no\.?|num|number|code)?",
    re.IGNORECASE,
)
DATE = re.compile(r"\d+[-/.]\d+[-/.]\d")
PERIOD = re.compile(r"year|quarter|month|wave|年份|年度|季度|月份", re.IGNORECASE)
RECORD = re.compile(
    r"time ?stamp|(start|end|submit|recorded)?[ _]?date|ip([ _]?addr(ess)?)?|(zip|post) ?code"
    r"|(tele)?phone( number)?|日期|.*(提交|开始|结束).*时间|所用时间|来自ip|手机号码?|邮编"
    r"|时间戳记?|e-?mail( address)?|cluster|FAC\d+_\d+|filter_\$",
    re.IGNORECASE,
)
# These could be variables, except beside the column that marks a survey program's export.
EXPORT_MARKS = {"ResponseId", "submitdate", WENJUANXING}
EXPORTED = re.compile(
    r"Status|Progress|Duration.*in.seconds.|Finished|Location\w+|ExternalReference|Q_[A-Z]\w{8,}"
    r"|SC\d+|.+_(DO(_.+)?|TEXT|(First|Last).Click|Page.Submit|Click.Count)"
    r"|lastpage|seed|interviewtime|总分|来源详情"
)


def is_export(table: RawTable) -> bool:
    """Whether the table has a column that only a survey program writes."""
    return bool(EXPORT_MARKS & {*table.columns, table.rows.name})


def is_record_heading(name: str) -> bool:
    """Whether a heading is a record's, and so no question."""
    return name in ("来源", "来源详情", "总分") or bool(
        ID.fullmatch(name) or RECORD.fullmatch(name)
    )


def question_headings(table: RawTable) -> list[str]:
    return [name for name in table.columns if name and not is_record_heading(name)]


def find_records(table: RawTable, X: pd.DataFrame) -> tuple[list[str], list[str]]:
    """Among the columns of numbers, the ids, and then the dates and other records."""
    exported = is_export(table)
    ids = [name for name in X if _is_id(name, X[name].dropna(), table)]
    return ids, [
        name
        for name in X
        if RECORD.fullmatch(name) or _is_period(name, X) or (exported and EXPORTED.fullmatch(name))
    ]


def find_labels(
    table: RawTable, X: pd.DataFrame, ids: list[str], allowed: Collection[str]
) -> list[str]:
    """The column that best tells the rows apart, names before ids; or a name with its year."""
    words = [name for name in table.columns if name not in X]
    leading = [name for name in words if name in list(table.columns)[:3] or len(words) == 1]
    names = [name for name in leading if not DATE.match(table.texts(name)[0])]
    periods = [name for name in table.columns if _is_period(name, X)]
    ids = [*ids, *filter(ID.fullmatch, words)] if table.from_file else []
    tried = [*product(names), *product(names, periods), *product(ids + leading)]

    def distinct(columns: Sequence[str]) -> int:
        return len(set(zip(*map(table.texts, columns), strict=True)))

    best = max((columns for columns in tried if columns[0] in allowed), key=distinct, default=())
    return list(best) if distinct(best) >= min(FEWEST_CASES, len(table.rows) / 2) else []


def _is_period(name: str, X: pd.DataFrame) -> bool:
    x = X[name].to_numpy()[:1000] if name in X else np.zeros(0)
    x = x[~np.isnan(x)]
    return bool(
        PERIOD.fullmatch(name) or (len(x) >= FEWEST_CASES and np.isin(x, range(1980, 2050)).all())
    )


def _is_id(name: str, x: pd.Series, table: RawTable) -> bool:
    """Whether a column of whole numbers names or counts the rows instead of measuring them."""
    if x.empty or (x.head(1000) % 1).any():
        return False
    if ID.fullmatch(name):
        return True
    loses_digits = x.max() >= 1e15  # so that different ids can become one number
    if not (x.head(100).is_unique and x.is_unique) and not loses_digits:
        return False
    counts_up = len(x) >= FEWEST_CASES and (np.diff(x) == 1).all()
    # Sorted another way, or with some rows deleted. Further right, these could be ranks.
    leads = name == next(iter(table.columns)) and len(x) >= 30 and np.ptp(x) < 1.5 * len(x)
    written = table.texts(name) if isinstance(table.columns[name], Column) else []
    padded = any(re.fullmatch(r"0\d+|\d{16,}", cell) for cell in written)
    return bool(ID_IF_DISTINCT.fullmatch(name) or counts_up or leads or padded)
