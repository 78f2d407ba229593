"""Copy plain data out of a student's process as JSON.

Decoding builds only the types named here. It unpickles nothing and evaluates nothing.
"""

import builtins
import json
import re
from base64 import b64decode, b64encode
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence, Set, ValuesView
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from numbers import Complex, Real
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
import sympy as sp

from autograder.answers import sympy_codec
from fa_teach.language import tr
from fa_teach.validation.errors import InputError

# No exercise comes near these limits. They keep a hostile answer quick to refuse.
MAX_ITEMS = 1_000_000  # in one container
MAX_BYTES = 16_000_000  # of one array
MAX_NAME = 100  # characters in the name of a type or a function
MAX_ERROR = 1000  # characters in an error's message

# A value of each kind is taken apart, and built again from its parts. The first that fits is used.
_KINDS: dict[str, tuple[Any, Callable[[Any], Any], Callable[[list[Any]], Any]]] = {
    **{kind.__name__: (kind, iter, kind) for kind in (list, tuple, set, frozenset, deque, bytes)},
    "counter": (Counter, Counter.items, lambda pairs: Counter(dict(pairs))),
    "dict": (Mapping, lambda mapping: mapping.items(), dict),
    "keys": (Set, iter, lambda keys: dict.fromkeys(keys).keys()),
    "range": (range, lambda r: (r.start, r.stop, r.step), lambda parts: range(*parts)),
    "sequence": (Sequence | ValuesView, iter, list),
    "iterator": (Iterator, iter, iter),
    "int": (int, lambda n: [hex(n)], lambda parts: int(parts[0], 16)),  # beyond 64 bits
    "fraction": (Fraction, Fraction.as_integer_ratio, lambda parts: Fraction(*parts)),
    "decimal": (Decimal, lambda d: [str(d)], lambda parts: Decimal(*parts)),
    "real": (Real, lambda x: [float(x)], itemgetter(0)),  # such as mpmath's
    "complex": (Complex, lambda z: (z.real, z.imag), lambda parts: complex(*parts)),
    "timestamp": (pd.Timestamp, lambda t: [t.isoformat()], lambda parts: pd.Timestamp(*parts)),
}
_DTYPE = re.compile(r"[<>|](?:[biufcSU][1-9]\d{0,5}|[Mm]8\[\w{1,2}\])")  # never an object pointer
_PANDAS_DTYPE = re.compile(r"category|str|string|boolean|U?Int\d\d?|Float\d\d")
_CONSTANTS = {"...": ..., "NA": pd.NA, "NaT": pd.NaT}
_ERRORS = {
    kind.__name__: kind
    for kind in (*vars(builtins).values(), np.linalg.LinAlgError, InputError)
    if isinstance(kind, type)
    and issubclass(kind, Exception)
    and not issubclass(kind, ExceptionGroup)
}


class Foreign:
    """Stands for an object that is not plain data. No test accepts it."""

    def __init__(self, description: str, is_object: bool = False) -> None:
        self.description = description
        self.is_object = is_object  # or else it is data that could not be copied

    def __repr__(self) -> str:
        return self.description

    def __bool__(self) -> bool:
        raise TypeError(f"{self} is neither true nor false")


def copy(value: Any) -> Any:
    """What the grader would receive for `value`. Functions stay as they are."""
    functions: list[Any] = []

    def keep(function: Any) -> int:
        functions.append(function)
        return len(functions) - 1

    if isinstance(value, Foreign):
        return value
    return decode(json.loads(json.dumps(encode(value, keep))), lambda number, _: functions[number])


def encode(value: Any, keep: Callable[[Any], int]) -> Any:
    """`value` as JSON data. `keep` stores a function, and returns the number to call it by."""
    try:
        return _encode(value, keep)
    except Exception:  # the student's own code may run here, in a generator for example
        return ["unreadable", type(value).__name__]


def _encode(value: Any, keep: Callable[[Any], int]) -> Any:
    def each(items: Any) -> list[Any]:
        items = list(islice(items, MAX_ITEMS + 1))
        if len(items) > MAX_ITEMS:
            raise ValueError("too many items")
        return [_encode(item, keep) for item in items]

    if isinstance(value, np.generic) and _DTYPE.fullmatch(value.dtype.str):
        return ["scalar", _encode(np.asarray(value), keep)]
    if value is None or isinstance(value, bool | float | str):
        return value
    if isinstance(value, int) and value.bit_length() < 64:
        return value
    if isinstance(value, np.ndarray):
        if isinstance(value, np.matrix):
            return ["matrix", _encode(np.asarray(value), keep)]
        if value.nbytes > MAX_BYTES:
            raise ValueError("too large")
        if _DTYPE.fullmatch(value.dtype.str):
            data = b64encode(np.asarray(value).tobytes()).decode()
            return ["array", value.dtype.str, list(value.shape), data]
        return ["objects", list(value.shape), each(value.ravel().tolist())]
    if isinstance(value, pd.DataFrame):
        same = len(set(value.dtypes)) == 1 and isinstance(value.dtypes.iloc[0], np.dtype)
        blocks = [value.to_numpy()] if same else [_values(part) for _, part in value.items()]
        return ["frame", *each([value.index, value.columns, blocks])]
    if isinstance(value, pd.Series):
        return ["series", *each([value.index, value.name, _values(value)])]
    if isinstance(value, pd.MultiIndex):
        return ["levels", *each([list(value.names), list(value)])]
    if isinstance(value, pd.Index):
        return ["index", *each([value.name, _values(value)])]
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return ["extension", str(value.dtype), each(value)]
    if isinstance(value, sp.Basic | sp.MatrixBase) and not isinstance(value, sp.NDimArray):
        return ["sympy", sympy_codec.encode(value)]
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return ["record", list(value._fields), each(value)]
    if callable(value):
        return ["function", keep(value), str(getattr(value, "__name__", "function"))]
    for name, (kind, take_apart, _) in _KINDS.items():
        if isinstance(value, kind):
            return [name, each(take_apart(value))]
    for name, constant in _CONSTANTS.items():
        if value is constant:
            return ["constant", name]
    if hasattr(value, "__array__") or hasattr(value, "tolist"):
        return _encode(np.asarray(value if hasattr(value, "__array__") else value.tolist()), keep)
    return ["foreign", type(value).__name__]


