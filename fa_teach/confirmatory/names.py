"""Match the names typed in a model to the columns of the data."""

import difflib
import re
import unicodedata
from collections.abc import Hashable, Iterable

from fa_teach.confirmatory.refusals import Flaw, ModelError
from fa_teach.language import listed, tr


def loosely(name: Hashable) -> str:
    """A name without its letter case, spaces and backticks."""
    return re.sub(r"[\s`]", "", unicodedata.normalize("NFKC", str(name))).casefold()


def as_in_r(name: Hashable) -> str:
    """What R's `make.names`, and so `read.csv`, makes of a column's name.

    >>> as_in_r("At night, I relax."), as_in_r("2b")
    ('At.night..I.relax.', 'X2b')
    """
    text = str(name)
    if not re.match(r"[^\W\d_]|\.(?!\d)", text):
        text = "X" + text
    return re.sub(r"[^\w.]", ".", text)


class Names:
    """Finds a name as it was typed: exactly, or as R spells it, or else loosely."""

    def __init__(self, names: Iterable[Hashable], kind: str) -> None:
        self.kind = kind
        self.exact: dict[Hashable, list[Hashable]] = {}
        self.dotted: dict[Hashable, list[Hashable]] = {}
        self.alike: dict[str, list[Hashable]] = {}
        for name in names:
            self.exact.setdefault(name, []).append(name)
            self.dotted.setdefault(as_in_r(name), []).append(name)
            self.alike.setdefault(loosely(name), []).append(name)

    def matches(self, typed: Hashable) -> list[Hashable]:
        return self.exact.get(typed) or self.dotted.get(typed) or self.alike.get(loosely(typed), [])

    def find(self, typed: Hashable) -> Hashable:
        found = self.matches(typed)
        if len(found) == 1:
            return found[0]
        if found:
            raise ModelError(
                Flaw.UNKNOWN_NAME,
                tr("{typed} could be any of {found}.", typed=repr(typed), found=listed(found)),
            )
        close = difflib.get_close_matches(loosely(typed)[:200], self.alike, 1)
        everything = listed(self.exact)
        hint = (
            tr("Did you mean {alike}?", alike=repr(self.alike[close[0]][0]))
            if close
            else tr("There are {everything}.", everything=everything)
        )
        raise ModelError(
            Flaw.UNKNOWN_NAME,
            tr(
                "There is no {kind} called {typed:.80}. {hint}",
                kind=self.kind,
                typed=repr(typed),
                hint=hint,
            ),
        )
