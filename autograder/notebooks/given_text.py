"""Tell the text that a student typed from the text that any edition gave them.

A student's copy carries a fingerprint of each sentence that it was handed out with. So the master
may be reworded afterwards, and its old words are still not taken for the student's.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice

from nbformat import NotebookNode

from autograder.notebooks import released_text
from autograder.notebooks.cells import (
    TRANSLATIONS,
    is_answer,
    is_stub,
    is_unchanged,
    squeeze,
    wording,
    wordings,
    words,
)
from autograder.text.markers import shown
from autograder.text.pages import LANGUAGE
from fa_teach.language import ENGLISH, languages

STAMP = "fa_teach_given"  # in a notebook's metadata
# Sentences that share more words than they differ in are taken for two wordings of one.
REWORDED = 0.5
MAX_STOPS = 20  # in one sentence; it keeps the time spent in proportion to the text

_SENTENCE = re.compile(r".*?[.!?](?: +|$)\n*|.+\n*|\n+", re.MULTILINE)
_CHINESE_SENTENCE = re.compile(r"(?s).*?[。！？][”’）*]*\s*|.+")  # no space need follow its stop
_WORD = re.compile(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+")  # a Chinese character counts as one
_STOP = re.compile(r"[.!?:|>。！？：]")  # where a given line may have ended
# The signs of a link to another page of the course. Colab's copies have only its text.
_LINK = re.compile(r"\[|\]\([^()\s]{0,200}\.(?:ipynb|md)[^()\s]{0,200}\)")


def sentences(text: str) -> Iterator[str]:
    r"""The text in pieces that join up to it again. A label such as "1." is no sentence.

    >>> list(sentences("## 9. Tell her\n\nBe brief here. Is it 0.4? 是。不是。"))
    ['## 9. Tell her\n\n', 'Be brief here. ', 'Is it 0.4? ', '是。', '不是。']
    """
    for piece in _at_ascii_stops(text):
        yield from _CHINESE_SENTENCE.findall(piece)


def _at_ascii_stops(text: str) -> Iterator[str]:
    label = ""
    for piece in _SENTENCE.findall(text):
        if not label and len(words(piece)) < 2 and not piece.endswith("\n"):
            label = piece
        else:
            yield label + piece
            label = ""
    if label:
        yield label


def fingerprint(sentence: str) -> str:
    return hashlib.sha256(squeeze(_LINK.sub("", sentence)).encode()).hexdigest()[:8]


def stamp(handed_out: NotebookNode) -> str:
    """The fingerprints to store in a student's copy, under `STAMP`."""
    return " ".join(sorted(set(map(fingerprint, _given(handed_out.cells)))))


def _given(cells: Iterable[NotebookNode], language: str = "") -> Iterator[str]:
    """In one language, or in all that the cells have."""
    for cell in cells:
        if not is_answer(cell):
            for source in [wording(cell, language)] if language else wordings(cell):
                yield from _worded_sentences(shown(source))


@lru_cache(maxsize=256)
def _worded_sentences(text: str) -> list[str]:
    """Signs without words, such as a table's rule, could be anybody's."""
    return list(filter(words, sentences(text)))


def language_of(submission: NotebookNode, master: NotebookNode) -> str:
    """What its metadata says, or else the language of most of its given text. Empty if unknown."""
    if (stated := submission.metadata.get(LANGUAGE)) in languages():
        return stated
    prose = [cell for cell in master.cells if cell.cell_type != "code"]
    written = [cell for cell in submission.cells if cell.cell_type != "code"]
    present = _stripped_sentences(written, prose)
    found = {
        language: len(present.intersection(map(str.strip, _given(prose, language))))
        for language in {ENGLISH}.union(*(cell.get(TRANSLATIONS, ()) for cell in prose))
    }
    most = [language for language in found if found[language] == max(found.values()) > 0]
    return most[0] if len(most) == 1 else ""


def _stripped_sentences(
    cells: Iterable[NotebookNode], originals: Iterable[NotebookNode]
) -> set[str]:
    """A cell that is still one of the `originals` is split only once for the whole class."""
    unchanged = {source for cell in originals for source in wordings(cell)}
    found: set[str] = set()
    for cell in cells:
        split = _worded_sentences if cell.source in unchanged else sentences
        found.update(map(str.strip, split(cell.source)))
    return found


def _ends(pieces: Iterable[str]) -> list[str]:
    worded = list(filter(words, pieces))
    return worded[:1] + worded[-1:]


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text))


class GivenText:
    """What the student who handed in `submission` may have been given."""

    def __init__(self, originals: Sequence[NotebookNode], submission: NotebookNode) -> None:
        self._originals, self._submission = originals, submission
        self._stamp = submission.metadata.get(STAMP, "")

    def added_to(self, cell: NotebookNode, original: NotebookNode) -> str:
        """What was typed into a copy of the master's cell."""
        if cell.source == original.source or is_unchanged(cell, original):
            return ""
        return self._without_given(cell.source)

    def own_part(self, cell: NotebookNode) -> str:
        """All of a cell that was not recognised, unless it starts or ends as a given cell did."""
        text = cell.source if cell.cell_type != "code" else ""
        if any(self._own(sentence) != sentence for sentence in _ends(sentences(text))) or any(
            fingerprint(piece) in self._known for piece in _ends(_at_ascii_stops(text))
        ):
            return self._without_given(cell.source)
        return cell.source

    def _without_given(self, text: str) -> str:
        kept = [self._own_of_piece(p) for p in _at_ascii_stops(text) if not is_stub(p.strip())]
        own = "".join(kept).strip()
        return own if words(own) else ""

    def _own_of_piece(self, piece: str) -> str:
        """Up to version 0.3.0, a stamp had one fingerprint for a line of Chinese sentences."""
        if fingerprint(piece) in self._known:
            return ""
        return "".join(map(self._own, _CHINESE_SENTENCE.findall(piece)))

    def _own(self, sentence: str) -> str:
        """Nothing, or the whole sentence, or what was typed right against a given one."""
        if fingerprint(sentence) in self._known:
            return ""
        for stop in islice(_STOP.finditer(sentence), MAX_STOPS):
            if (
                len(_words(start := sentence[: stop.end()])) > 1
                and fingerprint(start) in self._known
            ):
                return sentence[stop.end() :]
        for given in self._altered:
            if sentence.startswith(given) or sentence.rstrip().endswith(given):
                return sentence.replace(given, "", 1)
        if self._stamp:
            return sentence
        typed = _words(sentence)
        shares = (len(typed & other) / len(typed | other) for other in self._altered.values())
        return "" if any(share > REWORDED for share in shares) else sentence

    @cached_property
    def _known(self) -> set[str]:
        earlier = f"{self._stamp} {released_text.FINGERPRINTS}".split()
        return {*earlier, *map(fingerprint, _given(self._originals))}

    @cached_property
    def _altered(self) -> dict[str, set[str]]:
        """The master's sentences that the submission does not have as they are, and their words."""
        present = _stripped_sentences(self._submission.cells, self._originals)
        prose = [cell for cell in self._originals if cell.cell_type != "code"]
        language = language_of(self._submission, NotebookNode(cells=prose))
        given = map(str.strip, _given(prose, language))
        return {sentence: _words(sentence) for sentence in given if sentence not in present}
