"""Say a message in the reader's language.

The source is English. `locale/` has a folder of gettext catalogues for each other language. A
message that has no translation, such as one that an instructor wrote, stays as it is.
"""

import gettext
import os
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

ENGLISH = "en"
LOCALE = Path(__file__).with_name("locale")
MESSAGES = "messages"  # the subfolder of catalogues for what programs say
REMEMBERED = Path(".fa-teach", "language")  # in a learner's copy of the course
VARIABLE = "FA_TEACH_LANGUAGE"  # for a notebook that is in no such folder

PLACEHOLDER = re.compile(r"\{(\w+)(?::([^{}]*))?\}")
_GAP = re.compile(r"(?<=\}) | (?=\{)")  # a space beside a placeholder
_NO_SPACE = re.compile("[\u4e00-\u9fff]{2}|.?[，。；：、？！（）“”]")

_chosen: ContextVar[str | None] = ContextVar("language", default=None)
_english: ContextVar[dict[str, str] | None] = ContextVar("english", default=None)


def tr(message: str, /, **values: Any) -> str:
    r"""Translate a message, and fill in its placeholders. Other braces stay, so TeX needs no care.

    >>> tr(r"The {what} is $\sqrt{{h2:.2f}} + a_{ij}$.", what="loading", h2=0.5)
    'The loading is $\\sqrt{0.50} + a_{ij}$.'
    """
    if (language := current()) == ENGLISH:
        return _filled(message, values)
    return _translated(message, _messages(language).forms.get(message, [message])[0], values)


def tr_count(singular: str, plural: str, n: int, /, **values: Any) -> str:
    """As `tr`, in the form that suits the count, which is the placeholder `n`.

    >>> tr_count("{n} row is empty.", "{n:,} rows are empty.", 1200)
    '1,200 rows are empty.'
    """
    message = singular if n == 1 else plural
    if (language := current()) != ENGLISH:
        forms, form_for = _messages(language)
        if singular in forms:
            return _translated(message, forms[singular][form_for(int(n))], {"n": n, **values})
    return _filled(message, {"n": n, **values})


def tr_later(message: str) -> str:
    """Put a constant in the catalogues. It stays English until it is given to `tr`."""
    return message


def listed(names: Iterable[Hashable], most: int = 12) -> str:
    """Names as a phrase.

    >>> listed("abc"), listed("abcde", most=2)
    ('a, b and c', 'a, b and 3 more')
    """
    words = [str(name) for name in names]
    if len(words) > most + 1:  # "1 more" would be no shorter
        words[most:] = [tr("{n} more", n=len(words) - most)]
    if len(words) < 2:
        return "".join(words)
    separator = tr(", ")
    if separator == "、" and any("、" in word for word in words):  # as in 1、性别
        return "；".join(words)
    return tr("{names} and {last}", names=separator.join(words[:-1]), last=words[-1])


def sentences(parts: Iterable[str]) -> str:
    """Translated sentences as one paragraph. Chinese has no space after its full stops.

    >>> sentences(["One.", "", "Two."]), sentences(["一。", "二。"])
    ('One. Two.', '一。二。')
    """
    parts = [part for part in parts if part] or [""]
    return _noted(_spaced(parts), " ".join(parts))


def languages() -> list[str]:
    return [ENGLISH, *sorted(folder.parent.name for folder in LOCALE.glob(f"*/{MESSAGES}"))]


def current() -> str:
    return _chosen.get() or _of_this_process()


@contextmanager
def in_language(language: str | None) -> Iterator[None]:
    """Within this, messages are in that language. None leaves it as it is."""
    token = _chosen.set(language or _chosen.get())
    try:
        yield
    finally:
        _chosen.reset(token)


@contextmanager
def noting_english() -> Iterator[dict[str, str]]:
    """Gathers the English of all that is translated within this, for `in_english`.

    So one run of a check gives the student a diagnosis, and their instructor its English.
    """
    token = _english.set(noted := dict[str, str]())
    try:
        yield noted
    finally:
        _english.reset(token)


def in_english(text: str, noted: Mapping[str, str]) -> str:
    """Longer messages go first, because they may have shorter ones as their values."""
    for said in sorted(noted, key=len, reverse=True):
        text = text.replace(said, noted[said])
    return text


def language_of(folder: Path) -> str | None:
    """What the copy of the course that holds this folder remembers, if there is one."""
    folder = folder.resolve()
    for place in [folder, *folder.parents]:
        if os.path.isfile(place / REMEMBERED):
            language = (place / REMEMBERED).read_text("utf-8-sig").strip()
            return language if language in languages() else None
    return None


@cache
def _of_this_process() -> str:
    asked = os.environ.get(VARIABLE)
    return asked if asked in languages() and asked else language_of(Path()) or ENGLISH


class Translations(NamedTuple):
    forms: dict[str, list[str]]  # by the English; one form unless it depends on a count
    form_for: Callable[[int], int]


def read_translations(paths: Iterable[Path]) -> Translations:
    """The finished entries of these catalogues. One that is outdated is left out."""
    from babel.messages.pofile import read_po  # English needs none of it

    forms, plural_rule = {}, "0"
    for path in paths:
        with path.open("rb") as file:
            catalogue = read_po(file, ignore_obsolete=True)
        plural_rule = catalogue.plural_expr
        for entry in catalogue:
            english, translated = as_list(entry.id)[0], as_list(entry.string)
            if english and all(translated) and not entry.fuzzy:
                forms[english] = translated
    return Translations(forms, gettext.c2py(plural_rule))


def as_list(text: Any) -> list[str]:
    """Babel keeps a message as a string, or as a tuple of its forms."""
    return list(text) if isinstance(text, tuple | list) else [text or ""]


@cache
def _messages(language: str) -> Translations:
    return read_translations(sorted((LOCALE / language / MESSAGES).glob("*.po")))


def _translated(english: str, translation: str, values: dict[str, Any]) -> str:
    said = _filled(translation, values)
    if _english.get() is None:
        return said
    with in_language(ENGLISH):
        return _noted(said, _filled(english, values))


def _noted(said: str, english: str) -> str:
    if said and said != english and (noted := _english.get()) is not None:
        noted[said] = english
    return said


def _filled(message: str, values: dict[str, Any]) -> str:
    def fill(found: re.Match[str]) -> str:
        name, spec = found.groups("")
        return format(values[name], spec) if name in values else found[0]

    if not values:
        return message
    if current() == ENGLISH:
        return PLACEHOLDER.sub(fill, message)
    # A translator cannot know whether a value will be Chinese, and puts spaces round it.
    return _spaced(PLACEHOLDER.sub(fill, part) for part in _GAP.split(message))


def _spaced(parts: Iterable[str]) -> str:
    """Join with spaces, but not between two Chinese characters or beside a Chinese stop."""
    text, *rest = parts
    for part in rest:
        text += part if _NO_SPACE.match(text[-1:] + part[:1]) else f" {part}"
    return text
