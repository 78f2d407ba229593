"""The steps of lesson 16: find each row's group, and compare the groups."""

from typing import cast

import pandas as pd

import fa_teach as fa
from fa_teach.analysis.options import Options
from fa_teach.analysis.sample import Observations, collected_warnings
from fa_teach.confirmatory import ConfirmatoryModel, Invariance
from fa_teach.confirmatory.refusals import Flaw, ModelError, UnfitGroup
from fa_teach.files.cells import cell_text
from fa_teach.files.names import as_texts, choose_columns
from fa_teach.files.numbers import is_missing
from fa_teach.language import tr
from fa_teach.roles import Request
from fa_teach.validation.advice import option
from fa_teach.validation.errors import InputError


def compare_groups(
    sample: Observations, model: ConfirmatoryModel, options: Options
) -> tuple[Invariance | None, ModelError | None]:
    """The levels that can be fitted, and why the next one cannot."""
    if options.group is None:
        return None, None
    if sample.data is None:
        raise InputError(
            tr("Comparing groups needs raw data, with a row for each case, not a matrix.")
        )
    groups, reference = read_groups(sample, options)
    answered = sample.data.notna().any(axis=1).to_numpy()
    try:
        with collected_warnings():  # the report gives the refusal
            found = fa.invariance(
                sample.data[answered],
                model.specification,
                groups.to_numpy(object)[answered],
                options.free,
                estimator=options.estimator,
                missing=options.missing,
                reference=reference,
            )
    except UnfitGroup as error:
        codes = [*as_texts(options.reading.get("na_values", ())), f"{groups.name}={error.group}"]
        raise InputError(
            tr(
                "{error} Merge it with another group, or leave it out of the comparison with "
                "{option}.",
                error=error,
                option=option("na_values", codes),
            )
        ) from None
    except ModelError as error:
        if error.flaw in (Flaw.SYNTAX, Flaw.UNKNOWN_NAME, Flaw.UNIDENTIFIED):
            raise
        return None, error
    return found, found.refusal


def group_column(sample: Observations, options: Options) -> pd.Series:
    """The column that the user named, under its own name."""
    if not isinstance(options.group, str | int):
        raise InputError(
            tr(
                "Put the groups in a column, and name it: {option}.",
                option=option("group", "school"),
            )
        )
    X, others = cast(pd.DataFrame, sample.data), sample.selection.others.reset_index(drop=True)
    if X.index.name is not None:
        others[str(X.index.name)] = X.index
    name = choose_columns([*others, *map(str, X)], [str(options.group)], sample.selection.codes)[0]
    if name not in others:
        raise InputError(
            tr("{name} is in the model, so it cannot also name the groups.", name=name)
        )
    return others[name]


def read_groups(sample: Observations, options: Options) -> tuple[pd.Series, str | None]:
    """Each row's group or NA, and the reference. An SPSS file's labels stand for its codes.

    Male and male are one group, spelt as it first was.
    """
    column = group_column(sample, options)
    about = sample.selection.about(str(column.name))
    labels = {cell_text(code): label for code, label in about.value_labels.items()}
    if len({label.casefold() for label in labels.values()}) < len(labels):
        labels = {code: f"{label} ({code})" for code, label in labels.items()}

    def named(value: object) -> str:
        return labels.get(text := cell_text(value).strip(), text)

    spellings = column.map(named, na_action="ignore").astype("string")
    folded = spellings.str.casefold()
    codes = Request(na_values=options.reading.get("na_values", ())).codes(str(column.name))
    absent = [word for word in folded.dropna().unique() if is_missing(word) and word != "none"]
    folded = folded.mask(folded.isin([*absent, *(named(code).casefold() for code in codes)]))
    reference = None if options.reference is None else named(options.reference)
    return spellings.groupby(folded).transform("first"), reference
