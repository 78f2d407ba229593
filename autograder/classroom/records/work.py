"""What is remembered about one student's work on one chapter, beside nbgrader's marks.

Records are stored as JSON, so a field's old names stay readable, and a new one needs a default.
"""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from autograder.classroom import paths
from autograder.classroom.paths import Platform
from autograder.classroom.records.history import Change, Kind
from autograder.engine import Verdict
from fa_teach.language import ENGLISH, in_language, sentences, tr, tr_later

# What a notebook is handed in as, the likeliest first.
_NOTEBOOK_FORMS = (".ipynb", ".zip", ".pdf", ".html", ".htm", ".py", ".docx", ".doc")


@dataclass
class File:
    """A file that was handed in."""

    path: str  # inside the download
    digest: str = ""
    problem: str = ""  # why it cannot be graded; empty for a notebook of this chapter
    other_chapter: str = ""
    litter: bool = False  # left behind by a program, not handed in on purpose
    untouched: bool = False  # the notebook as it was handed out, with no answer
    typed_id: str = ""
    download: int = 0  # counts the downloads that brought this student something new
    time: float = 0
    upload: int = 0  # larger for a later upload: Canvas's file id, or a date and time as digits
    late: bool = False
    counted: bool = False
    tied: bool = False  # it might be the one to count, as well as the one that does
    has_few_answers: bool = False  # far fewer than the attempt before it
    language: str = ENGLISH  # empty if nothing in the file tells
    problem_message: str = ""  # `problem` before these values were filled in
    problem_values: dict[str, object] = field(default_factory=dict)

    def refuse(self, message: str, **values: object) -> None:
        self.problem_message, self.problem_values = message, values
        with in_language(ENGLISH):
            self.problem = self.told_problem

    @property
    def told_problem(self) -> str:
        """In the current language."""
        return tr(self.problem_message or self.problem, **self.problem_values)

    @property
    def from_platform(self) -> bool:
        return bool(self.upload) or paths.is_moodle(self.path)

    @property
    def suffix_rank(self) -> int:
        """Low for a file that was probably meant as the submission."""
        for rank, suffix in enumerate(_NOTEBOOK_FORMS):
            if self.path.lower().endswith(suffix):
                return rank
        return len(_NOTEBOOK_FORMS)

    @property
    def may_be_attempt(self) -> bool:
        return self.suffix_rank < len(_NOTEBOOK_FORMS)


@dataclass
class RecordedOutcome:
    """What the engine said about the counted notebook."""

    notebook: str  # digests of the notebook, and of the master and checks that it was run with
    master: str
    checks: str
    typed_id: str
    notes: list[str]
    verdicts: dict[str, Verdict]  # by question
    answers: dict[str, str]  # by question: a digest, to notice a change under a manual mark
    changed: list[str]  # the questions whose answer has changed since it was marked by hand
    rescaled: dict[str, float | None] = field(default_factory=dict)  # their points then, if changed
    points: dict[str, float] = field(default_factory=dict)
    tables: dict[str, str] = field(default_factory=dict)  # digests of the personal tables
    absent: list[str] = field(default_factory=list)  # questions with no cell in the notebook
    earlier: dict[str, str] = field(default_factory=dict)  # comments on answers since replaced
    lifted: str = ""  # evidence that the notebook holds text from the master
    numbers: dict[str, list[float]] = field(default_factory=dict)  # given for personal questions
    blank: list[str] = field(default_factory=list)  # the grade ids of untouched answers
    scores: dict[str, float | None] = field(default_factory=dict)  # None awaits a marker
    # All the text above is English. If the student read another language, this has theirs for it.
    translations: dict[str, str] = field(default_factory=dict)


class AdjustmentKind(StrEnum):
    """The values are typed in the marking sheet, and stored. Adjustments apply in this order."""

    LATE = "late penalty"
    EXTENSION = "extension"
    DEDUCTION = "deduction"
    BONUS = "bonus"
    ZERO = "zero"
    EXCUSED = "excused"

    @property
    def rule(self) -> "AdjustmentRule":
        return _RULES[self]


class AdjustmentRule(NamedTuple):
    """What one kind of adjustment does to a mark."""

    title: str
    # From the mark so far and the adjustment's points, the points to add. None if it takes none.
    change: Callable[[float, float], float] | None = None
    sign: str = ""  # shown before its points


_RULES = {
    AdjustmentKind.LATE: AdjustmentRule(tr_later("Late penalty"), lambda _, points: -points, "−"),
    AdjustmentKind.EXTENSION: AdjustmentRule(tr_later("Extension")),
    AdjustmentKind.DEDUCTION: AdjustmentRule(tr_later("Deduction"), lambda _, points: -points, "−"),
    AdjustmentKind.BONUS: AdjustmentRule(tr_later("Bonus"), lambda _, points: points, "+"),
    # These two replace the mark, even where there is none. See `StudentResult.status` and `total`.
    AdjustmentKind.ZERO: AdjustmentRule(tr_later("Zero")),
    AdjustmentKind.EXCUSED: AdjustmentRule(tr_later("Excused")),
}


