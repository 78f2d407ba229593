"""Short codes as the names of long questions, and the key to them."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import pandas as pd

from fa_teach.files.names import CODED, LONG, NUMBERED, choose_columns, is_long
from fa_teach.files.values import RawTable
from fa_teach.roles import Selection
from fa_teach.roles.records import is_export


def with_codes(found: Selection, table: RawTable, in_model: Collection[str]) -> Selection:
    """Long questions go by their codes, and indicators by their headings. A model chooses."""
    X = pd.DataFrame(found.data)
    items = list(X)
    if in_model:
        coded = [name for name in items if name not in in_model]
    else:
        sentences = any(len(name) > 2 * LONG for name in items)
        are_questions = found.scale is not None or is_export(table) or sentences
        coded = items if are_questions and any(map(is_long, items)) else []
    codes = {name: found.codes[name] for name in coded if name in found.codes}
    return replace(found, data=X.rename(columns=codes)) if codes else found


def wording(selection: Selection, name: str) -> str:
    """A column's label or its full heading."""
    heading = next((h for h, code in selection.codes.items() if code == name), name)
    return selection.about(heading).label or heading


def key(selection: Selection) -> dict[str, str]:
    """The wording of each item whose name is only short for it."""
    names = selection.data.columns if isinstance(selection.data, pd.DataFrame) else []
    wordings = {name: wording(selection, name) for name in map(str, names)}
    return {name: _unnumbered(words, name) for name, words in wordings.items() if words != name}


def _unnumbered(words: str, code: str) -> str:
    """Without the number that the code repeats.

    >>> _unnumbered("4、I am calm", "Q4_2"), _unnumbered("PU1. It is useful", "PU1")
    ('I am calm', 'It is useful')
    """
    numbered, coded = NUMBERED.fullmatch(words), CODED.fullmatch(words)
    if numbered and re.fullmatch(rf"[A-Za-z]+{numbered[1]}(_\d+)?", code):
        return numbered[2] or words
    if coded and coded[1] == code:
        return words.removeprefix(code).lstrip(".:：、) ")
    return words


def find(selection: Selection, entries: Any) -> list[str]:
    """The names, in `data` or `others`, for the headings, codes and ranges that were typed."""
    data, codes = selection.data, selection.codes
    items = data.columns if isinstance(data, pd.DataFrame) else data.names
    found = choose_columns(selection.descriptions, entries, codes)
    return [codes[name] if name in codes and codes[name] in items else name for name in found]
