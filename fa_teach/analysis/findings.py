"""What an analysis found, as numbers. `report` puts them into words."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from fa_teach.analysis.confirming import Validity
from fa_teach.analysis.exploring import Exploration
from fa_teach.analysis.model_file import suggested_model
from fa_teach.analysis.options import Options
from fa_teach.analysis.ranking import Ranking
from fa_teach.analysis.sample import Observations
from fa_teach.analysis.scales import Reliability, overall_scale
from fa_teach.confirmatory import ConfirmatoryModel, Invariance, ModelError
from fa_teach.files.names import as_texts, meant_by
from fa_teach.validation.errors import InputError


@dataclass(frozen=True, repr=False, eq=False)
class Findings(ABC):
    """What every analysis has."""

    options: Options
    sample: Observations
    scales: dict[str, Reliability]
    scores: pd.DataFrame | None

    @property
    def notes(self) -> list[str]:
        """What was skipped, left out or assumed."""
        selection = self.sample.selection
        typed = [] if self.options.group is None else as_texts(self.options.group)
        columns = list(selection.descriptions)
        group = [name for entry in typed for name in meant_by(entry, columns, selection.codes)]
        unused = [part for part in selection.left_out if part.name not in group]
        selection = replace(selection, left_out=unused)
        return list(dict.fromkeys([*selection.notes, *selection.account()]))

    @property
    @abstractmethod
    def overall(self) -> Reliability | None:
        """Of all the items together, unless they are one scale already."""

    @property
    def suggested_model(self) -> str | None:
        """What an exploration found, as a model to confirm."""
        return None


@dataclass(frozen=True, repr=False, eq=False)
class ExploratoryFindings(Findings, Exploration):
    """There is a `ranking` only if one was asked for and is possible."""

    ranking: Ranking | None

    @cached_property
    def overall(self) -> Reliability | None:
        if self.options.rank:  # its indicators are no questionnaire
            return None
        return overall_scale(self.sample, self.scales, self.model.loadings)

    @property
    def suggested_model(self) -> str | None:
        return suggested_model(self.model)


@dataclass(frozen=True, repr=False, eq=False)
class ConfirmatoryFindings(Findings):
    """Of all the rows together, and across any groups."""

    model: ConfirmatoryModel
    validity: Validity
    invariance: Invariance | None
    refusal: ModelError | None  # why a level of invariance could not be fitted

    @cached_property
    def overall(self) -> Reliability | None:
        general = self.validity.general  # so that its ω and this α are of the same sum
        loadings = general.loadings.to_frame() if general else self.model.loadings
        return overall_scale(self.sample, self.scales, loadings)


@dataclass(frozen=True, repr=False, eq=False)
class SplitFindings(Findings):
    """The `scales` are the second half's. The `scores` are of every case, from the model as it was
    fitted to that half, or from the exploration if it could not be.
    """

    exploration: ExploratoryFindings
    confirmation: ConfirmatoryFindings | None
    refusal: InputError | None  # why there is no confirmation
    sizes: tuple[int, int]

    @property
    def overall(self) -> Reliability | None:
        return self.confirmation.overall if self.confirmation else None

    @property
    def suggested_model(self) -> str | None:
        return self.exploration.suggested_model
