"""How a maximum-likelihood model fits, whether exploratory or confirmatory."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import pandas as pd

from fa_teach.analysis.report.phrases import clauses, from_to, in_series, with_aside
from fa_teach.confirmatory import ConfirmatoryModel
from fa_teach.diagnostics import LikelihoodTest
from fa_teach.language import listed, sentences, tr, tr_later
from fa_teach.presentation.blocks import Alarm, Block, Table, apa
from fa_teach.presentation.display import p_text

SIGNIFICANT = 0.05


class Grade(IntEnum):
    POOR, ACCEPTABLE, GOOD = range(3)


GRADE_NAMES = {
    Grade.POOR: tr_later("poor"),
    Grade.ACCEPTABLE: tr_later("acceptable"),
    Grade.GOOD: tr_later("good"),
}


class Guide(NamedTuple):
    """The customary limits of one index."""

    good: float
    acceptable: float

    def grade(self, value: float) -> Grade:
        towards_good = self.good - self.acceptable
        return Grade(sum((round(value, 3) - limit) * towards_good >= 0 for limit in self))

    def words(self, limit: float) -> str:
        if self.good > self.acceptable:
            return tr("{limit} or more", limit=apa(limit))
        return tr("{limit} or less", limit=apa(limit))


GUIDES = {
    "CFI": Guide(0.95, 0.9),
    "TLI": Guide(0.95, 0.9),
    "RMSEA": Guide(0.05, 0.08),
    "SRMR": Guide(0.05, 0.08),
}


def grades(test: LikelihoodTest) -> dict[str, Grade]:
    return {name: guide.grade(_index(test, name)) for name, guide in GUIDES.items()}


def verdict(test: LikelihoodTest) -> str:
    """Such as 'good by SRMR; poor by CFI and TLI'."""
    found = grades(test)
    by_grade = {
        grade: [name for name in found if found[name] is grade] for grade in reversed(Grade)
    }
    return clauses(
        tr("{grade} by {indices}", grade=tr(GRADE_NAMES[grade]), indices=listed(names))
        for grade, names in by_grade.items()
        if names
    )


def fit_of(test: LikelihoodTest) -> Iterator[Block]:
    """Of an exploratory model."""
    yield _the_test(tr("Likelihood-ratio test"), test)
    yield _the_indices(test, tr("BIC is {bic:z.1f}.", bic=test.bic))
    yield tr("Among models of the same data, the lowest BIC is best.")


def of_model(model: ConfirmatoryModel) -> Iterator[Block]:
    test, corrected = model.test, model.estimator != "ml"
    yield _the_test(tr("Corrected test of fit") if corrected else tr("Likelihood-ratio test"), test)
    if corrected:
        yield sentences(_the_correction(model))
    if model.estimator == "wlsmv":
        yield tr(
            "The limits were set for maximum likelihood. With WLSMV the same misfit gives a "
            "better CFI, so give more weight to SRMR and the residuals."
        )
    notes = [tr("Chi-square / df is {chi2_per_df:.2f}.", chi2_per_df=test.chi2_per_df)]
    guide = [tr("For a wrong model, chi-square / df grows with n.")]
    if model.estimator != "wlsmv":
        notes.append(
            tr(
                "AIC is {aic:,.1f} and BIC is {bic:,.1f}, as lavaan computes them.",
                aic=model.aic,
                bic=model.bic,
            )
        )
        guide.append(tr("Among models of the same data, the lowest AIC or BIC is best."))
    yield _the_indices(test, sentences(notes))
    yield sentences(guide)


def _the_correction(model: ConfirmatoryModel) -> Iterator[str]:
    test = model.test
    yield tr(
        "Before the correction, chi-square is {uncorrected:.3f}, and a true model's would "
        "average {scaling:.3f} times its df.",
        uncorrected=test.uncorrected,
        scaling=test.scaling,
    )
    if model.estimator == "mlmv":
        ratio = test.uncorrected / test.scaling
        yield tr(
            "Dividing by that alone, as Satorra and Bentler do, gives {ratio:.3f}.", ratio=ratio
        )
    kind = "scaled" if model.estimator == "wlsmv" else "robust"  # lavaan's own words
    yield tr(
        "CFI, TLI and RMSEA are corrected too: they are those that lavaan calls {kind}.", kind=kind
    )


def _the_test(name: str, test: LikelihoodTest) -> str:
    p = p_text(test.p_value)
    result = tr(
        "{name}: chi-square = {chi2:.3f}, df = {df}, {p}.",
        name=name,
        chi2=test.chi2,
        df=test.df,
        p=p,
    )
    if test.p_value <= SIGNIFICANT:
        verdict = tr("The misfit is more than sampling would explain.")
    else:
        verdict = tr("The misfit is not more than sampling would explain.")
    guide = tr(
        "Large samples reject every model, so read the test with the indices below. CFI and "
        "TLI compare the model with one in which nothing correlates. RMSEA is the misfit for "
        "each degree of freedom, and SRMR is the typical residual correlation. Their limits "
        "are customs, not laws."
    )
    source = tr(
        "Those of RMSEA below are Browne and Cudeck's (1993). Chapter 15 gives Hu and Bentler's "
        "(1999), by which an RMSEA under .06 and an SRMR under .08 are already good."
    )
    return sentences([result, verdict, guide, source])


def _the_indices(test: LikelihoodTest, note: str) -> Table:
    rows = {
        name: (_index(test, name), tr(GRADE_NAMES[grades(test)[name]]), *map(guide.words, guide))
        for name, guide in GUIDES.items()
    }
    columns = [tr("value"), tr("verdict"), tr("good is"), tr("acceptable is")]
    result, interval = chi_square(test.chi2, test.df, test.p_value), from_to(test.rmsea_interval)
    return Table(
        pd.DataFrame(list(rows.values()), list(rows), columns),
        tr("Fit indices"),
        tr(
            "The test gives {result}. The 90% interval of RMSEA is {interval}. {note}",
            result=result,
            interval=interval,
            note=note,
        ),
        bounded=columns[:1],
        exact=columns[:1],
    )


def concerns(test: LikelihoodTest) -> Iterator[Alarm]:
    poor = [name for name, grade in grades(test).items() if grade is Grade.POOR]
    rejected = test.p_value <= SIGNIFICANT
    if poor and rejected:
        yield Alarm(
            tr("The model fits poorly by {poor}.", poor=listed(poor)),
            tr(
                "Its estimates assume that it is right, so look at its largest residuals before "
                "you trust them (chapter 15)."
            ),
        )
    elif poor:
        yield Alarm(
            tr(
                "The fit is poor by {poor}, though the test cannot tell that from chance.",
                poor=listed(poor),
            ),
            tr("A larger sample would settle it (chapter 15)."),
        )
    elif rejected:
        yield Alarm(
            tr(
                "The test of fit rejects the model ({p}), though no index is poor.",
                p=p_text(test.p_value),
            ),
            tr("See where it misses, and judge whether that matters (chapter 15)."),
        )


def in_a_paper(test: LikelihoodTest) -> str:
    values = {name: f"{name} = {apa(_index(test, name), 3)}" for name in GUIDES}
    values["RMSEA"] = with_aside(
        values["RMSEA"], tr("90% CI {interval}", interval=from_to(test.rmsea_interval))
    )
    return in_series([chi_square(test.chi2, test.df, test.p_value), *values.values()])


def chi_square(statistic: float, df: int, p_value: float) -> str:
    p = f"= {p_cell(p_value)}" if p_value >= 0.001 else p_cell(p_value)
    return tr("chi-square({df}) = {statistic:,.2f}, p {p}", df=df, statistic=statistic, p=p)


def p_cell(p_value: float) -> str:
    if pd.isna(p_value):
        return ""
    return f"< {apa(0.001, 3)}" if p_value < 0.001 else apa(p_value, 3)


def _index(test: LikelihoodTest, name: str) -> float:
    return float(getattr(test, name.lower()))
