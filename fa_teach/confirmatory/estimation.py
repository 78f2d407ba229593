"""Make the discrepancy least by Fisher scoring, in one group or in several with shared values."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from fa_teach.algebra.acceleration import Path, blended_move, extended
from fa_teach.algebra.matrices import unit_diagonal
from fa_teach.confirmatory.levels import pooled
from fa_teach.confirmatory.normal import Sample
from fa_teach.confirmatory.ordinal import Ratings
from fa_teach.confirmatory.parameters import Cells, Parameters
from fa_teach.confirmatory.syntax import Cell, Specification
from fa_teach.validation.arguments import Array

MAX_STEPS = 500  # a sound model needs tens, so by then the estimates are running away
SHORTEST = 2**-25  # of a full step. The gain from so short a move is lost in rounding
MORE_STARTS = 8  # each costs a whole fit, and only a model that fits badly needs them
RIDGE = 1e-10  # raises the diagonal of the information enough to solve along a flat direction
BADLY_MISSED = 0.3  # a residual as large as two loadings of 0.55 on a missed factor would leave

# The fall in Δ that the next step promises. Estimates are within about its square root of the end.
NEAR = 1e-3  # Δ is close to a parabola from here
STALLED = 1e-10  # small enough, if rounding error prevents any further fall
FINISHED = 1e-13  # about the rounding error in Δ

Data = Sample | Ratings


class Group(NamedTuple):
    """A sample, and the cells of its table that are estimated."""

    name: str
    sample: Data
    free: Cells
    slots: Array  # where each free cell is in θ. Cells that are held equal have the same slot


class Solution(NamedTuple):
    theta: Array
    Delta: float
    converged: bool


@dataclass(frozen=True, eq=False)
class Problem:
    """Everything to be fitted at once. θ lists the distinct free parameters."""

    spec: Specification
    blank: Parameters  # the values of the parameters that are not free
    groups: Sequence[Group]
    keys: Sequence[tuple[Cell, str | None]]  # for each of θ: its cell, and its group unless shared

    @classmethod
    def of(
        cls,
        spec: Specification,
        blank: Parameters,
        free: dict[str, tuple[Data, list[Cell]]],
        shared: Collection[Cell] = (),
    ) -> "Problem":
        slot: dict[tuple[Cell, str | None], int] = {}
        groups = []
        for name, (sample, cells) in free.items():
            keys = [(cell, None if cell in shared else name) for cell in cells]
            slots = np.array([slot.setdefault(key, len(slot)) for key in keys])
            groups.append(Group(name, sample, as_cells(cells), slots))
        return cls(spec, blank, groups, list(slot))

    @cached_property
    def n(self) -> int:
        return sum(group.sample.n for group in self.groups)

    @cached_property
    def df(self) -> int:
        """The number of statistics, less that of parameters."""
        p = self.blank.p
        samples = (group.sample for group in self.groups)
        counts = (s.used.sum() if isinstance(s, Ratings) else p * (p + 3) // 2 for s in samples)
        return int(sum(counts)) - len(self.keys)

    def tables(self, theta: Array) -> list[Parameters]:
        return [self.blank.with_values(g.free, theta[g.slots]) for g in self.groups]

    def theta(self, tables: Sequence[Parameters]) -> Array:
        """θ from the groups' tables. A shared parameter takes its value in the first."""
        theta = np.empty(len(self.keys))
        for group, at in reversed(list(zip(self.groups, tables, strict=True))):
            theta[group.slots] = at.table[group.free]
        return theta

    def discrepancy(self, tables: Sequence[Parameters]) -> float:
        """The groups' Δ, weighted by their sizes."""
        pairs = zip(self.groups, tables, strict=True)
        Deltas = [group.sample.discrepancy(at) for group, at in pairs]
        return pooled(Deltas, [group.sample.n for group in self.groups])

    def derivatives(self, tables: Sequence[Parameters]) -> tuple[Array, Array]:
        """The score and the information, added up over the groups."""
        score, information = np.zeros(len(self.keys)), np.zeros((len(self.keys),) * 2)
        for (_, sample, free, slots), at in zip(self.groups, tables, strict=True):
            own_score, own_information = sample.derivatives(at, free)
            score[slots] += own_score
            information[np.ix_(slots, slots)] += own_information
        return score, information

    def total(self, matrices: Iterable[Array]) -> Array:
        """Add up one matrix from each group, whose rows and columns are its free cells."""
        total = np.zeros((len(self.keys),) * 2)
        for group, matrix in zip(self.groups, matrices, strict=True):
            total[np.ix_(group.slots, group.slots)] += matrix
        return total


