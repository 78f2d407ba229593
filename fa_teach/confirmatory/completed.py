"""The derivatives of the likelihood of rows with gaps, from the rows as EM completes them.

Fill a row's gaps with their predictions, and call its deviation from μ y. C is the covariance of
the predictions' errors, which is 0 but between two gaps. The row's statistics t list y and
yyᵀ + C, and its score is that of a complete row with those: Dᵀ(t − σ), where D = WJ for one row.

So the information is DᵀHD and the meat DᵀGD, where H and G are sums over the rows. Each is that of
complete rows, corrected by terms in C. Those take little time, since C is nearly all zeros.

The lists here are of the pairs of (1, y), so the means need no formulas of their own.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

from fa_teach.confirmatory import robust
from fa_teach.confirmatory.blocks import add_product, blocks, precision, without_first
from fa_teach.confirmatory.moments import (
    about_their_mean,
    scores,
    weighted_jacobian,
    weighted_slopes,
)
from fa_teach.confirmatory.normal import Sample
from fa_teach.confirmatory.parameters import Cells, Parameters
from fa_teach.confirmatory.products import (
    as_list,
    change_column,
    fourth_moments,
    pairs,
    places,
    unpacked,
    with_one,
)
from fa_teach.correlations.gaps import Incomplete
from fa_teach.validation.arguments import Array

FEW_GAPS = 0.15  # a share of the cells. With more, adding up afresh is quicker than changing sums


class Patterns(Incomplete):
    """What is the same at any μ and Σ. Rows that have the same gaps share a pattern, and a C."""

    def __init__(self, X: Array, mean: Array, S: Array) -> None:
        super().__init__(X)
        self.origin, self.S = mean, S
        packed = np.ascontiguousarray(np.packbits(self.missing, axis=1))
        as_bytes = packed.view(f"V{packed.shape[1]}").ravel()
        _, self.first, self.of_row, self.counts = np.unique(as_bytes, True, True, True)

    @cached_property
    def kind(self) -> type:
        given = (~self.missing[self.first]).astype(np.float32)
        together = (given.T * self.counts.astype(np.float32)) @ given
        return precision(len(self.X), self.S, float(together.min()) / len(self.X))

    def filled(self, predictions: Array) -> Array:
        """The rows (1, x), with these values in their gaps."""
        Y = with_one(self.X)
        Y[:, 1:][self.missing] = predictions
        return Y

    def fourth_moments(self, predictions: Array) -> Array:
        """Of the filled rows. Only the gaps differ from those that the saturated model fills."""
        if self.missing.mean() > FEW_GAPS:
            return fourth_moments(self.filled(predictions)[:, 1:], self.origin, self.kind)
        saturated, packed = self._saturated
        packed, Y, origin = packed.copy(), self.filled(saturated), np.append(0, self.origin)
        Y -= origin
        rows, columns = np.nonzero(self.missing)
        for j in np.unique(columns[predictions != saturated]):
            own, new = rows[columns == j], predictions[columns == j] - self.origin[j]
            change_column(packed, Y[own], j + 1, new)
            Y[own, j + 1] = new
        return packed

    @cached_property
    def _saturated(self) -> tuple[Array, Array]:
        """The saturated model's predictions, and the fourth moments of the rows that they fill."""
        filled = self.expect(self.origin, self.S).filled
        return filled[self.missing], fourth_moments(filled, self.origin, self.kind)


