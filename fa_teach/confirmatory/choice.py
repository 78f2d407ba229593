"""The one rule that chooses an estimator. benchmarks/verdicts.py counts how often it misleads."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from fa_teach.correlations import faults
from fa_teach.correlations.ordinal import MAX_CATEGORIES
from fa_teach.language import listed, sentences, tr, tr_later
from fa_teach.presentation.display import warn
from fa_teach.validation.advice import option
from fa_teach.validation.arguments import Array, check_choice
from fa_teach.validation.errors import InputError

NAMES = {
    "ml": tr_later("maximum likelihood"),
    "mlmv": tr_later("robust maximum likelihood (MLMV)"),
    "mlr": tr_later("robust maximum likelihood (MLR)"),
    "wlsmv": tr_later("weighted least squares on polychoric correlations (WLSMV)"),
}
FOR_GAPS = {
    "fiml": tr_later("Every answer given is used, by full-information maximum likelihood (FIML)."),
    "pairwise": tr_later("Each correlation uses all the rows that have both its answers."),
    "impute": tr_later(
        "The gaps depend on the other answers, so the correlations are those of tables in "
        "which plausible answers were drawn for them (multiple imputation)."
    ),
    "listwise": tr_later("Rows with a gap are left out."),
}
ALLOWED = {
    "ml": ("fiml", "pairwise", "listwise"),
    "mlmv": ("fiml", "listwise"),
    "mlr": ("fiml", "listwise"),
    "wlsmv": ("pairwise", "impute", "listwise"),
}
# Rhemtulla, Brosseau-Liard and Savalei (2012): ratings pass for measurements from five categories
# on, unless they are skewed. They studied up to seven.
COARSE, MOST_CATEGORIES = 4, 7
SKEWED = 1.0  # a skewness beyond ±1 is the usual mark of a strongly skewed variable
# With fewer rows WLSMV is unreliable (Forero, Maydeu-Olivares and Gallardo-Pujol, 2009). In our
# simulations it then rejected 13% to 18% of true models, and up to 24% of fair groups. That is
# worse than MLMV's factor correlations being up to .05 too low, unless gaps lower them further.
FEWEST_ROWS, FEWEST_IN_A_GROUP = 200, 150
# Heavy tails must be beyond chance, and raise χ² by so many of its standard deviations that a true
# model would be rejected in 9% of samples, and not in 5%.
BEYOND_CHANCE, HARMFUL = 3.0, 0.3
MOST_VARIABLES = 100  # Γ then has 5,150² numbers, and it grows with the fourth power


@dataclass(frozen=True)
class Method:
    """An estimator, the rule for gaps if there are any, and why that estimator was chosen."""

    estimator: str
    missing: str | None
    reason: str

    @property
    def name(self) -> str:
        return tr(NAMES[self.estimator])

    def __str__(self) -> str:
        choice = tr(
            "The estimator is {name}, because {reason}.", name=self.name, reason=self.reason
        )
        return sentences([choice, tr(FOR_GAPS[self.missing]) if self.missing else ""])


class WithMethod:
    """A result that can say how it was estimated."""

    @property
    def method(self) -> Method:
        """The estimator and the rule for gaps. As text, it says why they were chosen."""
        raise NotImplementedError

    @property
    def estimator(self) -> str:
        return self.method.estimator

    @property
    def missing(self) -> str | None:
        """The rule for gaps, or None if there were none."""
        return self.method.missing


def choose(
    X: pd.DataFrame | None, estimator: str | None, missing: str | None, groups: Array | None = None
) -> Method:
    """What was asked for, and for the rest what suits the rows X. A matrix has no rows."""
    if estimator is not None:
        estimator = estimator.lower() if isinstance(estimator, str) else estimator
        check_choice(estimator, tuple(NAMES), tr("estimator"))
    if missing is not None:
        check_choice(missing, tuple(FOR_GAPS), tr("rule for missing values"))
    if X is None:
        if estimator not in (None, "ml"):
            raise InputError(
                tr(
                    "{estimator} needs raw data, and not their correlations.",
                    estimator=estimator.upper(),
                )
            )
        return Method("ml", None, tr("a matrix does not show how the answers are distributed"))
    values, groups = X.to_numpy(), np.zeros(len(X)) if groups is None else groups
    given = ~np.isnan(values)
    complete, answered = given.all(axis=1), given.any(axis=1)
    if (complete == answered).all():  # any gaps are whole rows, which hold nothing to use
        missing = None if complete.all() else "listwise"
    kept = complete if missing == "listwise" else answered
    faults.check_enough_rows(X, int(kept.sum()))
    values, asked, reason = values[kept], estimator, tr("it was asked for")
    if estimator is None:
        estimator, reason = _suited(values, X.columns, groups[kept], missing)
    if missing is None and not complete.all():
        missing = _suited_to_gaps(values, estimator)
    if missing is not None and missing not in ALLOWED[estimator]:
        allowed = listed(map(repr, ALLOWED[estimator]))
        raise InputError(
            tr(
                "With {estimator}, the rules for missing values are {allowed}.",
                estimator=estimator.upper(),
                allowed=allowed,
            )
        )
    if X.shape[1] > MOST_VARIABLES and (estimator != "ml" or missing == "fiml"):
        limit = tr(
            "the robust estimators and FIML take at most {most_variables} variables",
            most_variables=MOST_VARIABLES,
        )
        if asked not in (None, "ml"):
            raise InputError(
                tr("The model has {p} variables, but {limit}.", p=X.shape[1], limit=limit)
            )
        warn(
            tr(
                "The fit is by plain maximum likelihood on complete rows, because {limit}.",
                limit=limit,
            )
        )
        return Method("ml", missing and "listwise", limit)
    return Method(estimator, missing, reason)


def _suited_to_gaps(X: Array, estimator: str) -> str:
    if estimator != "wlsmv":
        return "fiml"
    return "impute" if _gaps_depend_on_answers(X) else "pairwise"


def _suited(X: Array, names: pd.Index, groups: Array, missing: str | None) -> tuple[str, str]:
    ratings, gaps = _as_ratings(X, names), np.isnan(X).any()
    if gaps and missing == "impute":
        _check_imputable(X, names)
        return "wlsmv", ratings or tr("imputed ratings were asked for")
    if gaps and missing == "pairwise":
        return ("wlsmv", ratings) if ratings else ("ml", tr("pairwise correlations were asked for"))
    if ratings and not (gaps and missing == "fiml"):
        sizes = np.unique(groups, return_counts=True)[1]
        if len(sizes) > 1 and sizes.min() < FEWEST_IN_A_GROUP:
            return "mlmv", tr(
                "{ratings}, but WLSMV needs {fewest_in_a_group} rows in each group",
                ratings=ratings,
                fewest_in_a_group=FEWEST_IN_A_GROUP,
            )
        if len(X) < FEWEST_ROWS and not gaps:
            return "mlmv", tr(
                "{ratings}, but WLSMV needs {fewest_rows} rows",
                ratings=ratings,
                fewest_rows=FEWEST_ROWS,
            )
        return "wlsmv", ratings
    if gaps:
        return "mlmv", tr("some answers are missing, and its test does not rely on normality")
    if excess := _heavy_tails(X, groups):
        return "mlmv", tr(
            "the tails are heavy: Mardia's kurtosis is {excess:.0%} above the normal's",
            excess=excess,
        )
    return "ml", tr("the answers are complete, and their tails are close enough to normal")


def _check_imputable(X: Array, names: pd.Index) -> None:
    if (measured := pd.DataFrame(X).nunique().to_numpy() > MAX_CATEGORIES).any():
        raise InputError(
            tr(
                "Only the gaps in ratings can be imputed, but there are more than "
                "{max_categories} different values in {names}. Leave out {option}, and every "
                "answer given is used, by FIML.",
                max_categories=MAX_CATEGORIES,
                names=listed(names[measured]),
                option=option("missing", "impute"),
            )
        )


def _as_ratings(X: Array, names: pd.Index) -> str | None:
    """Why the variables are ratings that cannot pass for measurements, if they are."""
    if len(np.unique(X[:100, 0])) > MOST_CATEGORIES + 1:  # a quick way out; a gap counts as one
        return None
    categories = 1 + (np.diff(np.sort(X, axis=0), axis=0) > 0).sum(axis=0)
    if categories.max() > MOST_CATEGORIES:
        return None
    if categories.max() == 2:
        return tr("each item has only two possible answers")
    if np.median(categories) <= COARSE or categories.min() == 2:
        return tr(
            "the ratings are coarse, with as few as {fewest} categories", fewest=categories.min()
        )
    Z = (X - np.nanmean(X, axis=0)) / np.nanstd(X, axis=0)
    if (skewed := abs(np.nanmean(Z * Z * Z, axis=0)) > SKEWED).any():
        return tr(
            "the ratings are skewed (by more than {skewed:g} in {names})",
            skewed=SKEWED,
            names=listed(names[skewed], most=4),
        )
    return None


def _heavy_tails(X: Array, groups: Array) -> float:
    """By what share Mardia's (1970) kurtosis within the groups exceeds a normal's, if it matters.

    χ² is too large by about that share, which is p/2 times as many of its standard deviations.
    """
    (n, p), observed, expected = X.shape, 0.0, 0.0
    for group in np.unique(groups):
        Z = X[groups == group]
        Z = Z - Z.mean(axis=0)
        Z /= np.sqrt((Z * Z).mean(axis=0)) + 1e-300
        distances = (Z @ np.linalg.pinv(Z.T @ Z / len(Z), hermitian=True) * Z).sum(axis=1)
        observed += distances @ distances
        expected += len(Z) * p * (p + 2) * (len(Z) - 1) / (len(Z) + 1)
    excess, se = observed / expected - 1, np.sqrt(8 / (n * p * (p + 2)))
    return excess if excess > BEYOND_CHANCE * se and excess * p / 2 > HARMFUL else 0.0


def _gaps_depend_on_answers(X: Array) -> bool:
    """Whether an answer predicts a row's gaps, in one other item or in all, at the 5% level."""
    given = ~np.isnan(X)
    Z = np.nan_to_num((X - np.nanmean(X, axis=0)) / np.nanstd(X, axis=0))
    gaps = np.column_stack([~given, (~given).sum(axis=1)]).astype(float)
    n, sums = given.sum(axis=0)[:, None], given.T @ gaps
    squares = given.T @ gaps**2 - sums**2 / n
    testable = squares > 5  # a few gaps have no normal mean, and do no harm
    z = (Z.T @ gaps)[testable] / np.sqrt(squares[testable])
    return bool(testable.any() and abs(z).max() > -ndtri(0.025 / testable.sum()))
