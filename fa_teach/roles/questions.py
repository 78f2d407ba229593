"""The facts about a table's columns, which `rules` then weighs. Most are sets of names."""

from itertools import takewhile

from fa_teach.files.values import RawTable
from fa_teach.roles import headings
from fa_teach.roles.correlations import FAIR, SALIENT, RankCorrelations
from fa_teach.roles.records import is_export
from fa_teach.roles.scales import Counts, is_count, is_rating, share_a_scale, span

BATTERY = 3  # the fewest items that identify a factor


class Questions:
    """A *battery* is three neighbouring ratings that could share a scale. Batteries overlap."""

    def __init__(
        self, table: RawTable, counts: Counts, correlations: RankCorrelations, in_words: list[str]
    ) -> None:
        """`counts` has the columns of numbers. Those `in_words` hold answers such as Male."""
        self.order, self.names = list(counts), set(counts)
        self.correlations = correlations

        # The headings and labels
        self.is_export = is_export(table)
        self.families = headings.families(table, self.order)
        self.statements = headings.statements(table, self.order)
        personal = headings.personal_questions(table, self.families)
        self.marked = personal | headings.unlike_the_rest(table, self.names - personal)

        # The kinds of answers
        self.ratings = {name for name in counts if is_rating(counts[name])}
        counted = {name for name in counts if is_count(counts[name])}
        self.spans = {name: span(counts[name]) for name in self.ratings | counted}
        self.graded = {name for name, own in self.spans.items() if own.high - own.low > 1}
        batteries = self._runs_on_one_scale(BATTERY)
        self.in_battery = set[str]().union(*batteries)

        # The kind of table
        self.is_questionnaire = self._is_questionnaire(batteries)
        has_sex = headings.asking_for(table, headings.SEX) & self.ratings.union(in_words)
        self.rows_are_people = self.is_questionnaire or self.is_export or bool(has_sex)

        # The loadings. Within one standard error of SALIENT, a loading settles nothing.
        loading = self._loadings(self._on_scale(batteries))
        self.loads_fairly = {name for name in counts if loading[name] >= FAIR}
        self.salient = {name for name in counts if loading[name] >= SALIENT + correlations.error}
        self.unrelated = {name for name in counts if loading[name] <= SALIENT - correlations.error}
        if not self.salient:  # there is no factor to be unrelated to
            self.unrelated = set()

        # The items' scale. Background questions can form a battery, but it is short and unrelated.
        sound = [battery for battery in batteries if battery & self.salient]
        sound += self._runs_on_one_scale(2 * BATTERY)
        self.on_scale = self._on_scale(sound or batteries)
        self.outside_families = self._outside_families(sound)
        self.odd = self.outside_families | (self.names - self.on_scale)
        self.plain_background = self.marked.union(in_words, self.odd - self.salient)

        # The position. Background questions come before the first sure item, or after the last.
        sure_items = (self.in_battery & self.salient) - self.outside_families
        doubtful = set(table.columns) - sure_items
        self.before_items = set(takewhile(doubtful.__contains__, table.columns))
        self.after_items = set(takewhile(doubtful.__contains__, reversed(table.columns)))
        self.between_items = self.names - self.before_items - self.after_items

    def _runs_on_one_scale(self, length: int) -> list[set[str]]:
        runs, usable = [], self.ratings - self.marked
        for k in range(len(self.order) - length + 1):
            run = set(self.order[k : k + length])
            if run <= usable and share_a_scale(self.spans[name] for name in run):
                runs.append(run)
        return runs

    def _is_questionnaire(self, batteries: list[set[str]]) -> bool:
        """Whether batteries fill two thirds of the table. Indicators have flags and counts too.

        A third is enough if a battery is graded and has one top, as flags and counts seldom do.
        """
        share = 2 / 3
        for battery in batteries:
            tops = {self.spans[name].high for name in battery}
            if battery <= self.graded and len(tops) == 1:
                share = 1 / 3
        return len(self.in_battery) > share * len(self.names - self.marked)

    def _loadings(self, likely_items: set[str]) -> dict[str, float]:
        """A rating is held against the likely items. Sliders may have a factor of their own."""
        loadings = {}
        for name in self.order:
            others = likely_items if name in self.ratings else self.names
            loadings[name] = self.correlations.loading(name, others - self.marked)
        return loadings

    def _on_scale(self, batteries: list[set[str]]) -> set[str]:
        """The columns that could share a scale with one of these batteries."""
        scales = {frozenset(self.spans[name] for name in battery) for battery in batteries}
        return {
            name
            for name, own in self.spans.items()
            if any(share_a_scale([own, *scale]) for scale in scales)
        }

    def _outside_families(self, batteries: list[set[str]]) -> set[str]:
        """If most questions have a family, those that have none, and no battery of their own."""
        alone = self.names.difference(*self.families)
        if len(alone - self.marked) >= len(self.names - self.marked) / 2:
            return set()
        own_batteries = [battery for battery in batteries if battery <= alone]
        return alone.difference(*own_batteries)
