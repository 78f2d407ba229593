"""An exploratory solution, written as a model that can be confirmed."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import combinations

import fa_teach as fa
from fa_teach.analysis.scales import BELONGS, has_general_factor, main_loadings, own_loadings
from fa_teach.confirmatory.names import loosely
from fa_teach.confirmatory.syntax import Specification
from fa_teach.presentation.blocks import printable


def members(model: fa.FactorModel) -> dict[str, list[Hashable]]:
    """Each variable goes to the factor of its largest loading. A factor needs two or more."""
    main = own_loadings(model)
    found = {str(name): list(column.index[column != 0]) for name, column in main.items()}
    return {name: items for name, items in found.items() if len(items) > 1}


def suggested_model(model: fa.FactorModel) -> str | None:
    """In lavaan's notation. None if no factor has variables of its own."""
    return "".join(f"{printable(line)}\n" for line in _lines(model)) if members(model) else None


def with_own_names(spec: Specification, model: fa.FactorModel) -> Specification:
    """The suggested model, with the factors' names as they were before the notation changed them.

    They stay changed if one could be taken for another, or for a variable.
    """
    names = tuple(members(model))
    distinct = set(map(loosely, names)) - set(map(loosely, spec.variables))
    return replace(spec, factors=names) if len(distinct) == len(names) else spec


def pointed_alike(spec: Specification, model: fa.FactorModel) -> Specification:
    """The suggested model, with each factor pointing as it did when it was found.

    Left to itself, a factor with as many negative items as positive could turn round.
    """
    main = main_loadings(model.loadings, least=0).sum(axis=1)
    return replace(spec, reversed=[i for i, name in enumerate(spec.variables) if main[name] < 0])


def _lines(model: fa.FactorModel) -> Iterator[str]:
    found, variables = members(model), model.loadings.index
    yield f"# Each variable is on the factor of its largest loading, if that is {BELONGS} or more"
    yield "# in size and the factor has another variable."
    if has_general_factor(model):
        yield "# The first factor is apart from that rule: it is general, and has them all."
    yield "# Test this model on other cases than those that suggested it."
    taken, names = set(map(loosely, variables)), []
    for factor, items in found.items():
        names.append(_as_a_name(factor, taken))
        taken.add(loosely(names[-1]))
        yield f"{names[-1]} =~ {' + '.join(map(str, items))}"
    if has_general_factor(model):
        yield from (f"{f} ~~ 0*{g}" for f, g in combinations(names, 2))
    used = {item for items in found.values() for item in items}
    yield from (f"# Left out: {name}" for name in variables if name not in used)


def _as_a_name(factor: str, taken: set[str]) -> str:
    """In a model, a factor's name is one word that starts with a letter, and is no variable's."""
    name = re.sub(r"\W+", "_", factor)
    while loosely(name) in taken or not name[:1].isalpha():
        name = f"factor_{name}"
    return name
