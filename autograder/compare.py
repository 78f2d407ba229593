"""Read an answer in any reasonable form, and compare it with the right one and known mistakes."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import sympy as sp
from numpy.typing import ArrayLike, NDArray

from autograder.answers import codec, relations
from autograder.answers.mistakes import Mistake, NotAnswered
from fa_teach.language import sentences, tr, tr_later

Array = NDArray[np.float64]
Same = Callable[[Array, Array, float], bool]
Synonyms = Mapping[str, Sequence[str]]  # other names that the lessons give an option

BY_HAND = 0.00101  # the tolerance for numbers that may be typed to three decimals
PERCENTAGES = tr_later("These are percentages. Give fractions, such as 0.25 for 25%.")
UNQUOTED = tr_later(
    "Put each choice in quotes. Without them, Python reads the word as something else."
)
WHOLE_RESULT = tr_later(
    "The answer is a whole object, such as a fitted model or a test, and not a value from it. "
    "Type a dot after it, press Tab, and choose the part that the question asks for. An "
    "answer must be numbers or text, a list, array or table of them, or a sympy expression."
)
TOO_LARGE = tr_later(
    "The answer is too large to be marked, or it cannot be read. Give only what is asked."
)
NOT_CALLED = tr_later(
    "That is a function, and not its result. Call it with brackets, as in x.sum()."
)
WRONG_SHAPE = tr_later(
    "The answer has the wrong shape. Check what its rows and columns should stand for."
)
NOT_ADDED = tr_later(
    "The answer has the wrong shape: it should be one number. Do you still need to add up the "
    "entries, or to choose one of them?"
)
DECIMAL_COMMA = tr_later(
    "Python read the comma as a gap between two numbers. Write 0.25, and not 0,25."
)
ROUNDED = tr_later("Nearly: the answer is rounded too much. Keep more decimals.")
UNRECOGNISED = tr_later("That is not the right value. Check your working one step at a time.")


def as_received(answer: Any) -> Any:
    """The answer as it reaches the grader, which can take only plain data and functions."""
    received = codec.copy(answer)
    parts = received if isinstance(received, list | tuple) else [received]
    if refused := [part for part in parts if isinstance(part, codec.Foreign)]:
        raise Mistake(WHOLE_RESULT if refused[0].is_object else TOO_LARGE, describe(refused[0]))
    return received


def require_answer(answer: Any) -> Any:
    """Return `answer`, unless some of it is still a placeholder."""
    parts = answer if isinstance(answer, list | tuple) else [answer]
    blank = [part is ... or (isinstance(part, str) and not part) for part in parts]
    if answer is None or (parts and all(blank)):
        raise NotAnswered()
    if any(blank):
        raise Mistake(tr("Part of the answer is still blank. Replace every ... in the cell."))
    return answer


def describe(value: Any, opening: str = "") -> str:
    """A short sentence that shows the student a value."""
    if isinstance(value, np.ndarray) and value.shape == () and value.dtype == float:
        text = f"{value:z.6g}"
    elif isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype == float:
        plain: Any = {"float": lambda x: f"{round(float(x), 4):z.10g}"}  # not "44." for 44
        text = np.array2string(value, separator=", ", formatter=plain, threshold=40)
    elif isinstance(value, np.ndarray):
        text = np.array2string(value, precision=4, suppress_small=True, threshold=40)
    else:
        text = repr(value)
    text = text if len(text) <= 600 else text[:600] + " …"
    opening = tr(opening) if opening else tr("I saw")
    if "\n" in text:
        return f"{opening}\n{text}"
    return tr("{opening} {value}.", opening=opening, value=text)


def as_series(answer: Any) -> Any:
    """A dict, or a table with one row or one column, as a Series. Anything else as it is."""
    if isinstance(answer, pd.DataFrame) and 1 in answer.shape:
        return answer.iloc[0] if len(answer) == 1 else answer.iloc[:, 0]
    return pd.Series(answer, dtype=object) if isinstance(answer, dict) else answer


def as_parts(answer: Any, count: int) -> tuple[Any, ...]:
    """The `count` results of a function that ends `return first, second`."""
    answer = as_series(answer)
    if isinstance(answer, sp.MatrixBase) and 1 in answer.shape:
        answer = list(answer)
    if isinstance(answer, str):
        raise Mistake(
            tr("Give {count} results, with no quotes around the whole.", count=count),
            describe(answer),
        )
    several = isinstance(answer, list | tuple | np.ndarray | pd.Series) and np.iterable(answer)
    if not several or len(answer) != count:
        raise Mistake(
            tr("Give {count} results, separated by commas.", count=count), describe(answer)
        )
    return tuple(answer)


def as_array(answer: Any, shape: tuple[int, ...] | None = None) -> Array:
    """Finite floats from a number, list, array, or pandas or sympy object.

    A row, a column and a flat list count as the same vector.
    """
    require_answer(answer)
    if any(map(callable, answer if isinstance(answer, list | tuple) else [answer])):
        raise Mistake(NOT_CALLED)
    try:
        values = np.asarray(list(answer.values()) if isinstance(answer, dict) else answer)
        if values.dtype.kind in "US":
            raise TypeError
        values = values.astype(complex)
    except (TypeError, ValueError, OverflowError):
        raise Mistake(
            tr("I expected a number, or numbers in a list or array, without quotes."),
            describe(answer),
        ) from None
    if not np.isfinite(values).all() or np.abs(values.imag).max(initial=0) > 1e-9:
        raise Mistake(
            tr(
                "The answer holds NaN, infinity or an imaginary part. Look for a division by zero "
                "or the square root of a negative number. A logarithm or a quantile also gives NaN "
                "if its input is out of range."
            ),
            describe(answer),
        )
    if shape is None:
        return values.real
    if values.squeeze().shape != tuple(size for size in shape if size != 1):
        raise Mistake(
            NOT_ADDED if np.prod(shape) == 1 and values.size > 1 else WRONG_SHAPE,
            tr(
                "I saw {seen} and expected {expected}.",
                seen=_shape_in_words(values.shape),
                expected=_shape_in_words(shape),
            ),
        )
    return values.real.reshape(shape)


def _shape_in_words(shape: tuple[int, ...]) -> str:
    if len(shape) > 1:
        return tr("a {shape} array", shape=" × ".join(map(str, shape)))
    return tr("{count} numbers", count=shape[0]) if shape and shape != (1,) else tr("one number")


def same_values(a: Array, b: Array, tol: float) -> bool:
    """Equal entry by entry."""
    return bool(np.allclose(a, b, rtol=0, atol=tol))


def same_columns(a: Array, b: Array, tol: float) -> bool:
    """Equal but for the order and signs of the columns."""
    unmatched = list(b.reshape(len(b), -1).T)
    for column in a.reshape(len(a), -1).T:
        gaps = [min(abs(column - other).max(), abs(column + other).max()) for other in unmatched]
        if min(gaps) > tol:
            return False
        del unmatched[int(np.argmin(gaps))]
    return True


def same_up_to_rotation(a: Array, b: Array, tol: float) -> bool:
    """Equal but for an orthogonal rotation, which is to say that aaᵀ = bbᵀ."""
    a, b = a.reshape(len(a), -1), b.reshape(len(b), -1)
    return same_values(a @ a.T, b @ b.T, 2 * tol)


def expect_close(
    answer: Any,
    right: ArrayLike,
    mistakes: Mapping[str, ArrayLike] | None = None,
    *,
    tol: float = 1e-6,
    same: Same = same_values,
    otherwise: str = UNRECOGNISED,
) -> None:
    """Require `answer` to equal `right`; `mistakes` maps a diagnosis to the value it explains."""
    answer = as_received(answer)
    values, target = as_array(answer), np.asarray(right, dtype=float)
    if isinstance(answer := as_series(answer), pd.Series) and isinstance(right, pd.Series):
        relabelled = answer.index.is_unique and set(answer.index) == set(right.index)
        values = as_array(answer[right.index]) if relabelled else values

    def matches(candidate: ArrayLike, within: float) -> bool:
        other = np.asarray(candidate, dtype=float)
        fits = values.squeeze().shape == other.squeeze().shape
        return (
            fits
            and bool(np.isfinite(other).all())
            and same(values.reshape(other.shape), other, within)
        )

    if matches(target, tol):
        return
    if cause := _nearest(mistakes or {}, matches, tol):
        raise Mistake(cause, describe(values))
    if target.size == 1 and isinstance(answer, tuple) and list(map(type, answer)) == [int, int]:
        raise Mistake(DECIMAL_COMMA, describe(answer))
    as_array(values, target.shape)
    if abs(target).max() <= 1 < abs(values).max() and matches(100 * target, 0.501):
        raise Mistake(PERCENTAGES, describe(values))
    fewest = 1 if tol > 0.005 else 2  # one decimal is near only if two are asked for
    if any(matches(target.round(digits), 1e-9) for digits in range(fewest, 6)):
        raise Mistake(ROUNDED, describe(values))
    seen = relations.Comparison(values.reshape(target.shape), target, tol)
    raise _unlisted(seen, mistakes or {}, same, otherwise)


def _unlisted(
    seen: relations.Comparison, mistakes: Mapping[str, ArrayLike], same: Same, otherwise: str
) -> Mistake:
    """What can be said of values that the question does not list, after its own advice."""
    partly = ""
    if same is same_values:
        partly = relations.where_wrong(seen)
    elif seen.right.ndim == 2:
        seen = relations.Comparison(seen.values, _facing(seen.right, seen.values), seen.tol)
    listed = {cause: np.asarray(value, dtype=float) for cause, value in mistakes.items()}
    found = relations.relation(seen, listed, advised=otherwise != UNRECOGNISED)
    advice = "" if found and otherwise == UNRECOGNISED else tr(otherwise)
    mistake = Mistake(sentences([advice, found]), f"{describe(seen.values)}\n{partly}".strip())
    mistake.listed, mistake.expected = False, describe(seen.right, tr("A right result is"))
    return mistake


def _facing(right: Array, values: Array) -> Array:
    """The right columns, in the order and with the signs that are most like those of `values`.

    The two most alike are paired first. `fa.align` would load a library, in every wrong submission.
    """
    products = values.T @ right
    lengths = np.outer(np.linalg.norm(values, axis=0), np.linalg.norm(right, axis=0))
    cosines = np.nan_to_num(abs(products) / np.maximum(lengths, 1e-12))
    facing = right.copy()
    for _ in range(right.shape[1]):
        own, other = np.unravel_index(cosines.argmax(), cosines.shape)
        facing[:, own] = -right[:, other] if products[own, other] < 0 else right[:, other]
        cosines[own, :] = cosines[:, other] = -1  # both are taken
    return facing


def _nearest(
    mistakes: Mapping[str, ArrayLike], matches: Callable[[ArrayLike, float], bool], tol: float
) -> str:
    """The diagnosis whose value is nearest, since two slips may give almost the same value."""
    causes = [cause for cause, value in mistakes.items() if matches(value, tol)]
    for within in tol / np.array([2, 4, 8, 16, 1000]):
        causes = [cause for cause in causes if matches(mistakes[cause], within)] or causes
    return causes[0] if causes else ""


def _plain(text: str) -> str:
    """Text with case, width, spacing and surrounding punctuation taken out."""
    narrow = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"[\s_-]", "", narrow).strip("().。“”‘’【】")


def _named(text: str) -> str:
    """What the text names, without the words and signs that the lessons put around a name.

    >>> [_named(text) for text in ("Option B", "Factor 2", "worry =~ doubt", "maps ~ 1")]
    ['b', 'f2', 'doubt', 'maps']
    """
    forms = {
        r"option\(?(\w)": r"\1",
        r"factorf?(\d+)": r"f\1",
        r"\w+=~(\w+)": r"\1",  # its loading
        r"(\w+)~(?:1|~\1)": r"\1",  # its intercept or its specific variance
    }
    for form, name in forms.items():
        if found := re.fullmatch(form, _plain(text)):
            return found.expand(name)
    return _plain(text)


def as_choice(answer: Any, options: Sequence[str], synonyms: Synonyms | None = None) -> str:
    """The option that `answer` names, in either letter case, or by one of its `synonyms`."""
    if isinstance(answer, list | tuple | set | pd.Index) and len(answer) == 1:
        (answer,) = answer
    for option in options:
        names = [option, *(synonyms or {}).get(option, ())]
        if {_plain(str(answer)), _named(str(answer))} & set(map(_plain, names)):
            if isinstance(answer, str):
                return option
            raise Mistake(
                UNQUOTED,
                tr('I saw {answer}, and not "{option}".', answer=str(answer), option=option),
            )
    listed = ", ".join(f'"{option}"' for option in options)
    raise Mistake(
        tr("Each choice must be one of {listed}, in quotes.", listed=listed), describe(answer)
    )


def as_choices(
    answer: Any, options: Sequence[str], synonyms: Synonyms | None = None
) -> tuple[str, ...]:
    """The options named by a list, a set, or text such as "a, c" or "AC"."""
    if isinstance(answer, list | tuple | set) and len(answer) == 1:
        (answer,) = answer  # as in ["a, c"]
    if isinstance(answer, str):
        letters = all(len(option) == 1 for option in options)
        text = unicodedata.normalize("NFKC", answer)
        answer = re.findall(r"\w" if letters else r"[^,;、]+", re.sub(r"\band\b|和", ",", text))
    if isinstance(answer, Mapping) or not np.iterable(answer):
        raise Mistake(tr("Give your choices as a list, each in quotes."), describe(answer))
    parts: Iterable[Any] = answer
    return tuple(as_choice(part, options, synonyms) for part in parts)
