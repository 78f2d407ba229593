"""What the correlations say about a column, or about one of its values."""

from enum import Enum, auto

import numpy as np
import pandas as pd

SALIENT = 0.3  # the usual least loading to interpret: about a tenth of the variance
FAIR = 0.45  # a fair loading (Comrey and Lee), which it takes to dispute what the file says
SURE = 2.5  # standard errors, which chance exceeds in about 1% of samples


class Evidence(Enum):
    YES = auto()
    NO = auto()
    UNCLEAR = auto()


class RankCorrelations:
    """Spearman's correlations of the columns, on which a stray value has little effect."""

    def __init__(self, X: pd.DataFrame) -> None:
        self.X = X
        self.index = {name: j for j, name in enumerate(X)}
        ranks = X.rank()
        self.Z = ((ranks - ranks.mean()) / ranks.std()).fillna(0).to_numpy()
        self.R = self.Z.T @ self.Z / max(len(X) - 1, 1)
        np.fill_diagonal(self.R, 0)
        self.error = (1 - SALIENT**2) / np.sqrt(len(X))  # the standard error of a salient loading

    def _score(self, columns: list[int], r: np.ndarray) -> np.ndarray:
        """A rough factor score. Squaring the weights keeps chance correlations out of it."""
        weights = np.zeros(len(self.R))
        weights[columns] = r * abs(r)
        score = self.Z @ weights
        return score / (score.std() or 1)

    def loading(self, name: str, items: set[str]) -> float:
        """A column's correlation with the factor of the item that it is closest to."""
        j, others = self.index[name], sorted(self.index[item] for item in items - {name})
        if not others:
            return 0
        closest = others[abs(self.R[j, others]).argmax()]
        r = self.R[closest, others]
        # The closest item is part of its own factor. It gets its largest correlation as a weight.
        r[others.index(closest)] = max(abs(r).max(), abs(self.R[j, closest]))
        z = self.Z[:, j]
        return abs(np.mean(z * self._score(others, r))) / (z.std() or 1)

    def is_answer(self, names: list[str], value: float, way: int) -> Evidence:
        """Whether an outer value of these columns is a point of their scale.

        Those who chose a real end are extreme on related items, at least as much as those who
        chose the point next to it. Those who chose 'not applicable' are average.
        """
        at_end: list[float] = []
        next_to_it: list[float] = []
        for name in names:
            score = way * self._score(list(self.index.values()), self.R[self.index[name]])
            answers = self.X[name].to_numpy()
            at_end.extend(score[answers == value])
            next_to_it.extend(score[answers == value - way])
        if not (at_end and next_to_it):
            return Evidence.UNCLEAR
        seen, expected = np.mean(at_end), np.mean(next_to_it)
        error = np.sqrt(1 / len(at_end) + 1 / len(next_to_it))
        nearer_to_average = seen < expected / 2
        if nearer_to_average and expected - seen > SURE * error:
            return Evidence.NO
        return Evidence.YES if seen > SURE / np.sqrt(len(at_end)) else Evidence.UNCLEAR
