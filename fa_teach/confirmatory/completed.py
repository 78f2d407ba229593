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
    fourth_moments,
    pairs,
    places,
    unpacked,
    with_one,
)
from fa_teach.correlations.gaps import Incomplete
from fa_teach.validation.arguments import Array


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

    @cached_property
    def moments_of_complete(self) -> Array:
        complete = np.flatnonzero(~self.missing.any(axis=1))
        return fourth_moments(self.X, complete, self.origin, self.kind)


class Completed:
    """The rows, completed at one μ and Σ."""

    def __init__(self, rows: Patterns, mu: Array, Sigma: Array) -> None:
        expected = rows.expect(mu, Sigma)
        self.rows, self.mu, self.Sigma, self.p, self.n = rows, mu, Sigma, len(mu), len(rows.X)
        self.sample, self.deviance = Sample(expected.S, expected.mean, self.n), expected.deviance
        self._predictions = expected.filled[rows.missing]

    def meat(self, at: Parameters, cells: Cells) -> Array:
        """DᵀGD, which the rows' scores give sooner than G does."""
        slopes, D = weighted_slopes(at, cells), weighted_jacobian(at, cells)
        Y, C = self._filled()[:, 1:], csr_array(self._C[:, 1:])
        return robust.meat(
            scores(Y[block] - self.mu, slopes) + C[self.rows.of_row[block]] @ D
            for block in blocks(self.n, 8 * D.shape[1])
        )

    def G(self, kind: type) -> Array:
        """Σ (t − t̄)(t − t̄)ᵀ. With b for the list of yyᵀ and c for that of C, t = b + c."""
        G = unpacked(self._fourth_moments.astype(kind), self.p)
        G = _moved(G, self.rows.origin - self.mu)  # Σ bbᵀ
        for j, cb in enumerate(self._cb(once=True)):
            own = places(self.p + 1)[j, j:]
            terms = cb + self._cc(own) / 2  # with their transpose, cbᵀ + bcᵀ + ccᵀ
            G[own[0] : own[-1] + 1] += terms
            G[:, own[0] : own[-1] + 1] += terms.T
        return about_their_mean(G)

    def H(self, observed: bool, kind: type = np.float64) -> Array:
        """A row adds Qⱼᵢ Nₗₖ + Qⱼₖ Nₗᵢ for the pairs jl and ik, and the same with j and l swapped.

        Q = Σ − C is the covariance of its y, and N = yyᵀ − Q/2. Unless the information is the
        `observed` one, y stands at its expectation, 0, and yyᵀ at its own, Q.
        """
        (i, k), place = pairs(self.p + 1), places(self.p + 1)
        sigma, one = np.append(0, as_list(0 * self.mu, self.Sigma)), np.arange(len(i)) == 0
        c = self.rows.counts @ self._C
        # N is a part that all the rows share, and a part v of the row's own.
        if observed:
            shared, v = -sigma / 2, self._sum_of_t - c / 2  # v = b + c/2
        else:
            shared, v = one + sigma / 2, -c / 2
        q_parts, N_parts = np.column_stack([self.n * sigma - c, sigma]), np.array([shared, v])
        ik, ki = i * len(i) + place[:, k], k * len(i) + place[:, i]
        H: Array = np.zeros((len(i), len(i)), kind)
        cb = self._cb(once=False)
        for j, own in enumerate(place):
            cv = next(cb) + self._cc(own) / 2 if observed else -self._cc(own) / 2
            QN = q_parts[own] @ N_parts - cv  # Σ Qⱼᵢ N, with a row for each i
            terms = QN.take(ik) + QN.take(ki)
            terms[j] *= 2
            H[own] += terms
        return without_first(H)

    @property
    def _sum_of_t(self) -> Array:
        shift = self.sample.mean - self.mu
        return self.n * np.append(1, as_list(shift, self.sample.S + np.outer(shift, shift)))

    def _filled(self) -> Array:
        """The rows (1, x), with their gaps predicted."""
        filled = with_one(self.rows.X)
        filled[:, 1:][self.rows.missing] = self._predictions
        return filled

    @cached_property
    def _fourth_moments(self) -> Array:
        """Only the rows with gaps change with μ and Σ."""
        rows, changing = self.rows, np.flatnonzero(self.rows.missing.any(axis=1))
        complete = rows.moments_of_complete
        return complete + fourth_moments(self._filled()[:, 1:], changing, rows.origin, rows.kind)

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

    def _cb(self, once: bool) -> Iterator[Array]:
        """Σ cbᵀ. For each j in turn, its rows for the pairs ji: with every i, or `once` i ≥ j."""
        (Y, gaps), pattern, C, size = self._rows_and_gaps(), self.rows.of_row, self._C, self.p + 1
        listed = np.ravel_multi_index(pairs(size), (size, size))
        for j in range(size):
            cb, first = np.zeros((size, len(listed))), j if once else 0
            own = np.flatnonzero(gaps[:, j])
            also = np.ascontiguousarray(gaps[own].T)
            for i in first + np.flatnonzero(also[first:].any(axis=1)):
                both, column = own[also[i]], places(size)[j, i]
                stored = slice(C.indptr[column], C.indptr[column + 1])
                c, y = C.data[stored][C.indices[stored].searchsorted(pattern[both])], Y[both]
                cb[i] = ((c * y.T) @ y).take(listed)  # Σ Cⱼᵢ yyᵀ
            yield cb[first:]

    def _rows_and_gaps(self) -> tuple[Array, Array]:
        """The rows (1, y). In a common pattern, a few rows with the same Σ yyᵀ stand for all."""
        Y, gaps = self._filled(), np.pad(self.rows.missing, ((0, 0), (1, 0)))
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
