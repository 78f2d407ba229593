"""The fitted model. It stores A, D and a rotation, and derives everything else from them."""

import inspect
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fa_teach.algebra.equations import communalities, contributions, degrees_of_freedom
from fa_teach.algebra.matrices import off_diagonal
from fa_teach.correlations import Correlations
from fa_teach.diagnostics import LikelihoodTest, likelihood_test
from fa_teach.extraction import METHODS
from fa_teach.language import listed, tr, tr_count, tr_later
from fa_teach.presentation.display import Alarm, Displayed, Part
from fa_teach.rotation import ROTATIONS, Oblique
from fa_teach.scores import anderson_rubin_weights, bartlett_weights, regression_weights
from fa_teach.scores.rows import apply_weights
from fa_teach.validation.arguments import Array, check_choice, numbered
from fa_teach.validation.errors import InputError


@dataclass(frozen=True, repr=False, eq=False)
class FactorModel(Displayed):
    """What `fit` returns. It never changes: rotating or renaming makes a new model.

    >>> import fa_teach as fa
    >>> model = fa.fit(fa.datasets.load("harman23"), 2)
    >>> model.rotate("varimax").rename(["length", "bulk"]).loadings.loc["weight"].idxmax()
    'bulk'
    """

    correlations: Correlations
    method: str
    covariance: bool  # whether loadings and variances are in the variables' own units
    converged: bool
    warnings: tuple[str, ...]
    _heywood: tuple[Hashable, ...]
    _unrotated: Array
    _d: Array
    _history: Sequence[Array]
    _T: Array
    _Phi: Array
    _factors: pd.Index
    rotation: str | None = None
    rotation_description: str = "unrotated"
    oblique: bool = False

    # The solution

    @property
    def loadings(self) -> pd.DataFrame:
        """A, p × m. After an oblique rotation this is the pattern."""
        return self._by_factor(self._A)

    @property
    def phi(self) -> pd.DataFrame:
        """Φ, the correlations between the factors."""
        return pd.DataFrame(self._Phi, self._factors, self._factors, copy=True)

    @property
    def structure(self) -> pd.DataFrame:
        """AΦ, the correlations (or covariances) of the variables with the factors."""
        return self._by_factor(self._A @ self._Phi)

    @property
    def communalities(self) -> pd.Series:
        """h² = diag(AΦAᵀ), which no rotation changes."""
        return pd.Series(communalities(self._unrotated), self._names, name="communality")

    @property
    def uniquenesses(self) -> pd.Series:
        """σ², the specific variances: the diagonal of D."""
        return pd.Series(self._d, self._names, name="uniqueness", copy=True)

    @property
    def n_factors(self) -> int:
        """m."""
        return len(self._factors)

    @property
    def variance(self) -> pd.DataFrame:
        """Each factor's contribution g², and its share of the total and of the common variance."""
        g2 = contributions(self._A, self._Phi)
        share = g2 / np.sum(self._units**2)
        columns = {
            "contribution": g2,
            "share": share,
            "cumulative": share.cumsum(),
            "share of common": g2 / (g2.sum() or 1),
        }
        return pd.DataFrame(columns, self._factors)

    # How it was reached, and how well it fits

    @property
    def heywood(self) -> list[Hashable]:
        """The variables whose specific variance is held at its lower bound."""
        return list(self._heywood)

    @property
    def n_iter(self) -> int:
        """The number of steps in `history`."""
        return max(len(self._history) - 1, 0)

    @property
    def history(self) -> pd.DataFrame | None:
        """The diagonal of R*, a row a step, from the start in row 0. None if nothing iterated."""
        if not self._history:
            return None
        return pd.DataFrame(np.array(self._history), columns=self._names).rename_axis("step")

    @property
    def reproduced(self) -> pd.DataFrame:
        """AΦAᵀ + D, the matrix that the model implies."""
        Sigma = self._unrotated @ self._unrotated.T + np.diag(self._d)
        return pd.DataFrame(Sigma, self._names, self._names)

    @property
    def residuals(self) -> pd.DataFrame:
        """R − (AΦAᵀ + D)."""
        return self.correlations.matrix * np.outer(self._units, self._units) - self.reproduced

    @property
    def rmsr(self) -> float:
        """The root mean square of the residuals off the diagonal."""
        return float(np.sqrt(np.mean(off_diagonal(self.residuals.to_numpy()) ** 2)))

    @property
    def df(self) -> int:
        """The degrees of freedom of the common-factor model with this p and m."""
        return degrees_of_freedom(*self._unrotated.shape)

    @property
    def test(self) -> LikelihoodTest | None:
        """The χ² test and fit indices. None unless the method is "ml" and n is known."""
        if self.method != "ml" or self.correlations.n_obs is None:
            return None
        Sigma = self.reproduced.to_numpy() / np.outer(self._units, self._units)
        return likelihood_test(self.correlations, Sigma, self.n_factors)

    # New models from this one

    def rotate(self, rotation: str | None, **options: Any) -> "FactorModel":
        """Rotate the unrotated solution afresh; None undoes a rotation.

        Options are those of the function of that name: `normalize`, and `delta` (oblimin),
        `power` and `variant` (promax) or `epsilon` (geomin).
        """
        I = np.eye(self.n_factors)
        plain = replace(self, _T=I, _Phi=I, _factors=numbered("F", len(I)), oblique=False)
        if rotation is None:
            if options:
                raise InputError(
                    tr("There is no option {options} without a rotation.", options=listed(options))
                )
            return replace(plain, rotation=None, rotation_description=tr_later("unrotated"))
        description = _describe_rotation(rotation, options)
        turned = ROTATIONS[rotation](self._unrotated, **options)
        if isinstance(turned, Oblique):
            plain = replace(plain, _Phi=turned.Phi, oblique=len(I) > 1)
        return replace(plain, _T=turned.T, rotation=rotation, rotation_description=description)

    @property
    def rotation_matrix(self) -> pd.DataFrame:
        """T, with loadings = unrotated loadings @ T."""
        return pd.DataFrame(self._T, numbered("F", self.n_factors), self._factors, copy=True)

    def rename(self, names: Sequence[str] | Mapping[str, str]) -> "FactorModel":
        """Name the factors: all of them in order, or some of them, as in {"F1": "verbal"}."""
        if isinstance(names, Mapping):
            for old in names:
                check_choice(old, list(self._factors), tr("factor"))
            names = [names.get(old, old) for old in self._factors]
        new = pd.Index([names] if isinstance(names, str) else list(names))
        if len(new) != self.n_factors or new.has_duplicates:
            raise InputError(
                tr(
                    "Give {names}, one a factor.",
                    names=tr_count("{n} different name", "{n:,} different names", self.n_factors),
                )
            )
        return replace(self, _factors=new)

    def reflect(self, factors: str | Iterable[str]) -> "FactorModel":
        """Point the named factors the other way: their loadings and scores change sign."""
        names = [factors] if isinstance(factors, str) else list(factors)
        for name in names:
            check_choice(name, list(self._factors), tr("factor"))
        signs = np.where(self._factors.isin(names), -1, 1)
        return replace(self, _T=self._T * signs, _Phi=self._Phi * np.outer(signs, signs))

    # Scores

    def weights(self, method: str = "regression") -> pd.DataFrame:
        """B, p × m, with scores = ZB for standardised Z: "regression", "bartlett" and so on."""
        R, A = np.asarray(self.correlations), self._A / self._units[:, None]
        d = np.maximum(self._d / self._units**2, 1e-8)  # components can leave nothing specific
        if self.correlations.polychoric:  # its inverse is too noisy, so use AΦAᵀ + D
            R = A @ self._Phi @ A.T + np.diag(d)
        weights = {
            "regression": lambda: regression_weights(R, A, self._Phi),
            "bartlett": lambda: bartlett_weights(A, d),
            "anderson_rubin": lambda: anderson_rubin_weights(R, A, d),
        }
        check_choice(method, weights, tr("kind of score"))
        return self._by_factor(weights[method]())

    def scores(self, X: Any, method: str = "regression") -> pd.DataFrame:
        """Factor scores for the rows of X, standardised by the fitted means and deviations.

        Columns are matched by name, and others ignored. A row with gaps is scored from its answers.
        """
        return apply_weights(X, self.weights(method), self.correlations, self.reproduced)

    def composite(self, X: Any, method: str = "regression") -> pd.Series:
        """The mean of a row's scores, each weighted by its factor's share of common variance."""
        return (self.scores(X, method) @ self.variance["share of common"]).rename("composite")

    @property
    def determinacy(self) -> pd.Series:
        """The correlation of each factor with its regression score: √diag(ΦAᵀR⁻¹AΦ)."""
        squared = (self.weights() * self.structure.div(self._units, axis=0)).sum()
        return (squared.clip(0, 1) ** 0.5).rename("determinacy")

    # Helpers

    @property
    def _A(self) -> Array:
        return self._unrotated @ self._T

    @property
    def _names(self) -> pd.Index:
        return self.correlations.index

    @property
    def _units(self) -> Array:
        """The standard deviation of each variable, as it was analysed."""
        return np.asarray(self.correlations.sd) if self.covariance else np.ones(len(self._d))

    def _by_factor(self, values: Array) -> pd.DataFrame:
        return pd.DataFrame(values, self._names, self._factors)

    def _parts(self) -> Iterator[Part]:
        C = self.correlations
        size = f" (n = {C.n_obs:,})" if C.n_obs else ""
        yield tr(
            "{title}: {factors} from the {matrix} of {p} variables{size}, {rotation}.",
            title=tr(METHODS[self.method].title),
            factors=tr_count("{n} factor", "{n:,} factors", self.n_factors),
            matrix=tr("covariances") if self.covariance else tr("correlations"),
            p=len(self._d),
            size=size,
            rotation=tr(self.rotation_description),
        )
        yield from C.notes
        yield from map(Alarm, self.warnings)
        table = pd.concat([self.loadings, self.communalities, self.uniquenesses], axis=1)
        yield table.rename_axis(columns="pattern" if self.oblique else "loadings")
        yield self.variance.T.rename_axis(columns="variance")
        if self.oblique:
            yield self.phi.rename_axis(columns=tr("factor correlations"))
        yield tr("Root mean square residual: {rmsr:.3f}.", rmsr=self.rmsr)
        if test := self.test:
            yield from test._parts()


