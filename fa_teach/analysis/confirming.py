"""The steps of lessons 15, 17 and 18: read the model, fit it and check its scales."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import fa_teach as fa
from fa_teach.analysis.options import Options
from fa_teach.analysis.sample import Observations, collected_warnings
from fa_teach.analysis.scales import Reliability, reliability
from fa_teach.confirmatory import ConfirmatoryModel
from fa_teach.confirmatory.statements import MAX_CHARACTERS
from fa_teach.confirmatory.syntax import Written, read
from fa_teach.files.spreadsheet import find_encoding
from fa_teach.language import tr
from fa_teach.validation.errors import InputError
from fa_teach.validity import htmt_of
from fa_teach.validity.general import GeneralFactor, general_loadings, is_bifactor
from fa_teach.validity.intervals import model_limits
from fa_teach.validity.sums import Sums, keys


def written_model(model: Written | Path) -> Written:
    """The model itself, whether it was given as text, as a dict or as the path of a text file."""
    if not isinstance(model, str | Path):
        return model
    path = Path(os.path.expanduser(model))
    if isinstance(model, str) and {"~", "～"} & set(model[1:]) and not os.path.isfile(path):
        return model
    if not path.is_file():
        raise InputError(
            tr("There is no model file {path}. Check its name and its folder.", path=path)
        )
    with path.open("rb") as file:
        data = file.read(4 * MAX_CHARACTERS + 4)  # enough to be refused as too long
    if not (encoding := find_encoding(data)):
        raise InputError(
            tr("{name} is not plain text. Save the model as a .txt file.", name=path.name)
        )
    return data.decode(encoding, "replace")


def fit_model(sample: Observations, written: Written, options: Options) -> ConfirmatoryModel:
    """Each factor points the way of most of its variables, once the reversals are made.

    Those are the user's, unless the model has its own. After a split, the first half set them.
    """
    spec = read(written, sample.directions.index)
    if not (spec.reversed or options.split):
        turned = [i for i, name in enumerate(spec.variables) if sample.directions[name] < 0]
        spec = replace(spec, reversed=turned)
    data = sample.pearson if sample.data is None else sample.data.dropna(how="all")
    with collected_warnings():  # lost rows are among the report's own concerns
        return fa.cfa(data, spec, options.estimator, options.missing)


def model_scales(sample: Observations, model: ConfirmatoryModel) -> dict[str, Reliability]:
    """In a bifactor model no item belongs to one factor, so a scale's ω is that of them all."""
    keyed = keys(model)
    keyed = keyed.loc[:, (keyed != 0).sum() > 1]
    sums = Sums(keyed, raw=sample.ratings)
    omega = sums.omega_total if is_bifactor(model) else sums.composite_reliability
    estimates, intervals = omega(model), model_limits(model, omega)
    return {
        str(name): reliability(sample, signs, float(estimates[k]), intervals[k])
        for k, (name, signs) in enumerate(keyed.items())
    }


class Validity(NamedTuple):
    """Lesson 18's tables. The first three do not apply to a bifactor model, and are then None."""

    ave: pd.Series | None
    fornell_larcker: pd.DataFrame | None
    htmt: pd.DataFrame | None
    general: GeneralFactor | None


def check_validity(sample: Observations, model: ConfirmatoryModel) -> Validity:
    general = None
    if general_loadings(model) is not None:
        general = fa.general_factor(model, raw=sample.ratings)
    if is_bifactor(model):
        return Validity(None, None, None, general)
    ave, htmt = (
        fa.average_variance_extracted(model),
        htmt_of(model.correlations, model.loadings != 0),
    )
    return Validity(ave, fa.fornell_larcker(model), htmt, general)
