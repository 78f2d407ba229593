"""The sum of a factor's items, and the shares of its variance that a confirmatory model gives."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import repeat

import numpy as np
import pandas as pd
from scipy.special import ndtr

from fa_teach.confirmatory import ConfirmatoryModel
from fa_teach.correlations.ordinal import FAR, bivariate_normal
from fa_teach.language import tr
from fa_teach.validation.arguments import Array
from fa_teach.validation.errors import InputError
from fa_teach.validity.measures import share_of_sum


def keys(model: ConfirmatoryModel) -> pd.DataFrame:
    """Items × factors: 1 for an item of the scale, −1 for one that is reversed first, or else 0.

    A scale that lies within a wider factor is keyed by that factor. A group factor's own loadings
    can have either sign among items that all point the same way.
    """
    A = model.loadings
    member, found = A != 0, {}
    for factor in A:
        covering = member.loc[:, member[member[factor]].all()]
        wider = covering.sum().max() > member[factor].sum()
        found[factor] = np.sign(A[covering.sum().idxmax() if wider else factor]) * member[factor]
    return pd.DataFrame(found).astype(int)


@dataclass(frozen=True, eq=False)
class Sums:
    """A sum for each column of `signs`: of standardised items, or with `raw` of the answers."""

    signs: pd.DataFrame
    raw: bool
    _known: dict[bytes, Array] = field(default_factory=dict, init=False, repr=False)

    def composite_reliability(self, model: ConfirmatoryModel) -> Array:
        """Each sum's share for the factor whose name it has: their squared correlation.

        That needs the items' correlations with the factor. They are its loadings, unless an item
        also loads on a correlated factor, and then the loadings could give a share above 1.
        """
        A = model.structure[self.signs.columns].to_numpy()
        return self.shares(model, (np.outer(a, a) for a in A.T))

    def omega_total(self, model: ConfirmatoryModel) -> Array:
        A = model.loadings.to_numpy()
        return self.shares(model, repeat(A @ model.phi.to_numpy() @ A.T))

    def shares(self, model: ConfirmatoryModel, parts: Iterable[Array]) -> Array:
        """The share of each sum's variance that is due to its part of the model's correlations."""
        R, thresholds, sd = model.reproduced.to_numpy(), model.thresholds, model.reproduced_sd
        if self.raw and model.correlations.sd is None:
            raise InputError(tr("raw=True needs raw data or a covariance matrix."))
        found = []
        for signs, part in zip(self.signs.to_numpy().T, parts, strict=False):
            items = np.flatnonzero(signs)
            both = part[np.ix_(items, items)], R[np.ix_(items, items)]
            if thresholds is None:
                own, Sigma = (M * np.outer(sd[items], sd[items]) for M in both)
            else:
                own, Sigma = (self._of_ratings(M, thresholds.to_numpy()[items]) for M in both)
            w = signs[items] / (1 if self.raw else np.sqrt(np.diag(Sigma)))
            found.append(share_of_sum(own, Sigma, w))
        return np.array(found)

    def _of_ratings(self, R: Array, thresholds: Array) -> Array:
        """Remembered, since the delta method moves each parameter in turn, and most sums stay."""
        key = hashlib.sha256(R.tobytes() + thresholds.tobytes()).digest()
        if key not in self._known:
            self._known[key] = rating_covariances(R, thresholds)
        return self._known[key]


def rating_covariances(R: Array, thresholds: Array) -> Array:
    """The covariances of ratings 0, 1, 2, … whose hidden variables have covariances R.

    WLSMV's loadings describe the hidden variables, whose sum is more reliable than any that can be
    computed. A rating counts the thresholds below its hidden variable, so a covariance adds up
    P(both below) − P(one)P(other) over all pairs of thresholds (Green and Yang, 2009).
    """
    # The formula for the probabilities divides by each threshold, and by 1 − ρ².
    cuts = np.nan_to_num(np.where(thresholds == 0, 1e-12, thresholds), nan=FAR)
    h, k = cuts[:, None, :, None], cuts[None, :, None, :]
    rho = R.clip(-1 + 1e-12, 1 - 1e-12)[:, :, None, None]
    return (bivariate_normal(h, k, rho) - ndtr(h) * ndtr(k)).sum(axis=(2, 3))
