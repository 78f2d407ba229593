"""Is a column an item, or a background question? The first rule that gives an answer decides.

The user is asked if no rule answers, or if the file and the statistics disagree.
`python benchmarks/roles.py --without RULE` shows what a rule is worth.
"""

from enum import Enum, auto

from fa_teach.roles.questions import Questions


class Role(Enum):
    ITEM = auto()
    BACKGROUND = auto()
    ASK = auto()


def role_of(name: str, q: Questions, insisted: set[str]) -> Role:
    """What the user said comes first, then what the file says, and then the statistics."""
    if name in insisted:
        return Role.ITEM
    for rule in RULES:
        if role := rule(name, q):
            return role
    return Role.ASK


# What the file says


def marked_as_background(name: str, q: Questions) -> Role | None:
    """Its heading asks who the person is. In a table of regions, income is an indicator."""
    if name not in q.marked or not q.rows_are_people:
        return None
    behaves_like_an_item = name in q.on_scale and name in q.loads_fairly
    return Role.ASK if behaves_like_an_item else Role.BACKGROUND


def no_questionnaire(name: str, q: Questions) -> Role | None:
    """Indicators and test scores each have their own units, so none is out of place."""
    if q.is_questionnaire:
        return None
    if q.is_export and name in q.outside_families:  # a single question beside blocks of sliders
        return None
    return Role.ITEM


def row_of_a_family(name: str, q: Questions) -> Role | None:
    """The rows of one question, or PU1 to PU4, are items if most of them share a scale."""
    family = q.family_of(name)
    alike = family & (q.on_scale | q.in_battery)
    if len(alike) <= len(family) / 2:
        return None
    if family <= q.unrelated:  # tick boxes, perhaps
        return Role.ASK
    if name in alike or (name in q.ratings and name not in q.unrelated):
        return Role.ITEM
    return None


def like_the_items(name: str, q: Questions) -> Role | None:
    """On the items' scale, a statement ('I sleep well') or a column between items is one too."""
    if name in q.on_scale and (name in q.statements or name in q.between_items):
        return Role.ITEM
    return None


# What the statistics say


def loads_like_an_item(name: str, q: Questions) -> Role | None:
    """Background questions seldom share a tenth of their variance with a factor."""
    if name not in q.salient or name in q.outside_families:
        return None
    if name in q.on_scale:
        return Role.ITEM
    if name in q.ratings:  # on another scale it needs more: background questions go together too
        return Role.ITEM if name in q.loads_fairly else Role.ASK
    return None


def odd_one_out(name: str, q: Questions) -> Role | None:
    """It lacks the items' scale, as age does, or has no family where the items have one."""
    if name not in q.odd:
        return None
    placed_as_an_item = name in q.in_battery and name in q.between_items
    return Role.ASK if name in q.loads_fairly or placed_as_an_item else Role.BACKGROUND


def at_an_end(name: str, q: Questions) -> Role | None:
    """What is left looks like an item, but loads weakly, and stands before or after the items.

    Background questions come in company. Where there is none, a lone poor column is a poor item.
    """
    if q.has_background:
        return Role.BACKGROUND if name in q.unrelated else None
    poor = (q.unrelated & q.graded) - q.between_items  # yes or no loads weakly in any case
    return Role.ASK if name in poor and len(poor) > 1 else Role.ITEM


RULES = [
    marked_as_background,
    no_questionnaire,
    row_of_a_family,
    like_the_items,
    loads_like_an_item,
    odd_one_out,
    at_an_end,
]