def _values(labelled: pd.Series | pd.Index) -> Any:
    return labelled.to_numpy() if isinstance(labelled.dtype, np.dtype) else labelled.array


def decode(tree: Any, remote: Callable[[int, str], Any]) -> Any:
    """The value that `tree` describes, or a `Foreign`. `remote` makes a function's stand-in."""
    try:
        return _decode(tree, remote)
    except Exception:  # the tree may be forged, and a library may refuse it with any error
        return Foreign("<" + tr("a value that could not be read") + ">")


def _decode(tree: Any, remote: Callable[[int, str], Any]) -> Any:
    def each(trees: list[Any]) -> list[Any]:
        return [_decode(part, remote) for part in trees]

    match tree:
        case None | bool() | int() | float() | str():
            return tree
        case ["array", str(dtype), list(shape), str(data)] if _DTYPE.fullmatch(dtype):
            return np.frombuffer(b64decode(data), dtype).reshape(shape).copy()
        case ["scalar", ["array", _, [], _] as array]:
            return _decode(array, remote)[()]
        case ["matrix", ["array" | "objects", *_] as array]:  # np.matrix would parse a string
            return _decode(array, remote).view(np.matrix)
        case ["objects", list(shape), list(items)]:
            return np.fromiter(each(items), object, len(items)).reshape(shape)
        case [str(name), list(parts)] if name in _KINDS:
            return _KINDS[name][2](each(parts))
        case ["sympy", expression]:
            return sympy_codec.decode(expression)
        case ["function", int(number), str(name)]:
            return remote(number, name)
        case ["frame", *parts]:
            return _frame(*each(parts))
        case ["series", *parts]:
            index, name, values = each(parts)
            return pd.Series(values, index, values.dtype, name)
        case ["index", *parts]:
            name, values = each(parts)
            return pd.Index(values, values.dtype, name=name, tupleize_cols=False)
        case ["levels", *parts]:
            names, labels = each(parts)
            return pd.MultiIndex.from_tuples(labels, names=names)
        case ["extension", str(dtype), list(items)]:
            return pd.array(each(items), dtype if _PANDAS_DTYPE.fullmatch(dtype) else object)
        case ["record", list(fields), list(items)]:
            return _record(fields, each(items))
        case ["constant", str(name)]:
            return _CONSTANTS[name]
        case ["foreign", str(name)]:
            return Foreign(tr("an object of the type {name}", name=name[:MAX_NAME]), is_object=True)
        case ["unreadable", str(name)]:
            what = tr("a {name} that is too large, or cannot be read", name=name[:MAX_NAME])
            return Foreign(f"<{what}>")
    raise ValueError("This is not plain data.")


def _frame(index: pd.Index, columns: pd.Index, data: list[Any]) -> pd.DataFrame:
    if data and data[0].ndim == 2:
        return pd.DataFrame(data[0], index, columns, data[0].dtype)
    series = {n: pd.Series(values, dtype=values.dtype) for n, values in enumerate(data)}
    return pd.DataFrame(series, range(len(index))).set_axis(index).set_axis(columns, axis=1)


def _record(fields: list[str], items: list[Any]) -> tuple[Any, ...]:
    """A tuple with named items. `namedtuple` would compile the names as code."""
    getters = {
        name: property(itemgetter(position))
        for position, name in enumerate(fields)
        if not name.startswith("_")
    }
    return type("tuple", (tuple,), {"_fields": tuple(fields), **getters})(items)


def encode_error(error: BaseException) -> list[str]:
    """The error's name, its nearest standard class and its message."""
    standard = (kind for kind in type(error).__mro__ if _ERRORS.get(kind.__name__) is kind)
    return [type(error).__name__, next(standard, RuntimeError).__name__, str(error)[:MAX_ERROR]]


def decode_error(name: str, standard: str, message: str) -> Exception:
    """An error that `except` treats like the original. It is never a `Mistake`."""
    methods = {"__init__": Exception.__init__, "__str__": lambda _: message[:MAX_ERROR]}
    return type(name[:MAX_NAME], (_ERRORS[standard],), methods)(message[:MAX_ERROR])
