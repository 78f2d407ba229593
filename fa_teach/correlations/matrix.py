"""The correlation matrix, which is all that an extraction sees."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fa_teach.algebra.matrices import ZERO, eigen, eigenvalues_exceed, unit_diagonal
from fa_teach.correlations import faults
from fa_teach.language import tr
from fa_teach.presentation.display import Alarm, Displayed, Part, warn
from fa_teach.validation.arguments import (
    Array,
    as_table,
    as_vector,
    check_count,
    check_range,
)
from fa_teach.validation.errors import InputError


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Correlations(Displayed):
    """A labelled correlation matrix, with what is known of the data behind it.

    A covariance matrix serves too: its standard deviations are kept in `sd`. `notes` say how the
    matrix was come by. `problem` is None, or says why the matrix is singular or impossible.
    A `polychoric` matrix is of hidden variables behind the data, and not of the data themselves.

    >>> C = Correlations([[4, 3], [3, 9]], n_obs=50)
    >>> np.asarray(C).tolist(), C.sd.tolist(), C.names
    ([[1.0, 0.5], [0.5, 1.0]], [2.0, 3.0], ['x1', 'x2'])
    """

    n_obs: int | None
    notes: tuple[str, ...]
    problem: str | None
    polychoric: bool
    _R: Array
    _index: pd.Index
    _mean: Array | None
    _sd: Array | None

    def __init__(
        self,
        R: Any,
        n_obs: int | None = None,
        *,
        mean: ArrayLike | None = None,
        sd: ArrayLike | None = None,
        notes: tuple[str, ...] = (),
        polychoric: bool = False,
        quiet: bool = False,
    ) -> None:
        if isinstance(R, Correlations):
            mean = R._mean if mean is None else mean
            sd = R._sd if sd is None else sd
            n_obs = R.n_obs if n_obs is None else n_obs
            polychoric |= R.polychoric
            notes = R.notes + notes
            R = R.matrix
        table = _square_table(R)
        S, names = table.to_numpy(), table.columns
        faults.check_matrix(S, names)
        if n_obs is not None:
            check_count(n_obs, tr("The sample size, n_obs,"), low=3)
        if sd is None and abs(np.diag(S) - 1).max() > 1e-6:  # more than a rounded 1
            sd = np.sqrt(np.diag(S))
        mean = _by_variable(mean, names, "means")
        sd = _by_variable(sd, names, tr("standard deviations"))
        if sd is not None and sd.min() <= 0:
            raise InputError(tr("Every standard deviation must be positive."))
        self._store(S, names, n_obs, mean, sd, notes, polychoric)
        if self.problem and not quiet:
            warn(self.problem)

    @classmethod
    def _of_rows(
        cls, S: Array, names: pd.Index, n_obs: int, mean: Array, sd: Array, notes: tuple[str, ...]
    ) -> "Correlations":
        """From the moments of rows that were checked. They need no checks of their own."""
        C = cls.__new__(cls)
        C._store(S, names, n_obs, mean, sd, notes, polychoric=False)
        return C

    def _store(
        self,
        S: Array,
        names: pd.Index,
        n_obs: int | None,
        mean: Array | None,
        sd: Array | None,
        notes: tuple[str, ...],
        polychoric: bool,
    ) -> None:
        R = unit_diagonal((S + S.T) / 2)
        self.__dict__.update(  # the way into a frozen object
            n_obs=None if n_obs is None else int(n_obs),
            notes=tuple(notes),
            problem=faults.matrix_problem(R, names, n_obs),
            polychoric=polychoric,
            _R=R,
            _index=names,
            _mean=mean,
            _sd=sd,
        )

    @property
    def matrix(self) -> pd.DataFrame:
        """The p × p correlations."""
        return pd.DataFrame(self._R, self._index, self._index, copy=True)

    @property
    def index(self) -> pd.Index:
        """The variables, as labels for a table."""
        return self._index.copy()

    @property
    def names(self) -> list[Hashable]:
        """The variables, in order."""
        return self._index.tolist()

    @property
    def mean(self) -> pd.Series | None:
        """The variables' means, if known."""
        return None if self._mean is None else pd.Series(self._mean, self._index, copy=True)

    @property
    def sd(self) -> pd.Series | None:
        """The variables' standard deviations (divisor n − 1), if known."""
        return None if self._sd is None else pd.Series(self._sd, self._index, copy=True)

    @property
    def eigenvalues(self) -> pd.Series:
        """λ₁ ≥ … ≥ λₚ, indexed from 1."""
        values = np.linalg.eigvalsh(self._R)[::-1]
        return pd.Series(values, pd.RangeIndex(1, len(values) + 1), name="eigenvalue")

    def smoothed(self, floor: float = 0.001) -> "Correlations":
        """A valid matrix close to this one: raise low eigenvalues to `floor`, then rescale."""
        check_range(floor, "floor", 1e-6, 0.5)
        values, V = eigen(self._R)
        R = unit_diagonal(V * np.maximum(values, floor) @ V.T)
        note = tr(
            "Smoothing changed no correlation by more than {largest:.3f}.",
            largest=abs(R - self._R).max(),
        )
        return self.with_matrix(pd.DataFrame(R, self._index, self._index), note)

    def with_matrix(self, R: pd.DataFrame, *notes: str) -> "Correlations":
        """Other correlations for the same variables and the same data."""
        known: dict[str, Any] = {"mean": self._mean, "sd": self._sd, "polychoric": self.polychoric}
        return Correlations(R, self.n_obs, notes=self.notes + notes, **known)

    def checked(self, *, singular_ok: bool = False) -> Array:
        """R as an array, or an error if it is impossible or (unless that is allowed) singular."""
        if self.problem and not eigenvalues_exceed(self._R, -ZERO if singular_ok else ZERO):
            raise InputError(self.problem)
        return self._R.copy()

    def sample_size(self, purpose: str) -> int:
        """n, or an error saying that the named purpose needs it."""
        if self.n_obs is None:
            raise InputError(
                tr(
                    "{purpose} needs the sample size: fa.Correlations(R, n_obs=...).",
                    purpose=purpose,
                )
            )
        return self.n_obs

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self._R, dtype=dtype)

    def _parts(self) -> Iterator[Part]:
        n = f", n = {self.n_obs:,}" if self.n_obs else ""
        yield tr("Correlations of {p} variables{size}.", p=len(self._R), size=n)
        yield from self.notes
        if self.problem:
            yield Alarm(self.problem)
        yield self.matrix


def _square_table(R: Any) -> pd.DataFrame:
    table = as_table(R)
    if not len(table) == table.shape[1] >= 2:
        raise InputError(
            tr(
                "A correlation matrix is square, with at least 2 variables, but this is {rows} × "
                "{columns}. For raw data, use fa.correlate(X).",
                rows=len(table),
                columns=table.shape[1],
            )
        )
    reordered = not table.index.equals(table.columns) and set(table.index) == set(table.columns)
    return table.loc[table.columns] if reordered else table


def _by_variable(values: Any, names: pd.Index, what: str) -> Array | None:
    if isinstance(values, pd.Series) and set(values.index) == set(names):
        values = values[names]
    return None if values is None else as_vector(values, len(names), what).copy()