@dataclass(frozen=True)
class Adjustment:
    """A change to a student's total, with a reason that the student sees."""

    kind: AdjustmentKind
    points: float = 0  # never negative: the kind gives the direction
    reason: str = ""
    notebook: str = field(default="", compare=False)  # the one that counted when it was given
    # If `points` is one chapter's share: the points of the whole, and the chapters that share it.
    whole: float = field(default=0, repr=False)
    among: str = field(default="", repr=False)

    @property
    def undivided(self) -> "Adjustment":
        """As it was given, whatever this chapter's share is."""
        return replace(self, points=self.whole) if self.among else self

    @property
    def with_share(self) -> str:
        """For beside one chapter's mark."""
        if not self.among:
            return str(self)
        share = tr("This chapter's share: {amount}.", amount=self._signed(self.points))
        return sentences([self._heading, share, tr(self.reason)]).strip()

    def __str__(self) -> str:
        """As it was given, and so the same in every chapter that shares it."""
        return sentences([self._heading, tr(self.reason)]).strip()

    @property
    def _heading(self) -> str:
        kind, amount = tr(self.kind.rule.title), self._signed(self.undivided.points)
        if self.among:
            return tr("{kind}: {amount} for the whole assignment.", kind=kind, amount=amount)
        if self.points:
            return tr("{kind}: {amount}.", kind=kind, amount=amount)
        return tr("{kind}.", kind=kind)

    def _signed(self, points: float) -> str:
        return f"{self.kind.rule.sign}{round(points, 4):g}" if points else "0"


def change_of_mark(adjustments: Iterable[Adjustment], earned: float) -> float:
    """The points that these add to a chapter's mark. Every total and nbgrader's penalty use it."""
    order = list(AdjustmentKind)
    added = 0.0
    for one in sorted(adjustments, key=lambda one: order.index(one.kind)):
        if change := one.kind.rule.change:
            added += change(earned + added, one.points)
    return added


@dataclass
class Work:
    student: str  # its key in nbgrader's gradebook and folders; empty for nobody's files
    name: str  # the first column of grades.csv
    account: str = ""  # such as "canvas:11". Moodle's number may be a group's
    files: list[File] = field(default_factory=list)
    outcome: RecordedOutcome | None = None
    fault: str = ""  # why the engine could not finish the last time that it tried
    sender: str = ""  # the name in the path, without what `name` adds to tell namesakes apart
    # What the instructor has decided:
    given_to: list[str] = field(default_factory=list)  # ids or names on the roster
    accepted: list[str] = field(default_factory=list)  # the evidence of each hold that is settled
    ignored: bool = False  # until something new is handed in
    adjustments: list[Adjustment] | None = None  # None leaves nbgrader's late penalty in force
    times_adjusted: int = 0  # so that an old marking sheet cannot bring a removed one back
    exported: dict[str, list[float]] = field(default_factory=dict)  # marks, by the sheet's heading
    history: list[Change] = field(default_factory=list)
    submitted: list[str] = field(default_factory=list)  # Moodle's dates when it was downloaded

    def __post_init__(self) -> None:
        self.sender = self.sender or self.name.removesuffix(f"_{self.number}")

    @property
    def platform(self) -> Platform | None:
        return Platform(self.account.partition(":")[0]) if self.account else None

    @property
    def number(self) -> str:
        """The account without its platform."""
        return self.account.partition(":")[2]

    @property
    def counted(self) -> File | None:
        return next((file for file in self.files if file.counted), None)

    @property
    def language(self) -> str:
        """Of the counted notebook. Empty if there is none, or nothing in it tells."""
        return self.counted.language if self.counted else ""

    @property
    def digest(self) -> str:
        """Of the counted notebook. Empty if there is none."""
        return self.counted.digest if self.counted else ""

    @property
    def adjustments_in_force(self) -> list[Adjustment]:
        """A zero that was given for want of a notebook lapses when one arrives."""
        return [
            one
            for one in self.adjustments or ()
            if one.kind is not AdjustmentKind.ZERO or one.notebook or not self.counted
        ]

    @property
    def uploaded(self) -> File | None:
        """The counted file, or the platform's latest if the instructor has replaced it."""
        theirs = [file for file in self.files if file.from_platform]
        return max(theirs, key=lambda f: (f.counted, f.upload, f.download), default=None)

    @property
    def typed_id(self) -> str:
        """As the notebook computes it once it has been run, and as it is written until then."""
        source = self.latest_outcome or self.counted
        return source.typed_id if source else ""

    @property
    def latest_outcome(self) -> RecordedOutcome | None:
        """None unless it is the counted notebook that was run."""
        return self.outcome if self.outcome and self.outcome.notebook == self.digest else None

    @property
    def is_placeholder(self) -> bool:
        """Whether it only carries adjustments, for a student who has handed nothing in."""
        return bool(self.given_to) and not self.files

    @property
    def needs_running(self) -> bool:
        return bool(self.counted) and not (self.fault or self.latest_outcome)

    def was_run_with(self, master: str) -> bool:
        """Whether the marks in the gradebook are for the counted notebook and for this master."""
        done = self.latest_outcome
        return bool(done and done.master == master) and not self.fault

    def to_json(self) -> str:
        return json.dumps(self, default=vars)

    @classmethod
    def from_json(cls, text: str) -> "Work":
        fields = json.loads(text)
        if "judgement" in fields:  # its name up to version 0.3.0
            fields["outcome"] = fields.pop("judgement")
        work = cls(**fields)
        work.files = [File(**file) for file in fields["files"]]
        if stored := fields["outcome"]:
            verdicts = {
                name: Verdict(**{"points": 0} | v) for name, v in stored["verdicts"].items()
            }
            work.outcome = RecordedOutcome(**stored | {"verdicts": verdicts})
        changes = fields.get("history", [])
        work.history = [Change(**one | {"kind": Kind(one["kind"])}) for one in changes]
        work.adjustments = work.adjustments and [
            Adjustment(**one | {"kind": AdjustmentKind(one["kind"])})
            for one in fields["adjustments"]
        ]
        return work