# A rotation that is not listed here is called "NAME rotation" in every language.
ROTATION_TITLES = {
    "varimax": tr_later("varimax rotation"),
    "quartimax": tr_later("quartimax rotation"),
    "equamax": tr_later("equamax rotation"),
    "oblimin": tr_later("oblimin rotation"),
    "promax": tr_later("promax rotation"),
    "geomin": tr_later("geomin rotation"),
    "bifactor": tr_later("bifactor rotation"),
}


def _describe_rotation(rotation: str, options: dict[str, Any]) -> str:
    """Name the rotation with every setting in force, so that a result says which variant ran."""
    check_choice(rotation, ROTATIONS, tr("rotation"))
    _, *parameters = inspect.signature(ROTATIONS[rotation]).parameters.values()
    settings = {parameter.name: parameter.default for parameter in parameters}
    for name in options:
        check_choice(name, settings, f"{rotation} option")
    settings |= options
    normalised = settings.pop("normalize")
    name = tr(ROTATION_TITLES.get(rotation, f"{rotation} rotation"))
    if settings:
        name += f" ({', '.join(f'{setting} {value}' for setting, value in settings.items())})"
    if normalised:
        return tr("{rotation} with Kaiser normalisation", rotation=name)
    return tr("{rotation} without Kaiser normalisation", rotation=name)