def label(spec: Specification, cell: Cell) -> str:
    """A parameter's name as lavaan writes it, where `x | t1` is x's first threshold."""
    beyond = cell[1] - (len(spec.names) - 1)
    return f"{spec.names[cell[0]]} | t{beyond}" if beyond > 0 else spec.label(cell)


def as_cells(cells: Sequence[Cell]) -> Cells:
    rows, columns = np.array(cells, dtype=int).reshape(-1, 2).T
    return rows, columns


def fisher_scoring(problem: Problem, theta: Array) -> Solution:
    """Step by information⁻¹ × score, halving the step until Δ falls, until nothing is gained."""
    tables = problem.tables(theta)
    Delta = problem.discrepancy(tables)
    ridge = 1 + RIDGE * np.eye(len(theta))
    path: Path = []
    length = 1.0
    for _ in range(MAX_STEPS):
        try:
            score, information = problem.derivatives(tables)
            step = cho_solve(cho_factor(information * ridge), score)
        except (np.linalg.LinAlgError, ValueError):  # the estimates have run off to infinity
            break
        gain = score @ step / problem.n  # how far Δ is expected to fall
        if gain < FINISHED:
            return Solution(theta + step, Delta, converged=True)
        path = extended(path, theta, step)
        moves = _moves(path, near=gain < NEAR, longest=min(4 * length, 1))
        for move, length in moves:
            new_tables = problem.tables(theta + move)
            new_Delta = problem.discrepancy(new_tables)
            wanted = length * gain / 4  # a fair part of what was promised (Armijo's rule)
            if new_Delta < Delta - wanted + FINISHED / 10:
                break
        else:  # Δ has reached its rounding error, or a wall
            return Solution(theta, Delta, converged=bool(gain < STALLED))
        theta, tables, Delta = theta + move, new_tables, new_Delta
    return Solution(theta, Delta, converged=False)


def _moves(path: Path, near: bool, longest: float) -> Iterator[tuple[Array, float]]:
    """The moves to try from the last point, each with the share of a full step that it stands for.

    Scoring closes in slowly when the model is not exact. So near the end, first try a blend of
    the recent steps. A fit that is running away takes very short steps, hundreds of times. So
    the halving begins at `longest`, a little above the length that served last.
    """
    step = path[-1][1]
    if near and len(path) > 1:
        yield blended_move(path), 1
    length = longest
    while length > SHORTEST:
        yield step * length, length
        length /= 2


def best_solution(problem: Problem, first: Array) -> Solution:
    """A model that fits badly can have several minima, so then other starts are tried too."""
    solutions = [fisher_scoring(problem, first)]
    if not solutions[0].converged or _fits_badly(problem, solutions[0]):
        solutions += [fisher_scoring(problem, theta) for theta in _other_starts(problem, first)]
    return min(solutions, key=lambda found: (not found.converged, round(found.Delta, 8)))


def _fits_badly(problem: Problem, found: Solution) -> bool:
    """Whether some correlation is badly missed, and χ² shows that chance is not the cause."""
    pairs = zip(problem.groups, problem.tables(found.theta), strict=True)
    missed = max(abs(unit_diagonal(g.sample.S) - unit_diagonal(at.Sigma)).max() for g, at in pairs)
    return missed > BADLY_MISSED and problem.n * found.Delta > 2 * problem.df


def _other_starts(problem: Problem, first: Array) -> Iterator[Array]:
    """Random loadings on uncorrelated factors."""
    generator = np.random.default_rng(0)
    rows, columns = as_cells([cell for cell, _ in problem.keys])
    is_mean = columns >= problem.blank.one  # or a threshold
    is_loading = problem.blank.arrows[rows, columns] & ~is_mean
    kept = np.where((rows == columns) | is_mean, first, 0)
    for _ in range(MORE_STARTS):
        yield np.where(is_loading, generator.uniform(-0.7, 0.7, len(first)), kept)
