"""The sections on an exploratory model: how it was chosen, what it is, and how well it fits."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import fa_teach as fa
from fa_teach.analysis.findings import ExploratoryFindings
from fa_teach.analysis.ranking import SALIENT
from fa_teach.analysis.report.fit import fit_of
from fa_teach.analysis.report.phrases import (
    count_of_factors,
    decimals_for,
    headed,
    in_series,
    signed,
)
from fa_teach.analysis.report.reliability import LEAST_RELIABILITY
from fa_teach.analysis.scales import Reliability
from fa_teach.correlations.ordinal import MAX_ITEMS
from fa_teach.extraction import METHODS
from fa_teach.language import listed, sentences, tr
from fa_teach.presentation.blocks import Aside, Block, Figure, Points, Table
from fa_teach.presentation.display import p_text
from fa_teach.validation.advice import option

LARGE_RESIDUAL = 0.05
LEAST_KMO = 0.6  # Kaiser (1974) calls anything lower miserable or unacceptable


def choices(a: ExploratoryFindings) -> Iterator[str]:
    model = a.model
    yield _kind_of_correlations(a)
    if a.smoothed:
        yield tr(
            "The polychoric matrix was close to singular or worse. {notes}",
            notes=a.correlations.notes[-1],
        )
    method, rotation = method_title(model), model.rotation_description
    if model.method == "principal_component":
        yield tr(
            "Extraction: {method} (chapter 04). They treat all variance as common, and so "
            "tend to overstate the loadings.",
            method=method,
        )
    else:
        chapter = "06" if model.method == "principal_axis" else "11"
        yield tr("Extraction: {method} (chapter {chapter}).", method=method, chapter=chapter)
    if model.rotation is None or model.n_factors == 1:
        yield tr("Rotation: none.")
    elif model.oblique:
        yield tr("Rotation: {rotation}. The factors may correlate (chapter 09).", rotation=rotation)
    else:
        yield tr(
            "Rotation: {rotation}. The factors are uncorrelated (chapter 07).", rotation=rotation
        )


def method_title(model: fa.FactorModel) -> str:
    return tr(METHODS[model.method].title)


def _kind_of_correlations(a: ExploratoryFindings) -> str:
    asked, coarseness = a.options.correlations, a.sample.coarseness
    if a.polychoric:
        if asked:
            kind = tr("Correlations: polychoric, as you asked (chapter 11).")
        else:
            kind = tr(
                "Correlations: polychoric, because {coarseness} (chapter 11).",
                coarseness=coarseness,
            )
        meaning = tr(
            "They are those of the continuous responses supposed to lie behind the ratings. "
            "For the usual kind, add {option}.",
            option=option("correlations", "pearson"),
        )
        return sentences([kind, meaning])
    if a.sample.data is None:
        return tr("Correlations: those of your matrix.")
    if coarseness and not asked:
        if len(a.sample.directions) > MAX_ITEMS:
            why = tr("they are limited to {most} items", most=MAX_ITEMS)
        elif a.sample.pearson.problem:
            why = tr("the correlation matrix has no inverse")
        else:
            why = tr("their matrix is far from valid, as when the rows are few for so many items")
        return tr(
            "Correlations: Pearson. Polychoric ones would suit these ratings, but {why}.", why=why
        )
    return tr("Correlations: Pearson, so the variables' units do not matter (chapter 02).")


def suitability(a: ExploratoryFindings) -> Iterator[Block]:
    if not (kmo := a.kmo):
        yield tr("The correlation matrix has no inverse, so KMO and Bartlett's test do not exist.")
        return
    if a.polychoric:
        yield tr("These checks, and the eigenvalues in the next section, use Pearson correlations.")
    band, weakest, lowest = tr(kmo.band), kmo.msa.idxmin(), kmo.msa.min()
    yield tr(
        "KMO is {overall:.3f}, which Kaiser calls '{band}'. It nears 1 when the other "
        "variables explain most of each correlation, as common factors would; below "
        "{least_kmo} is poor. MSA, KMO's counterpart for one variable, should be 0.5 or more. "
        "It is lowest for {weakest} ({lowest:.3f}).",
        overall=kmo.overall,
        band=band,
        least_kmo=LEAST_KMO,
        weakest=weakest,
        lowest=lowest,
    )
    if test := a.bartlett:
        p = p_text(test.p_value)
        result = tr(
            "{name}: chi-square = {chi2:.3f}, df = {df}, {p}.",
            name=tr("Bartlett's test"),
            chi2=test.statistic,
            df=test.df,
            p=p,
        )
        if test.p_value <= 0.05:
            verdict = tr("The correlations are larger than chance would give.")
        else:
            verdict = tr("The correlations are not larger than chance would give.")
        caution = tr("That is the least that factor analysis needs, and most real data pass.")
        yield sentences([result, verdict, caution])
    else:
        yield tr(
            "Bartlett's test needs the sample size. Give it, as in {option}.",
            option=option("n_obs", 200),
        )


def number_of_factors(a: ExploratoryFindings) -> Iterator[Block]:
    C, choice, m = a.sample.pearson, a.choice, a.model.n_factors
    values = C.eigenvalues
    table = pd.DataFrame({"eigenvalue": values})
    kaiser, needed, rules = fa.kaiser_rule(C), fa.cumulative_rule(C, 0.8), []
    if choice and a.parallel:
        table["threshold"] = np.asarray(choice.threshold)
        rules += [
            tr(
                "The course's rule keeps {n_factors}. It compares each eigenvalue with a "
                "threshold from data simulated with only the factors before it. {reason}",
                n_factors=choice.n_factors,
                reason=choice.reason,
            ),
            tr(
                "Parallel analysis keeps {n_factors}. It counts the eigenvalues that beat 95% of "
                "random data sets, and can keep too few when the factors correlate.",
                n_factors=a.parallel.n_factors,
            ),
        ]
    table["cumulative"] = (values.cumsum() / len(values)).map("{:.1%}".format)
    rules += [
        tr(
            "Velicer's MAP test keeps {n_factors}. It removes components for as long as the "
            "correlations that remain keep shrinking.",
            n_factors=a.map.n_factors,
        ),
        tr(
            "Eigenvalues above 1: {kaiser}. This is SPSS's default, and often too many.",
            kaiser=kaiser,
        ),
        tr("Components needed to reach 80% of the variance: {needed}.", needed=needed),
    ]
    if a.options.factors == "kaiser" and kaiser == m:
        reason = tr("one for each eigenvalue above 1")
    elif a.options.factors == "kaiser":
        reason = tr("the nearest to the number of eigenvalues above 1 that can be fitted")
    elif a.options.factors is not None:
        reason = tr("as you asked")
    elif choice and choice.n_factors == m:
        reason = tr("chosen by the first rule below")
    else:
        reason = tr("the nearest to what the first rule below suggests that can be fitted")
    factors = count_of_factors(m)
    yield tr(
        "The model has {factors}, {reason}. The evidence comes from the eigenvalues of the "
        "correlation matrix: each is the variance along one direction in the data, in units "
        "of one variable's variance, and a factor shows as a large one.",
        factors=factors,
        reason=reason,
    )
    yield Points(rules)
    yield Figure(lambda ax: fa.plots.scree(values, choice, keep=m, ax=ax), tr("Scree plot"))
    if not a.options.spss:  # which lists them all
        shown = table.head(max(m, choice.n_detected if choice else 0) + 3)
        note = (
            tr("The threshold is that of the next-eigenvalue sufficiency test.") if choice else ""
        )
        yield Table(headed(shown), tr("The first eigenvalues"), note)
    yield tr(
        "If the rules disagree, try each number, as in {option}, and keep what you can interpret.",
        option=option("factors", m),
    )


def loadings(a: ExploratoryFindings) -> Iterator[Block]:
    model = a.model
    A = model.loadings
    meaning = (
        tr(
            "These are pattern loadings: each is a factor's weight in a variable with the other "
            "factors held fixed, not a correlation."
        )
        if model.oblique
        else tr("A loading is the correlation between a variable and a factor.")
    )
    communality = tr(
        "The communality is the share of a variable's variance that the factors explain; the "
        "rest is specific to it."
    )
    yield sentences([meaning, communality])
    method = method_title(model)
    if model.n_factors > 1:
        method = tr("{method}, {rotation}", method=method, rotation=model.rotation_description)
    yield Table(
        A.assign(**{tr("communality"): model.communalities}).iloc[sorted_rows(A)],
        tr("Pattern loadings and communalities")
        if model.oblique
        else tr("Loadings and communalities"),
        tr("{method}. Variables are grouped by their largest loading.", method=method),
        shaded=A.columns,
        salient=SALIENT,
        bounded=[tr("communality")],
    )
    if model.oblique:
        yield factor_correlations(model.phi)


def summary(a: ExploratoryFindings) -> Iterator[Block]:
    """For the top of the report."""
    shares, lines = a.model.variance["share"], []
    for name, column in a.model.loadings.items():
        share, markers = shares[name], _markers(column)
        if name in a.scales:
            alpha = _alpha_of(a.scales[name], column)
            lines.append(
                tr(
                    "{name} ({share:.1%} of the variance, alpha {alpha}): {markers}",
                    name=name,
                    share=share,
                    alpha=alpha,
                    markers=markers,
                )
            )
        else:
            lines.append(
                tr(
                    "{name} ({share:.1%} of the variance): {markers}",
                    name=name,
                    share=share,
                    markers=markers,
                )
            )
    yield Points(lines)
    notes = [
        tr(
            "These variables load at {salient} or more, and (-) marks one that runs the other way.",
            salient=SALIENT,
        )
    ]
    if not a.options.names:
        notes.append(
            tr(
                "Name each factor after what its variables share, and give the names in this "
                "order with {option}.",
                option=option("names"),
            )
        )
    yield Aside(sentences(notes))


def sorted_rows(A: pd.DataFrame) -> np.ndarray:
    """By the factor of the largest loading, and then by its size."""
    size = A.abs().to_numpy()
    return np.lexsort((-size.max(axis=1), size.argmax(axis=1)))


def factor_correlations(phi: pd.DataFrame) -> Table:
    lower = phi.where(np.tri(len(phi), dtype=bool))
    return Table(lower, tr("Correlations between the factors"), shaded=phi.columns)


def _salient(column: pd.Series) -> pd.Series:
    return column[column.abs().round(3) >= SALIENT].sort_values(key=abs, ascending=False)


def _alpha_of(scale: Reliability, column: pd.Series) -> str:
    """A scale's items may not be the variables listed beside its alpha, so say how they differ."""
    items, shown = scale.items.index, _salient(column).index
    decimals = decimals_for([scale.alpha], LEAST_RELIABILITY)
    alpha, changes = f"{scale.alpha:.{decimals}f}", []
    if added := list(items.difference(shown, sort=False)):
        changes.append(tr("counting {names}", names=listed(added, 3)))
    if omitted := list(shown.difference(items, sort=False)):
        changes.append(tr("not counting {names}", names=listed(omitted, 3)))
    if not changes:
        return alpha
    return tr("{alpha}, {changes}", alpha=alpha, changes=in_series(changes))


