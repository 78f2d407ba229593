"""What is analysed, what is left out, and why."""

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

import pandas as pd

from fa_teach.correlations import Correlations
from fa_teach.files.names import is_long
from fa_teach.files.values import Description
from fa_teach.language import listed, sentences, tr, tr_later
from fa_teach.validation.advice import option


class Reason(Enum):
    """Why something is left out, in the report's words."""

    EXCLUDED = tr_later("Columns left out at your request")
    NOT_CHOSEN = tr_later("Columns that you did not choose")
    EMPTY = tr_later("Columns left out because they hold no values")
    CONSTANT = tr_later("Columns left out because every row has the same value")
    TEXT = tr_later("Columns left out because they hold text")
    RECORD = tr_later("Columns left out as ids, dates or a survey program's records")
    BACKGROUND = tr_later("Columns left out as background questions, not items")
    CHECK = tr_later("Columns left out as attention checks")
    SPARSE = tr_later("Columns left out because most rows have no value there")
    LABEL = tr_later("Used to name the rows")
    TOTAL = tr_later("Columns left out because they are computed from others")
    SUMMARY_ROW = tr_later("Rows left out as totals, averages or headings, not cases")
    DECLARED = tr_later("Values read as missing at your request")
    OFF_SCALE = tr_later("Values read as missing because they are off the scale")


JUDGED = (  # these can be overruled
    Reason.RECORD,
    Reason.BACKGROUND,
    Reason.CHECK,
    Reason.SPARSE,
    Reason.TOTAL,
    Reason.SUMMARY_ROW,
    Reason.OFF_SCALE,
)


class Scale(NamedTuple):
    """The lowest and the highest point of a rating scale."""

    low: float
    high: float


class LeftOut(NamedTuple):
    """A column, a row, or one value of a column. `keep=[name]` brings it back."""

    reason: Reason
    name: str  # 'Age', 'Total', 'row 31' or 'Q2=11'
    detail: str = ""  # such as 'the sum of Q1, Q2 and Q3', or 'cases 4 and 17'

    def __str__(self) -> str:
        name = self.name or tr("column 1")
        return tr("{text} ({aside})", text=name, aside=self.detail) if self.detail else name


@dataclass(frozen=True, repr=False, eq=False)
class Selection:
    """The items of a table, or the variables of a matrix, and an account of everything else."""

    data: pd.DataFrame | Correlations  # floats, with NaN for each missing value
    others: pd.DataFrame = field(default_factory=pd.DataFrame)  # the other columns, row for row
    scale: Scale | None = None  # if every item is a rating; the widest, if there are several
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was skipped or assumed in reading
    doubts: list[str] = field(default_factory=list)  # what was analysed but deserves a look
    mixed_scales: bool = False  # whether the answers to some items have another range
    descriptions: dict[str, Description] = field(default_factory=dict)  # of every column, in order
    codes: dict[str, str] = field(default_factory=dict)  # for each heading, its short code

    def about(self, name: str) -> Description:
        return self.descriptions.get(name, Description())

    def names(self, *reasons: Reason) -> list[str]:
        """What was left out for any of these reasons."""
        return [part.name for part in self.left_out if part.reason in reasons]

    def account(self, reasons: Collection[Reason] = tuple(Reason)) -> list[str]:
        """A sentence for each reason for leaving things out, with the option that overrides it."""
        groups = {why: [part for part in self.left_out if part.reason is why] for why in Reason}
        return [
            self._account_of(why, parts)
            for why, parts in groups.items()
            if parts and why in reasons
        ]

    def _account_of(self, why: Reason, parts: list[LeftOut]) -> str:
        what = tr("{reason}: {names}.", reason=tr(why.value), names=listed(parts, 40))
        return sentences([what, _override(why, self._typed(parts[0].name))])

    def _typed(self, entry: str) -> str:
        """What to type for a column or for one of its values: a code is shorter than a heading."""
        column, _, value = entry.rpartition("=")
        if column in self.codes:
            return f"{self.codes[column]}={value}"
        return self.codes.get(entry, entry) if is_long(entry) else entry


def _override(reason: Reason, name: str) -> str:
    if reason is Reason.LABEL:
        return tr("To use another column, add {option}.", option=option("labels", "NAME"))
    if reason in JUDGED:
        return tr("To analyse one, name it, as in {option}.", option=option("keep", [name]))
    return ""
