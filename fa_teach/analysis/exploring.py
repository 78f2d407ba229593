"""The decisions of lesson 13, made by rule: correlate, count the factors, fit, rotate, point."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

import fa_teach as fa
from fa_teach.analysis.causes import check_pairwise
from fa_teach.analysis.options import Options
from fa_teach.analysis.sample import Observations, collected_warnings
from fa_teach.analysis.scales import has_general_factor
from fa_teach.correlations.ordinal import BOUND, MAX_ITEMS
from fa_teach.diagnostics import KMO, LikelihoodTest, SphericityTest
from fa_teach.language import tr, tr_count
from fa_teach.retention import FactorChoice, MapTest, ParallelAnalysis
from fa_teach.validation.advice import option
from fa_teach.validation.arguments import check_choice
from fa_teach.validation.errors import InputError

LONG_WORK = 2_000_000  # cells, or steps of a decomposition: from here on, progress is shown
# A polychoric matrix with an eigenvalue under the first is smoothed up to the second, since fitting
# starts from its inverse. If that moves a correlation by more than the third, it is mostly noise.
NEARLY_SINGULAR, FLOOR, MOST_SMOOTHING = 0.01, 0.05, 0.1
# The columns that stand beside the factors' own, in the report's tables and the file of scores:
HEADINGS = {"communality", "AVE", "composite", "rank", "best rank", "worst rank", "half", "row"}
HEADINGS |= {"textbook composite", "textbook rank"}


@dataclass(frozen=True, repr=False, eq=False)
class Exploration:
    """What the steps found. Any that these data do not allow is None."""

    correlations: fa.Correlations  # the matrix that was factored
    smoothed: bool
    kmo: KMO | None  # this and the next four are of the Pearson correlations
    bartlett: SphericityTest | None
    choice: FactorChoice | None
    parallel: ParallelAnalysis | None
    map: MapTest
    model: fa.FactorModel
    warnings: list[str]

    @property
    def polychoric(self) -> bool:
        return self.correlations.polychoric

    @property
    def test(self) -> LikelihoodTest | None:
        """The test of fit, which assumes normal data and so does not hold for polychorics."""
        test = None if self.polychoric else self.model.test
        return test if test and test.df else None


def explore(sample: Observations, options: Options) -> Exploration:
    pearson, X = sample.pearson, sample.data
    if sample.rule == "pairwise" and sample.has_gaps:
        check_pairwise(pearson)
    size = max(len(pearson.names) ** 3, 0 if X is None else X.size)
    quietly: dict = {"leave": False, "disable": size < LONG_WORK}
    bar = tqdm(desc=tr("Correlating"), total=3, bar_format="{desc} {bar:20} {n}/{total}", **quietly)

    def begin(step: str) -> None:
        bar.update()
        bar.set_description_str(step)

    with bar, collected_warnings() as problems:
        ordinal = _wants_polychoric(sample, options)
        C, smoothed = _polychoric(sample, options) if ordinal else (pearson, False)

        begin(tr("Counting the factors"))
        choice = parallel = None
        if pearson.n_obs:
            choice = fa.choose_factors(
                X if ordinal else pearson, ordinal=ordinal, missing=sample.rule
            )
            parallel = fa.parallel_analysis(pearson, progress=partial(tqdm, **quietly))
        kmo, bartlett = if_possible(fa.kmo, pearson), if_possible(fa.bartlett_test, pearson)
        m = _number_of_factors(pearson, choice, options)

        begin(tr("Extracting and rotating"))
        method = _method(options)
        stopping = "spss" if options.spss and method == "principal_axis" else "tight"
        model = fa.fit(C, m, method, _rotation(options), stopping=stopping)
        if options.rank or sample.directions.min() < 0:
            model = _pointed(model, sample.directions)
        if has_general_factor(model) and not options.rank:  # so that an item has one key
            model = _pointed(model, np.sign(model.loadings.iloc[:, 0]))
    if options.names:
        model = _named(model, list(options.names))
    velicer = fa.map_test(pearson)
    return Exploration(C, smoothed, kmo, bartlett, choice, parallel, velicer, model, problems)


def _wants_polychoric(sample: Observations, options: Options) -> bool:
    if options.correlations is None:
        return bool(sample.coarseness) and len(sample.directions) <= MAX_ITEMS
    check_choice(options.correlations, ("pearson", "polychoric"), tr("kind of correlations"))
    return options.correlations == "polychoric"


def _polychoric(sample: Observations, options: Options) -> tuple[fa.Correlations, bool]:
    """The matrix, and whether it was smoothed. Pearson's, if the rows are too few for better."""
    pearson = sample.pearson
    estimate = partial(fa.polychoric, pearson if sample.data is None else sample.data)
    with collected_warnings():  # each is dealt with here
        C = estimate(sample.rule)
        R = C.matrix
        if (extreme := abs(R) >= BOUND).to_numpy().sum() > len(R):  # pushed there by empty cells
            R = R.mask(extreme, estimate(sample.rule, correction=0.5).matrix)
            C = C.with_matrix(R)
    if C.eigenvalues.min() >= NEARLY_SINGULAR:
        return C, False
    C = C.smoothed(FLOOR)
    sound = not pearson.problem and abs(C.matrix - R).to_numpy().max() <= MOST_SMOOTHING
    return (C, True) if sound or options.correlations else (pearson, False)