def _markers(column: pd.Series) -> str:
    names = [signed(name, a) for name, a in _salient(column).items()]
    return listed(names, 8) or tr("no clear loading")


def variance(model: fa.FactorModel) -> Iterator[Block]:
    yield tr(
        "A factor's contribution is the variance that it explains, summed over the variables, "
        "each of which has variance 1. Rotation shares the total out differently, but never "
        "changes it."
    )
    table = model.variance.set_axis(
        [tr("contribution"), tr("of all variance"), tr("cumulative"), tr("of common variance")],
        axis="columns",
    )
    shares = table.iloc[:, 1:].map("{:.1%}".format)
    yield Table(table.iloc[:, :1].join(shares), tr("Variance explained by each factor"))


def residuals(a: ExploratoryFindings) -> Iterator[Block]:
    yield from largest_residuals(a.correlations.matrix, a.model.residuals)
    if test := a.test:
        yield from fit_of(test)
    elif a.polychoric and a.model.test:
        yield tr(
            "The likelihood-ratio test does not hold for polychoric correlations, so is omitted."
        )


def largest_residuals(R: pd.DataFrame, misses: pd.DataFrame) -> Iterator[Block]:
    names = R.index
    i, j = np.triu_indices(len(names), 1)
    observed, residual = R.to_numpy()[i, j], misses.to_numpy()[i, j]
    rms, large = np.sqrt(np.mean(residual**2)), (abs(residual) > LARGE_RESIDUAL).sum()
    count = len(residual)
    yield tr(
        "A residual is an observed correlation minus the one that the factors reproduce. "
        "Their root mean square is {rms:.3f}, and {large:,} of the {count:,} exceed "
        "{large_residual} in size. Where the observed correlation is much the stronger, the "
        "pair shares something that the factors miss, such as similar wording. Where it is the "
        "weaker, the model overstates it.",
        rms=rms,
        large=large,
        count=count,
        large_residual=LARGE_RESIDUAL,
    )
    worst = np.argsort(-abs(residual).round(9), kind="stable")[:5]
    table = pd.DataFrame(
        {tr("observed"): observed, tr("reproduced"): observed - residual, tr("residual"): residual}
    )
    pairs = [listed([names[i[k]], names[j[k]]]) for k in worst]
    yield Table(
        table.iloc[worst].set_axis(pairs), tr("The largest residuals"), bounded=table.columns
    )
