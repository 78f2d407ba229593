"""The facts about a table's columns, which `rules` then weighs. Most are sets of names."""

from functools import cached_property

from fa_teach.files.values import RawTable
from fa_teach.roles import headings
from fa_teach.roles.correlations import FAIR, SALIENT, RankCorrelations
from fa_teach.roles.records import is_export
from fa_teach.roles.scales import Counts, is_count, is_rating, share_a_scale, span

BATTERY = 3  # the fewest items that identify a factor


class Questions:
    """A *family* has headings or labels that belong together, such as PU1 to PU4.

    A *battery* is three neighbouring ratings that could share a scale. Batteries overlap.
    """

    def __init__(
        self, table: RawTable, counts: Counts, correlations: RankCorrelations, in_words: list[str]
    ) -> None:
        """`counts` has the columns of numbers. Those `in_words` hold answers such as Male."""
        self.order, self.names = list(counts), set(counts)
        self.correlations, self._in_words = correlations, in_words

        # The headings and labels
        self.is_export = is_export(table)  # a survey program wrote the file
        self.families = headings.families(table, self.order)
        self.statements = headings.statements(table, self.order)
        personal = headings.personal_questions(table, self.families)
        self.marked = personal | headings.unlike_the_rest(table, self.names - personal)
        self._asking_for_sex = headings.asking_for(table, headings.SEX)

        # The answers
        self.ratings = {name for name in counts if is_rating(counts[name])}
        counted = {name for name in counts if is_count(counts[name])}
        self._spans = {name: span(counts[name]) for name in self.ratings | counted}
        self.graded = {name for name, own in self._spans.items() if own.high - own.low > 1}
        self._batteries = self._runs_on_one_scale(BATTERY)
        self.in_battery = set[str]().union(*self._batteries)

        # The loadings. Within one standard error of SALIENT, a loading settles nothing.
        loading = self._loadings()
        self.loads_fairly = {name for name in counts if loading[name] >= FAIR}
        self.salient = {name for name in counts if loading[name] >= SALIENT + correlations.error}
        self.unrelated = {name for name in counts if loading[name] <= SALIENT - correlations.error}
        if not self.salient:  # there is no factor to be unrelated to
            self.unrelated = set()

    # About the whole table

    @cached_property
    def is_questionnaire(self) -> bool:
        """Whether batteries fill two thirds of the table. Indicators have flags and counts too.

        A third is enough if a battery is graded and has one top, as flags and counts seldom do.
        """
        share = 2 / 3
        for battery in self._batteries:
            tops = {self._spans[name].high for name in battery}
            if battery <= self.graded and len(tops) == 1:
                share = 1 / 3
        return len(self.in_battery) > share * len(self.names - self.marked)

    @cached_property
    def rows_are_people(self) -> bool:
        """Only people have a sex that is a code or a word. For a region it would be a ratio."""
        has_sex = bool(self._asking_for_sex & self.ratings.union(self._in_words))
        return self.is_questionnaire or self.is_export or has_sex

    @cached_property
    def has_background(self) -> bool:
        """Whether any column is plainly a background question."""
        return bool(self.marked or self._in_words or self.odd - self.salient)

    # About its columns

    def family_of(self, name: str) -> set[str]:
        return next((family for family in self.families if name in family), set())

    @cached_property
    def on_scale(self) -> set[str]:
        """The columns whose answers could be on the items' scale, or on one of their scales."""
        return self._sharing_a_scale(self._batteries_of_items or self._batteries)

    @cached_property
    def outside_families(self) -> set[str]:
        """If most questions have a family, those that have none, and no battery of their own."""
        alone = self.names.difference(*self.families)
        if len(alone - self.marked) >= len(self.names - self.marked) / 2:
            return set()
        own_batteries = [battery for battery in self._batteries_of_items if battery <= alone]
        return alone.difference(*own_batteries)

    @cached_property
    def odd(self) -> set[str]:
        """The columns that are off the items' scale, or outside their families."""
        return self.outside_families | (self.names - self.on_scale)

    @cached_property
    def between_items(self) -> set[str]:
        """The columns from the first sure item to the last. Background questions stand outside."""
        sure_items = (self.in_battery & self.salient) - self.outside_families
        positions = [k for k, name in enumerate(self.order) if name in sure_items]
        return set(self.order[positions[0] : positions[-1] + 1]) if positions else set()

    # Helpers

    @cached_property
    def _batteries_of_items(self) -> list[set[str]]:
        """Background questions can form a battery too, but it is short, and none of them loads."""
        loading = [battery for battery in self._batteries if battery & self.salient]
        return loading + self._runs_on_one_scale(2 * BATTERY)

    def _runs_on_one_scale(self, length: int) -> list[set[str]]:
        runs, usable = [], self.ratings - self.marked
        for k in range(len(self.order) - length + 1):
            run = set(self.order[k : k + length])
            if run <= usable and share_a_scale(self._spans[name] for name in run):
                runs.append(run)
        return runs

    def _sharing_a_scale(self, batteries: list[set[str]]) -> set[str]:
        """The columns that could share a scale with one of these batteries."""
        scales = {frozenset(self._spans[name] for name in battery) for battery in batteries}
        return {
            name
            for name, own in self._spans.items()
            if any(share_a_scale([own, *scale]) for scale in scales)
        }

    def _loadings(self) -> dict[str, float]:
        """A rating is held against the likely items. Sliders may have a factor of their own."""
        likely_items, loadings = self._sharing_a_scale(self._batteries), {}
        for name in self.order:
            others = likely_items if name in self.ratings else self.names
            loadings[name] = self.correlations.loading(name, others - self.marked)
        return loadings