class Completed:
    """The rows, completed at one μ and Σ."""

    def __init__(self, rows: Patterns, mu: Array, Sigma: Array) -> None:
        expected = rows.expect(mu, Sigma)
        self.rows, self.mu, self.Sigma, self.p, self.n = rows, mu, Sigma, len(mu), len(rows.X)
        self.sample, self.deviance = Sample(expected.S, expected.mean, self.n), expected.deviance
        self._predictions = expected.filled[rows.missing]
        self._meats: dict[tuple[Parameters, bytes], Array] = {}

    def meat(self, at: Parameters, cells: Cells) -> Array:
        """DᵀGD. It is kept, since the standard errors and the test both ask for it."""
        key = at, np.array(cells).tobytes()
        if key not in self._meats:
            self._meats[key] = robust.meat(self._scores(at, cells))
        return self._meats[key]

    def _scores(self, at: Parameters, cells: Cells) -> Iterator[Array]:
        """Dᵀt of each row, a block at a time. They give the meat sooner than G does."""
        slopes, D = weighted_slopes(at, cells), weighted_jacobian(at, cells)
        Y, C = self.rows.filled(self._predictions)[:, 1:], csr_array(self._C[:, 1:])
        for block in blocks(self.n, 8 * D.shape[1]):
            yield scores(Y[block] - self.mu, slopes) + C[self.rows.of_row[block]] @ D

    def G(self, kind: type) -> Array:
        """Σ (t − t̄)(t − t̄)ᵀ. With b for the list of yyᵀ and c for that of C, t = b + c."""
        G = unpacked(self._fourth_moments.astype(kind), self.p)
        G = _moved(G, self.rows.origin - self.mu)  # Σ bbᵀ
        return about_their_mean(self._plus_terms_in_C(G))

    def information(self, D: Array, observed: bool) -> Array:
        """DᵀHD, which does not need all of H at once."""
        HD = np.vstack([rows[:, 1:] @ D for _, rows in self._rows_of_H(observed, np.float64)])
        return D.T @ HD[1:]

    def H(self, observed: bool, kind: type = np.float64) -> Array:
        H: Array = np.empty((len(self._sum_of_t),) * 2, kind)
        for own, rows in self._rows_of_H(observed, kind):
            H[own] = rows
        return without_first(H)

    def _rows_of_H(self, observed: bool, kind: type) -> Iterator[tuple[Array, Array]]:
        """For each j, the places of the pairs jl with l ≥ j, and H's rows for them.

        At the pairs jl and ik, a row adds Fⱼᵢ,ₗₖ + Fⱼₖ,ₗᵢ, where F = qvᵀ + vqᵀ. q lists
        Q = Σ − C, which is the covariance of its y, and v lists yyᵀ − Q/2. Unless the information
        is the `observed` one, y stands at its expectation, 0, and yyᵀ at its own, Q.
        """
        (i, k), place = pairs(self.p + 1), places(self.p + 1)
        sigma, one = np.append(0, as_list(0 * self.mu, self.Sigma)), np.arange(len(i)) == 0
        c = self.rows.counts @ self._C
        # v is a part that all the rows share, and a part of the row's own, which is added up here.
        if observed:
            shared, own_parts = -sigma / 2, self._sum_of_t - c / 2  # each is b + c/2
            in_C = self._plus_terms_in_C(np.zeros((len(i), len(i)), kind))
        else:
            shared, own_parts = one + sigma / 2, -c / 2
        q, v = np.array([self.n * sigma - c, sigma]), np.array([shared, own_parts])
        ik, ki = i * len(i) + place[:, k], k * len(i) + place[:, i]
        for j, own in enumerate(place):
            F = np.vstack([q, v])[:, own].T @ np.vstack([v, q])  # a row for each pair ji
            F += -in_C[own] if observed else self._cc(own)
            yield own[j:], F.take(ik[j:]) + F.take(ki[j:])

    def _plus_terms_in_C(self, M: Array) -> Array:
        """M + Σ (cbᵀ + bcᵀ + ccᵀ), in M's place."""
        for j, cb in enumerate(self._cb(M.dtype)):
            own = places(self.p + 1)[j, j:]
            terms = cb + self._cc(own) / 2  # half of them. The others are their transpose
            M[own[0] : own[-1] + 1] += terms
            M[:, own[0] : own[-1] + 1] += terms.T
        return M

    @property
    def _sum_of_t(self) -> Array:
        shift = self.sample.mean - self.mu
        return self.n * np.append(1, as_list(shift, self.sample.S + np.outer(shift, shift)))

    @cached_property
    def _fourth_moments(self) -> Array:
        return self.rows.fourth_moments(self._predictions)

    @cached_property
    def _C(self) -> csc_array:
        """Each pattern's c. For the gaps m, C is Kₘₘ⁻¹, with K = Σ⁻¹."""
        K, place = np.linalg.inv(self.Sigma), places(self.p + 1)[1:, 1:]
        values: list[Array] = [np.zeros(0)]
        patterns, columns = [np.zeros(0, int)], [np.zeros(0, int)]
        for alike, m in Incomplete(self.rows.X[self.rows.first]).batches:
            i, k = pairs(m.shape[1])
            values.append(np.linalg.inv(K[m[:, :, None], m[:, None, :]])[:, i, k].ravel())
            patterns.append(alike.repeat(len(i)))
            columns.append(place[m[:, i], m[:, k]].ravel())
        cells = np.concatenate(patterns, dtype=np.int32), np.concatenate(columns, dtype=np.int32)
        return csc_array((np.concatenate(values), cells), (len(self.rows.first), place.max() + 1))

    def _cc(self, own: Array) -> Array:
        """These rows of Σ ccᵀ."""
        return self._sparse_cc[own].toarray()

    @cached_property
    def _sparse_cc(self) -> csr_array:
        return csr_array(self._C.T @ self._C.multiply(self.rows.counts[:, None]))

    def _cb(self, kind: np.dtype) -> Iterator[Array]:
        """Σ cbᵀ. For each j in turn, its rows for the pairs ji with i ≥ j."""
        (Y, gaps), C, size = self._rows_and_gaps(), self._C, self.p + 1
        listed = np.ravel_multi_index(pairs(size), (size, size))
        for j in range(size):
            cb, own = np.zeros((size - j, len(listed))), np.flatnonzero(gaps[:, j])
            first = places(size)[j, j]
            Y_own = Y[own].astype(kind)
            C_j = C[:, first : first + size - j].tocsr()[self.rows.of_row[own]].tocsc()
            for i in np.flatnonzero(np.diff(C_j.indptr)):
                both = slice(C_j.indptr[i], C_j.indptr[i + 1])  # the rows with both gaps
                c, y = C_j.data[both].astype(kind), Y_own[C_j.indices[both]]
                cb[i] = (y.T @ (c[:, None] * y)).take(listed)  # Σ Cⱼᵢ yyᵀ
            yield cb

    def _rows_and_gaps(self) -> tuple[Array, Array]:
        """The rows (1, y). In a common pattern, a few rows with the same Σ yyᵀ stand for all."""
        Y, gaps = self.rows.filled(self._predictions), np.pad(self.rows.missing, ((0, 0), (1, 0)))
        Y[:, 1:] -= self.mu
        common = (self.rows.counts > 2 * self.p) & gaps[self.rows.first].any(axis=1)
        for pattern in np.flatnonzero(common):
            alike = np.flatnonzero(self.rows.of_row == pattern)
            few, others = np.split(alike, [self.p + 1])
            Y[few] = np.linalg.qr(Y[alike], "r")
            gaps[others] = False
        return Y, gaps


def _moved(M: Array, shift: Array) -> Array:
    """Σ bbᵀ once every y is shifted, in M's place. Each b gains Sy, where (1, y) begins b."""
    d, (i, k), eye = np.append(0, shift), pairs(len(shift) + 1), np.eye(len(shift) + 1)
    S = eye[i] * d[k, None] + eye[k] * d[i, None]
    S[:, 0] += d[i] * d[k]
    E = M[: len(d)] + M[: len(d), : len(d)] @ S.T / 2
    return add_product(M, np.vstack([S.T, E]), np.vstack([E, S.T]))  # M + SE + EᵀSᵀ