def _number_of_factors(C: fa.Correlations, choice: FactorChoice | None, options: Options) -> int:
    """A rule's answer is brought within what can be fitted; the user's own number is not."""
    p = len(C.names)
    if isinstance(options.factors, str):
        check_choice(options.factors, ["kaiser"], tr("rule for the number of factors"))
        suggested = fa.kaiser_rule(C)
    elif options.factors is not None:
        return options.factors
    elif choice:
        suggested = choice.n_factors
    else:
        size, number = option("n_obs", 200), option("factors", 2)
        raise InputError(
            tr(
                "Choosing the number of factors needs the sample size. Give it, as in {size}, or "
                "choose for yourself, as in {number}.",
                size=size,
                number=number,
            )
        )
    most = p if _method(options) == "principal_component" else fa.max_factors(p)
    return min(max(suggested, 1), most)


def _method(options: Options) -> str:
    """Components for a ranking: in a small table of close indicators, principal axis often has a
    Heywood case, and its scores count some indicators backwards (benchmarks/ranking.py).
    """
    if options.method == "auto":
        return "principal_component" if options.rank else "principal_axis"
    return options.method


def _rotation(options: Options) -> str | None:
    """Factors may correlate, unless they are to be added up: shared variance would count twice."""
    if options.rotation == "auto":
        return "varimax" if options.rank else "oblimin"
    return None if options.rotation == "none" else options.rotation


def _pointed(model: fa.FactorModel, directions: pd.Series) -> fa.FactorModel:
    """Each factor turned so that its larger loadings agree with the variables' directions."""
    A = model.loadings
    agreement = directions.to_numpy() @ (A * np.abs(A))
    return model.reflect(list(A.columns[agreement < 0]))


def _named(model: fa.FactorModel, names: list[str]) -> fa.FactorModel:
    names, m = [str(name).strip() for name in names], model.n_factors
    if len(names) != m:
        raise InputError(
            tr(
                "The solution has {factors}, but {option} gives {names}. Give one for each factor, "
                "in quotes if it has a space, or ask for {number}.",
                factors=tr_count("{n} factor", "{n:,} factors", m),
                option=option("names"),
                names=tr_count("{n} name", "{n:,} names", len(names)),
                number=option("factors", len(names)),
            )
        )
    if taken := [name for name in names if not name or name in HEADINGS]:
        raise InputError(
            tr("A factor cannot be named {taken}. Choose another name.", taken=repr(taken[0]))
        )
    return model.rename(names)


def if_possible(step: Callable[[Any], Any], argument: Any) -> Any:
    try:
        return step(argument)
    except InputError:  # a singular matrix, or no sample size; the report says which
        return None
