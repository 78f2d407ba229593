"""Send the new and changed notebooks to the engine, and record its outcomes in the gradebook."""

import hashlib
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode
from tqdm import tqdm

from autograder import engine
from autograder.classroom.folder import ClassFolder
from autograder.classroom.records.autograded import autograded_text
from autograder.classroom.records.gradebook import Gradebook
from autograder.classroom.records.work import RecordedOutcome, Work
from autograder.classroom.regrading import Regrading
from autograder.classroom.similarity.master_text import MasterText
from autograder.notebooks import masters
from autograder.notebooks.cells import with_english_stub
from autograder.notebooks.languages import Editions
from autograder.text.pages import secret_catalogue
from fa_teach.files.atomic import write
from fa_teach.language import ENGLISH, LOCALE, current, in_english, in_language, noting_english

COMMIT_SECONDS = 0.5  # at most this much grading is done again after a run is killed


class _Running(NamedTuple):
    """What is kept of a submission while the engine has it."""

    work: Work
    rebuilt: NotebookNode
    notes: list[str]
    labelled: set[str]  # the grade ids in the notebook that was handed in
    copied: str  # the evidence that it holds text which only the master has


class Recorder:
    """Brings one chapter's automatic marks up to date. `old_points` is for `Regrading`."""

    def __init__(
        self,
        folder: ClassFolder,
        book: Gradebook,
        master: NotebookNode,
        old_points: Mapping[str, float],
    ) -> None:
        self.folder, self.book, self.master = folder, book, master
        self.questions, self.blanks = masters.questions(master), book.blanks()
        self.files = masters.supporting_files(book.chapter, folder.source)
        self.digest, self._checks = masters.digest(master), cache(self._checks_digest)
        self.editions, self.class_language = Editions(master, book.chapter), folder.language
        self.given_text = {cell.source for cell in master.cells}
        self.cells = masters.cells_by_id(master)
        self.regrading = Regrading(book, self.questions, old_points)
        self._master_texts: dict[bool, MasterText] = {}  # by whether it is only the English
        self.running: dict[str, _Running] = {}

    def run(self, grader: engine.Grader, force: bool) -> int:
        """Returns how many notebooks had to be run."""
        works = self.book.works().values()
        due = [work for work in works if work.counted and (force or not self._is_current(work))]
        if not due:
            return 0
        outcomes = self._outcomes(grader, due)
        batch, committed = [], time.monotonic()
        for outcome in tqdm(outcomes, "Grading", len(due), unit=" notebooks", disable=None):
            running = self.running.pop(outcome.key)
            running.work.fault = outcome.fault
            if outcome.fault:
                self.book.save([running.work])
            else:
                batch.append(self._with_outcome(running, outcome))
            if time.monotonic() - committed > COMMIT_SECONDS:
                self.book.record(batch)
                batch, committed = [], time.monotonic()
        self.book.record(batch)
        return len(due)

    def _language(self, work: Work) -> str:
        return work.language or self.class_language

    def _outcomes(self, grader: engine.Grader, works: list[Work]) -> Iterator[engine.Outcome]:
        """One language at a time. Each outcome has the English of all that was said in it."""
        for language in dict.fromkeys(map(self._language, works)):
            master = self.master if language == ENGLISH else self.editions.every
            own = [work for work in works if self._language(work) == language]
            outcomes = grader.run(master, self._rebuilt(own), self.files, len(own))
            known = self.editions.english_of(language)
            while True:
                with in_language(language), noting_english() as noted:  # but not while we yield
                    outcome = next(outcomes, None)
                if outcome is None:
                    break
                known |= noted
                yield replace(outcome, english={**known, **outcome.english})

    def _is_current(self, work: Work) -> bool:
        """Whether grading it again would give the marks that are recorded."""
        return (
            work.was_run_with(self.digest)
            and bool(work.outcome and work.outcome.checks == self._checks(self._language(work)))
            and work.student in self.regrading.grades
            and self.folder.autograded(self.book.chapter, work.student).exists()
        )

    def _rebuilt(self, works: list[Work]) -> Iterator[tuple[str, NotebookNode]]:
        for work in works:
            path = self.folder.received(self.book.chapter, work.digest)
            try:
                notebook = engine.read_notebook(path.read_bytes())
            except (OSError, engine.Unreadable):
                work.fault = "The class's copy of the notebook is lost. Give the download again."
                self.book.save([work])
                continue
            master = self.editions.master_for(notebook)
            rebuilt, notes = engine.rebuild(
                master if current() == ENGLISH else self.editions.every, notebook
            )
            labelled = set(masters.cells_by_id(notebook))
            copied = self._copied(notebook, master)
            self.running[work.student] = _Running(work, rebuilt, notes, labelled, copied)
            yield work.student, rebuilt

    @in_language(ENGLISH)
    def _copied(self, notebook: NotebookNode, master: NotebookNode) -> str:
        is_english = master is self.master
        if is_english not in self._master_texts:
            self._master_texts[is_english] = MasterText(master, self.book.chapter)
        return self._master_texts[is_english].found_in(notebook)

    def _with_outcome(self, running: _Running, outcome: engine.Outcome) -> Work:
        """Write the notebook that formgrader shows, and return the work, ready to be recorded."""
        work, rebuilt, notes, labelled, copied = running
        outcome, translations = _in_english(replace(outcome, notes=(*notes, *outcome.notes)))
        text = autograded_text(rebuilt, outcome, self.blanks, self.given_text)
        write(self.folder.autograded(self.book.chapter, work.student), text)

        cells = masters.cells_by_id(rebuilt)
        sources = {
            name: with_english_stub(cells[name].source).strip()
            for q in self.questions
            for name in q.answer_cells
        }
        blank = {name for name in sources if engine.is_blank(cells[name], self.cells[name])}
        absent = {name for name in sources if not sources[name]} - labelled
        scores = {question.name: _score(question, outcome, blank) for question in self.questions}
        recorded = RecordedOutcome(
            notebook=work.digest,
            master=self.digest,
            checks=self._checks(self._language(work)),
            typed_id=outcome.student_id,
            notes=list(outcome.notes),
            verdicts=dict(outcome.verdicts),
            answers={
                question.name: _digest("\n".join(sources[name] for name in question.answer_cells))
                for question in self.questions
            },
            changed=[],
            lifted=copied,
            numbers=dict(outcome.numbers),
            points={question.name: question.points for question in self.questions},
            tables={name: _digest(table) for name, table in outcome.shown.items() if table},
            absent=[q.name for q in self.questions if absent.intersection(q.answer_cells)],
            blank=sorted(blank),
            scores=scores,
            translations=translations,
        )
        if work.outcome:
            self.regrading.compare(work, work.outcome, recorded)
        work.outcome = recorded
        return work

    def _checks_digest(self, language: str) -> str:
        """An outcome also depends on the installed code and catalogues, and the master's files."""
        package = Path(masters.__file__).parents[1]
        code = (p for p in package.rglob("*.py") if not p.is_relative_to(Path(__file__).parent))
        catalogues = [
            *LOCALE.glob(f"{language}/**/*.po"),
            secret_catalogue(language, self.book.chapter),
        ]
        paths = [*sorted(code), *filter(Path.exists, sorted(catalogues)), *self.files]
        return hashlib.sha256(b"\0".join(path.read_bytes() for path in paths)).hexdigest()[:24]


def _in_english(outcome: engine.Outcome) -> tuple[engine.Outcome, dict[str, str]]:
    """The outcome for the instructor, and the student's wording of each text that they see."""
    if not outcome.english:
        return outcome, {}
    english = cache(partial(in_english, noted=outcome.english))
    told = [*outcome.notes, *(text for v in outcome.verdicts.values() for text in (v.cause, v.saw))]
    verdicts = {
        name: replace(v, cause=english(v.cause), saw=english(v.saw), detail=english(v.detail))
        for name, v in outcome.verdicts.items()
    }
    notes = tuple(map(english, outcome.notes))
    shown = {name: english(text) for name, text in outcome.shown.items()}
    translations = {english(text): text for text in told if english(text) != text}
    return replace(outcome, verdicts=verdicts, notes=notes, shown=shown), translations


def _score(question: masters.Question, outcome: engine.Outcome, blank: set[str]) -> float | None:
    """The automatic mark, or `None` if a person must give one."""
    if question.by_hand:
        return 0 if blank.intersection(question.answer_cells) else None
    verdict = outcome.verdicts[question.name]
    return None if verdict.wait and not question.is_practice else verdict.points


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
