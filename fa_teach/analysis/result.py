"""What `analyze` returns: the results, which show as a report and can be saved."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from fa_teach.analysis import report
from fa_teach.analysis.findings import (
    ConfirmatoryFindings,
    ExploratoryFindings,
    Findings,
    SplitFindings,
)
from fa_teach.presentation.blocks import Alarm, Block
from fa_teach.presentation.display import Displayed
from fa_teach.presentation.text import as_text


class Reported(Findings, Displayed):
    """Findings that show as their report, in a notebook or when printed."""

    @property
    def concerns(self) -> list[str]:
        """What looks wrong, the gravest first."""
        return [alarm.text for alarm in self._alarms]

    @property
    @abstractmethod
    def _alarms(self) -> list[Alarm]: ...

    @abstractmethod
    def _blocks(self) -> Iterator[Block]: ...

    @cached_property
    def report(self) -> list[Block]:
        return list(self._blocks())

    def _parts(self) -> list[Block]:
        return self.report

    def __repr__(self) -> str:
        return as_text(self.report, spaced=True)

    def save(self, folder: str | Path, name: str | None = None) -> list[Path]:
        """Write NAME-report.html, NAME-report.docx and NAME-scores.csv, and return their paths.

        NAME is that of the input file, unless you give one. Earlier files of that name move to the
        subfolder `earlier`. Analyses that have no name are numbered: analysis, analysis-2, ...
        An exploration also writes its `suggested_model`, as NAME-model.txt.
        Row labels that Excel would alter in a CSV file are kept in NAME-scores.xlsx too.
        """
        from fa_teach.analysis.saving import save  # Word's library is slow to import

        file = self.options.file
        name = name or (file.stem if file else None)
        folder, explored = Path(folder).expanduser(), self.options.model is None
        return save(self.report, self.scores, self.suggested_model, folder, name, explored)


class Analysis(Reported, ExploratoryFindings):
    """An exploratory analysis."""

    @property
    def _alarms(self) -> list[Alarm]:
        return list(report.exploratory_concerns(self))

    def _blocks(self) -> Iterator[Block]:
        return report.exploratory(self)


class Confirmation(Reported, ConfirmatoryFindings):
    """A confirmatory analysis."""

    @property
    def _alarms(self) -> list[Alarm]:
        return list(report.confirmatory_concerns(self))

    def _blocks(self) -> Iterator[Block]:
        return report.confirmatory(self)


class SplitAnalysis(Reported, SplitFindings):
    """An exploration of one random half, and the test of its model on the other."""

    @property
    def _alarms(self) -> list[Alarm]:
        return list(report.split_concerns(self))

    def _blocks(self) -> Iterator[Block]:
        return report.of_halves(self)
