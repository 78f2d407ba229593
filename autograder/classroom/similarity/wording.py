"""Find the wording that texts share, in any language, in time proportional to their length.

A text is reduced to its letters, so that other numbers, spacing and punctuation hide nothing.
Its phrases are the runs of so many bytes of UTF-8. An English word takes about five, and a Chinese
character three, so one length suits both.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

MAX_LETTERS = 200_000  # of one text; the rest is not compared
FIRST_TEXTS = 20  # a phrase is looked for only in the first texts that have it
STOCK = 20  # a phrase that more texts have is a stock one, which two writers can share by chance
MOSTLY = 0.6  # of a text's phrases, so that an essay which half the class copied is still found

Phrases = NDArray[np.uint64]
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+")
_NOT_LETTERS = re.compile(r"[\W\d_]+")


def phrases(text: str, length: int) -> Phrases:
    """A hash of the phrase that starts at each byte."""
    data = np.frombuffer(_letters(text[:MAX_LETTERS]), np.uint8).astype(np.uint64)
    powers = np.uint64(1_000_003) ** np.arange(length, dtype=np.uint64)
    return np.convolve(data, powers, "valid") if len(data) >= length else data[:0]


def covered(text: str, known: Phrases, length: int) -> NDArray[np.bool_]:
    """For each byte of the text's letters, whether it is in one of the sorted `known` phrases."""
    own = phrases(text, length)
    if not len(own) or not len(known):
        return np.zeros(0, bool)
    return np.convolve(is_among(own, known), np.ones(length, bool))


def is_among(own: Phrases, known: Phrases) -> NDArray[np.bool_]:
    if not len(known):
        return np.zeros(len(own), bool)
    return known.take(known.searchsorted(own), mode="clip") == own


def pieces(text: str, shared: NDArray[np.bool_]) -> list[tuple[str, bool]]:
    """The text in pieces for display, each with whether `covered` found it."""
    found, done, byte = [("", False)], 0, 0
    for word in _WORD.finditer(text):
        size = len(_letters(word[0]))
        is_shared = bool(2 * shared[byte : byte + size].sum() > size)
        gap, (last, was_shared) = text[done : word.start()], found.pop()
        if is_shared == was_shared:
            found.append((last + gap + word[0], is_shared))
        elif is_shared:  # the gap between two pieces goes with the one that is not shared
            found += [(last + gap, False), (word[0], True)]
        else:
            found += [(last, True), (gap + word[0], False)]
        done, byte = word.end(), byte + size
    return [*found, (text[done:], False)]


def alike(texts: Sequence[Phrases], share: float, fewest: int) -> list[list[int]]:
    """Groups of indices into `texts`, each text holding its sorted phrases once.

    Two texts are alike if `share` of the shorter one's phrases are in the other, and at least
    `fewest`. If they share little but stock phrases, it takes `MOSTLY`.
    """
    if not texts:
        return []
    every, holders = np.unique(np.concatenate(texts), return_counts=True)
    stock = every[holders > STOCK]

    def are_alike(shorter: Phrases, longer: Phrases) -> bool:
        common = shorter[is_among(shorter, longer)]
        only_stock = (~is_among(common, stock)).sum() < fewest
        return len(common) >= max((MOSTLY if only_stock else share) * len(shorter), fewest)

    group = {index: [index] for index in range(len(texts))}
    for a, b in _candidates(texts, share / 2):
        if group[a] is not group[b] and are_alike(*sorted([texts[a], texts[b]], key=len)):
            small, large = sorted([group[a], group[b]], key=len)
            large += small
            group |= dict.fromkeys(small, large)
    return [sorted(found) for index, found in group.items() if found[1:] and index == found[0]]


def _candidates(texts: Sequence[Phrases], share: float) -> list[tuple[int, int]]:
    """The pairs worth comparing. A stock phrase that everybody uses costs no more than another."""
    from scipy import sparse

    sizes = np.array([len(text) for text in texts])
    every = np.concatenate(texts)
    order = np.argsort(every, kind="stable")
    holder = np.repeat(np.arange(len(texts)), sizes)[order]
    _, first, phrase = np.unique(every[order], return_index=True, return_inverse=True)
    early = np.arange(len(every)) - first[phrase] < FIRST_TEXTS
    shape = len(texts), len(first)
    has = sparse.csr_array((np.ones(len(every), np.int32), (holder, phrase)), shape)
    had = sparse.csr_array((np.ones(early.sum(), np.int32), (holder[early], phrase[early])), shape)
    common = (has @ had.T).tocoo()
    a, b = common.coords
    close = (a > b) & (common.data >= share * np.minimum(sizes[a], sizes[b]))
    return list(zip(a[close].tolist(), b[close].tolist(), strict=True))


def _letters(text: str) -> bytes:
    return _NOT_LETTERS.sub("", text.casefold()).encode()
