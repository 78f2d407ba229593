"""`analyze`: the steps of an analysis, in order."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fa_teach.analysis.confirming import (
    check_validity,
    fit_model,
    model_scales,
    written_model,
)
from fa_teach.analysis.directions import divisions
from fa_teach.analysis.exploring import explore
from fa_teach.analysis.grouping import compare_groups
from fa_teach.analysis.halves import half_of, on_half, random_halves
from fa_teach.analysis.model_file import pointed_alike, with_own_names
from fa_teach.analysis.options import Options, plain
from fa_teach.analysis.ranking import rank_cases
from fa_teach.analysis.result import Analysis, Confirmation, SplitAnalysis
from fa_teach.analysis.sample import Observations, collected_warnings, describe
from fa_teach.analysis.scales import factor_scales
from fa_teach.analysis.source import load
from fa_teach.confirmatory.refusals import Flaw, ModelError
from fa_teach.confirmatory.syntax import Written, read
from fa_teach.correlations import Correlations
from fa_teach.files.names import spell_out
from fa_teach.language import tr
from fa_teach.validation.advice import option
from fa_teach.validation.arguments import Array
from fa_teach.validation.errors import InputError


def analyze(
    source: Any,
    factors: int | str | None = Options.factors,
    method: str = Options.method,
    rotation: str | None = Options.rotation,
    *,
    correlations: str | None = Options.correlations,
    missing: str | None = Options.missing,
    careless: str = Options.careless,
    reverse: Collection[str] = Options.reverse,
    rank: bool = Options.rank,
    higher: Collection[str] = Options.higher,
    scoring: str = Options.scoring,
    n_obs: int | None = Options.n_obs,
    spss: bool = Options.spss,
    names: Collection[str] = Options.names,
    split: bool = Options.split,
    model: Written | Path | None = Options.model,
    estimator: str | None = Options.estimator,
    group: str | None = Options.group,
    reference: str | float | None = Options.reference,
    free: Collection[str] = Options.free,
    **reading: Any,
) -> Any:
    """Analyse a file, a DataFrame or Correlations from start to finish.

    The result is an `Analysis`; with a `model`, a `Confirmation`; with `split`, a `SplitAnalysis`.

    factors       how many; or "kaiser", for eigenvalues above 1; by default `choose_factors` says
    method        "auto" is principal axis, or principal components for a ranking
    rotation      "auto" is oblimin, or varimax for a ranking; None is no rotation
    correlations  "pearson" or "polychoric"; by default, polychoric for coarse or skewed ratings
    missing       "listwise" or "pairwise" deletion; by default, every answer is used
    careless      "drop" leaves out rows with one answer throughout, and copies of other rows
    reverse       the variables on which lower is better, or the reverse-keyed items
    rank          add a composite score and a rank to the scores
    higher        confirms that higher is better on these, though they run against the others
    n_obs         the sample size behind a matrix
    spss          SPSS's usual choices, wherever you make none, and its tables
    names         a name for each factor, in the report's order
    split         explore a random half of the cases, and confirm the result on the other
    model         a model to confirm, as `cfa` takes it, or the path of a text file that holds one
    estimator     "ml", "mlmv", "mlr" or "wlsmv"; by default `cfa` chooses one to suit the data
    group         the column of groups across which to compare that model
    reference     the group with which the others are compared; by default the first in the data
    free          parameters that may differ between the groups, as `invariance` takes them

    Further options, such as `columns`, `exclude` and `na_values`, choose the data.

    >>> import fa_teach as fa
    >>> analyze(fa.datasets.load("holzinger1939")).model.loadings.shape
    (9, 3)
    """
    options = Options(
        file=Path(source) if isinstance(source, str | Path) else None,
        factors=factors,
        method=method,
        rotation=rotation or "none",
        correlations=correlations,
        missing=missing,
        careless=careless,
        reverse=() if reverse is None else plain(reverse),
        rank=rank,
        higher=plain(higher),
        scoring=scoring,
        n_obs=n_obs,
        spss=spss,
        names=[names] if isinstance(names, str) else plain(names),
        split=split,
        model=model,
        estimator=estimator,
        group=group,
        reference=reference,
        free=free,
        reading=reading,
    )
    options.check()
    if model is not None:
        return _confirmatory(source, options)
    options = options.with_recipe()
    sample = _observations(source, options)
    return _split(sample, options) if split else _exploratory(sample, options)


def _observations(source: Any, options: Options, model: Written | None = None) -> Observations:
    if isinstance(source, Correlations) and source.polychoric:
        asking = option("estimator", "wlsmv") if model else option("correlations", "polychoric")
        raise InputError(
            tr(
                "The report's tests and reliabilities do not hold for a polychoric matrix. Give "
                "the answers themselves, with {option}.",
                option=asking,
            )
        )
    with collected_warnings():  # they are in the notes
        selection = load(source, options.n_obs, options.reading, model)
    return describe(selection, options)


def _exploratory(sample: Observations, options: Options) -> Analysis:
    X = sample.data
    if options.rank and X is None:
        raise InputError(tr("A ranking needs raw data, with a row for each case, not a matrix."))
    found = explore(sample, options)
    model, scores, ranking = found.model, None, None
    if X is not None:
        scores = model.scores(X, options.scoring)
        divided = divisions(model, sample.directions, sample.stated) if options.rank else []
        if options.rank and not any(division.blocks for division in divided):
            factors = [division.factor for division in divided if division.reversible]
            ranking = rank_cases(model, X, sample.directions, options.scoring, factors)
            scores = pd.concat([scores, ranking.table], axis=1)
    scales = factor_scales(sample, model)
    return Analysis(
        **vars(found), options=options, sample=sample, scales=scales, scores=scores, ranking=ranking
    )


def _confirmatory(source: Any, options: Options) -> Confirmation:
    written = written_model(options.model)
    sample = _observations(source, options, written)
    written = spell_out(written, list(sample.selection.descriptions), sample.selection.codes)
    if sample.pearson.n_obs is None:
        raise InputError(
            tr("A model's test needs the sample size, as in {option}.", option=option("n_obs", 200))
        )
    return _confirmed(sample, written, options)


def _confirmed(sample: Observations, written: Written, options: Options) -> Confirmation:
    model = fit_model(sample, written, options)
    invariance, refusal = compare_groups(sample, model, options)
    return Confirmation(
        options=options,
        sample=sample,
        scales=model_scales(sample, model),
        scores=None if sample.data is None else model.scores(sample.data, options.scoring),
        model=model,
        validity=check_validity(sample, model),
        invariance=invariance,
        refusal=refusal,
    )


def _split(sample: Observations, options: Options) -> SplitAnalysis:
    first, second = random_halves(sample)
    names = list(sample.directions.index)

    def explored(rows: Array) -> Analysis:
        return _exploratory(half_of(sample, rows, names, options), options)

    cause = tr("The split leaves {first:,} cases to explore.", first=len(first))
    exploration = on_half(explored, first, second, cause)
    confirmation = refusal = None
    try:
        if not (written := exploration.suggested_model):
            raise ModelError(Flaw.UNIDENTIFIED, tr("No factor has two variables of its own."))
        spec = with_own_names(read(written, names), exploration.model)
        spec = pointed_alike(spec, exploration.model)
        in_model = [name for name in names if name in spec.variables]

        def confirmed(rows: Array) -> Confirmation:
            half = half_of(sample, rows, in_model, options)
            return _confirmed(half, spec, replace(options, model=written))

        cause = tr("The split leaves {second:,} cases to confirm.", second=len(second))
        confirmation = on_half(confirmed, second, first, cause)
    except ModelError as error:
        if error.flaw in (Flaw.SYNTAX, Flaw.UNKNOWN_NAME):  # in what the user typed
            raise
        refusal = error
    scores = (confirmation or exploration).model.scores(sample.data, options.scoring)
    halves = np.full(len(scores), "", object)
    halves[first], halves[second] = "explored", "confirmed"
    return SplitAnalysis(
        options=options,
        sample=sample,
        scales=confirmation.scales if confirmation else {},
        scores=scores.assign(half=halves),
        exploration=exploration,
        confirmation=confirmation,
        refusal=refusal,
        sizes=(len(first), len(second)),
    )
