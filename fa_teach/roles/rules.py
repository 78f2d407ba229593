"""Is a column an item, or a background question? The first rule that takes it decides.

The user is asked about a column that no rule takes, or whose role other evidence disputes.
`python benchmarks/roles.py --without RULE` shows what a rule is worth.
"""

from collections.abc import Collection
from enum import Enum, auto
from typing import NamedTuple

from fa_teach.roles.questions import Questions


class Role(Enum):
    ITEM = auto()
    BACKGROUND = auto()
    ASK = auto()


class Ruling(NamedTuple):
    role: Role
    columns: Collection[str]
    disputed: Collection[str] = ()


def roles_of(questions: Questions, insisted: Collection[str]) -> dict[str, Role]:
    """What the user said comes first, then what the file says, and then the statistics."""
    roles = dict.fromkeys(insisted, Role.ITEM)
    for rule in RULES:
        role, columns, disputed = rule(questions)
        for name in columns:
            roles.setdefault(name, Role.ASK if name in disputed else role)
    return {name: roles.get(name, Role.ASK) for name in questions.order}


# What the file says


def marked_as_background(q: Questions) -> Ruling:
    """Its heading asks who the person is, or its level or wording is unlike the items'."""
    marked = q.marked if q.rows_are_people else set()
    return Ruling(Role.BACKGROUND, marked, disputed=q.on_scale & q.loads_fairly)


def no_questionnaire(q: Questions) -> Ruling:
    """Indicators and test scores each have their own units, so none is out of place."""
    beside_sliders = q.outside_families if q.is_export else set()
    return Ruling(Role.ITEM, set() if q.is_questionnaire else q.names - beside_sliders)


def row_of_a_family(q: Questions) -> Ruling:
    """The rows of one question, or PU1 to PU4, are items if most of them share a scale."""
    items, measuring_nothing = set[str](), set[str]()
    for family in q.families:
        alike = family & (q.on_scale | q.in_battery)
        if len(alike) > len(family) / 2:
            items |= alike | ((family & q.ratings) - q.unrelated)
        if family <= q.unrelated:
            measuring_nothing |= family
    return Ruling(Role.ITEM, items, disputed=measuring_nothing)


def like_the_items(q: Questions) -> Ruling:
    """On the items' scale, a statement ('I sleep well') or a column between items is one too."""
    return Ruling(Role.ITEM, q.on_scale & (q.statements | q.between_items))


# What the statistics say


def loads_like_an_item(q: Questions) -> Ruling:
    """Background questions seldom share a tenth of their variance with a factor.

    But they go with each other, so a rating off the items' scale needs a fair loading.
    """
    loading = (q.ratings | q.on_scale) & q.salient
    doubtful = loading - q.on_scale - q.loads_fairly
    return Ruling(Role.ITEM, loading - q.outside_families, disputed=doubtful)


def odd_one_out(q: Questions) -> Ruling:
    """It lacks the items' scale, as age does, or has no family where the items have one."""
    placed_as_an_item = q.in_battery & q.between_items
    return Ruling(Role.BACKGROUND, q.odd, disputed=q.loads_fairly | placed_as_an_item)


def no_sign_of_background(q: Questions) -> Ruling:
    """A table of nothing but ratings is all items, unless several poor ones stand at its ends."""
    if q.plain_background:
        return Ruling(Role.ITEM, set())
    poor = (q.unrelated & q.graded) - q.between_items  # yes or no loads weakly in any case
    return Ruling(Role.ITEM, q.names, disputed=poor if len(poor) > 1 else set())


def among_the_background(q: Questions) -> Ruling:
    """It does not load, and stands at an end of the table where other background questions do."""
    ends = [end for end in (q.before_items, q.after_items) if end & q.plain_background]
    return Ruling(Role.BACKGROUND, q.unrelated & set().union(*ends))


RULES = [
    marked_as_background,
    no_questionnaire,
    row_of_a_family,
    like_the_items,
    loads_like_an_item,
    odd_one_out,
    no_sign_of_background,
    among_the_background,
]
