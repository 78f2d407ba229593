"""The ways to name a column: by its heading, by a short code, or within a range."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from unicodedata import east_asian_width

from fa_teach.files.cells import cell_text, quoted, tidy
from fa_teach.language import tr
from fa_teach.validation.errors import InputError

LONG = 30  # letters. A longer heading leaves a table of loadings no room on a printed page
TOTAL = re.compile(r"(.*[ _.])?(total|sum|mean|avg|average)([ _.]?score)?|.*(总分|均分|均值)", re.I)
NUMBERED = re.compile(r"(\d{1,3}) ?(?:、|[.．)](?!\d)) ?(.*)")  # 5、… or 5. …
CODED = re.compile(r"([A-Za-z]{1,8}\d+(?:[_.]\d+)?)(?:[.:：、)] ?| )\D.*")  # PU1. I find it useful
RANGE_MARKS = "-:–："
RANGE_IN_MODEL = re.compile(rf"(\w[\w.]*) ?[{RANGE_MARKS}] ?(\w[\w.]*)")


def is_long(heading: str) -> bool:
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in heading) > LONG


def question_numbers(headings: Iterable[str]) -> Iterator[str | None]:
    """Each heading's number. 问卷星 numbers only the first row of a matrix: '5、Question—row'."""
    matrix = None
    for heading in headings:
        if match := NUMBERED.fullmatch(heading):
            matrix = match[1] if "—" in heading else None
            yield match[1]
        else:
            matrix = None if TOTAL.fullmatch(heading) else matrix
            yield matrix


def short_codes(questions: list[str]) -> dict[str, str]:
    """A code for each question, if any heading is long. No option changes the codes."""
    if not any(map(is_long, questions)):
        return {}
    taken = {heading.casefold() for heading in questions}
    for letter in "Q", "V", "Item":
        in_order = {heading: f"{letter}{k}" for k, heading in enumerate(questions, start=1)}
        for codes in _own_codes(questions, letter), in_order:
            folded = {code.casefold() for code in codes.values()}
            complete = all(heading in codes for heading in filter(is_long, questions))
            if complete and len(folded) == len(codes) and not folded & taken:
                return codes
    return {}


def _own_codes(questions: list[str], letter: str) -> dict[str, str]:
    """The headings' own numbers: Q3 for '3、…', Q5_2 for a matrix's row, PU1 for 'PU1. …'."""
    numbers = list(question_numbers(questions))
    codes, rows = {}, Counter[str]()
    for heading, number in zip(questions, numbers, strict=True):
        if coded := CODED.fullmatch(heading):
            codes[heading] = coded[1]
        elif number:
            rows[number] += 1
            row = f"_{rows[number]}" if numbers.count(number) > 1 else ""
            codes[heading] = f"{letter}{number}{row}"
    return codes


def as_texts(entries: Any) -> list[str]:
    single = isinstance(entries, str) or not isinstance(entries, Iterable)
    return [tidy(cell_text(entry)) for entry in ([entries] if single else entries)]


def choose_columns(
    available: Iterable[str], entries: Any, aliases: Mapping[str, str] | None = None
) -> list[str]:
    """The columns that the entries stand for. `aliases` gives columns a second name."""
    names, chosen = list(available), []
    aliases = aliases or {}
    for entry in as_texts(entries):
        if not (found := meant_by(entry, names, aliases)):
            shown = [aliases.get(n, n) if is_long(n) else n for n in names[:40] if n]
            more = ", ..." if len(names) > 40 else ""
            raise InputError(
                tr(
                    "There is no column {quoted}. The columns are: {names}{more}.",
                    quoted=quoted(entry),
                    names=", ".join(shown),
                    more=more,
                )
            )
        chosen += found
    return list(dict.fromkeys(chosen))


def meant_by(entry: str, names: list[str], aliases: Mapping[str, str]) -> list[str]:
    """One column; Q5_1, Q5_2 and so on for 'Q5'; or for 'A1-A5' or 'A1:A5', all from A1 to A5."""
    spellings = [(k, tidy(s)) for k, n in enumerate(names) for s in (n, aliases.get(n, n))]

    def positions(word: str) -> list[int]:
        """Letter case matters only where it tells two columns apart."""
        folded = word.strip().casefold()
        rows = re.compile(re.escape(folded) + r"_(row)?\d+")
        return (
            [k for k, spelling in spellings if spelling == word][:1]
            or [k for k, spelling in spellings if spelling.casefold() == folded][:1]
            or sorted({k for k, spelling in spellings if rows.fullmatch(spelling.casefold())})
        )

    if found := positions(entry):
        return [names[k] for k in found]
    for at in (at for at, letter in enumerate(entry) if letter in RANGE_MARKS):
        first, last = positions(entry[:at]), positions(entry[at + 1 :])
        if at and first and last:
            return names[first[0] : last[-1] + 1]
    return []


def spell_out(model: Any, names: list[str], aliases: Mapping[str, str]) -> Any:
    """A model with its ranges written out.

    >>> spell_out("f =~ a1-a3 + b", ["a1", "a2", "a3", "b"], {})
    'f =~ a1 + a2 + a3 + b'
    """

    def written_out(entry: Any) -> list[Any]:
        is_range = isinstance(entry, str) and RANGE_IN_MODEL.fullmatch(entry)
        found = meant_by(entry, names, aliases) if is_range else []
        if len(found) < 2 or any(entry in name for name in names):
            return [entry]
        return [aliases.get(name, name) for name in found]

    def listed_out(entries: Any) -> Any:
        if isinstance(entries, str):
            return found if len(found := written_out(entries)) > 1 else entries
        if isinstance(entries, list | tuple):
            return [name for entry in entries for name in written_out(entry)]
        return entries

    if isinstance(model, str):
        return RANGE_IN_MODEL.sub(lambda match: " + ".join(written_out(match[0])), model)
    return {factor: listed_out(entries) for factor, entries in model.items()}
