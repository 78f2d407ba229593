"""Draw a quiz from the class's secret."""

import hmac
import json
import re
import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.answers.personal import normalise
from autograder.bank import Choice, Family, Variant
from autograder.bank.drawing import of_chapters
from autograder.classroom.folder import ClassFolder
from autograder.classroom.opening import open_class
from autograder.classroom.quizzes import papers, platforms
from autograder.classroom.quizzes.candidates import Candidate, candidates
from autograder.classroom.quizzes.choosing import (
    choose,
    class_bank,
    own_faults_explained,
    whole_chapters,
)
from autograder.classroom.quizzes.papers import Paper
from autograder.classroom.quizzes.record import RECORD, QuizRecord, digest, read_record
from autograder.classroom.quizzes.saving import save
from autograder.classroom.tables import csv_file, lists
from fa_teach.files.atomic import write
from fa_teach.language import ENGLISH, in_language
from fa_teach.validation.errors import InputError

FOLDER, SECRET = "quizzes", "quiz-secret.txt"
MOST_DRAWN = 100_000  # questions in one quiz, on paper and in the platforms' files together
SPARE, WITHOUT_ROSTER = 2, 30  # papers with no name
NO_PAPER = "No paper, since they are no longer on the roster (--roster says who gets one)"
_NAMED_BY_LETTER = re.compile(r"^[A-F]$|\w [A-F]\b")  # "C" or "Form C", but not "A low score"


def make_quiz(
    root: Path,
    name: str,
    chapters: Sequence[str] = (),
    names: Sequence[str] = (),
    *,
    variants: int | None = None,
    spare: int | None = None,
    class_list: Path | None = None,
    language: str | None = None,
) -> tuple[Path, list[str]]:
    """The quiz's folder, and remarks. An option that is left out stays as it was last time."""
    with open_class(root) as folder, own_faults_explained(root):
        out = _place(root, name)
        before = read_record(out)
        chosen = _choice(before, class_bank(root), chapters, names)
        students, gone = candidates(folder, class_list, before)
        now = QuizRecord(
            [family.name for family in chosen],
            before.variants if variants is None else variants,
            before.spare if spare is None else spare,
            [[student.id, student.name] for student in students] if class_list else before.students,
            seeds=before.seeds,
        )
        if chapters or names:
            asked_for = of_chapters(chosen, chapters) if chapters else []
            now.chapters = sorted({family.chapter for family in asked_for})
        else:
            now.chapters = whole_chapters(before)
        unnamed = (SPARE if students else WITHOUT_ROSTER) if now.spare is None else now.spare
        _check_size(len(chosen), now.variants, len(students), unnamed)
        dealer = Dealer(_secret(root), name, chosen)
        now.language = language or (before.language if before.families else folder.language)
        with in_language(now.language):
            named = list(dealer.named(students))
            printed = [*named, *dealer.unnamed(unnamed)]
            pools = {f: [dealer.draw(f, "pool", k) for k in range(now.variants)] for f in chosen}
            files = _files(name, printed, pools)
        if now.language != ENGLISH:  # a paper is the same paper in any language
            with in_language(ENGLISH):
                printed = [*dealer.named(students), *dealer.unnamed(unnamed)]
        now.digests = list(map(_digest, printed))
        return out, [
            f"Questions: {len(chosen)}, each in {now.variants} variants for Moodle and Canvas.",
            f"Papers: {len(students)} with a name, and {unnamed} without.",
            *lists({NO_PAPER: gone}),
            *_confusing_letters(pools),
            *save(out, files, named, before, now),
        ]


def _files(name: str, printed: Sequence[Paper], pools: platforms.Pools) -> dict[str, bytes]:
    return {
        "moodle.xml": platforms.moodle_xml(name, pools).encode(),
        "canvas.zip": platforms.canvas_zip(name, pools),
        "papers.html": papers.page("papers.html", name, printed).encode(),
        "keys.html": papers.page("keys.html", name, printed).encode(),
        "keys.csv": csv_file(papers.key_table(printed)),
    }


def on_offer(
    root: Path, name: str | None, chapters: Sequence[str], names: Sequence[str]
) -> list[Family]:
    """The families asked for, or else those of the quiz, or else all."""
    with open_class(root):
        bank = class_bank(root)
        record = read_record(_place(root, name)) if name else QuizRecord()
    return _choice(record, bank, chapters, names) or bank


def preview(root: Path, chosen: Sequence[Family], language: str | None = None) -> Path:
    """Three variants of each family, with their answers. They are in no quiz."""
    with own_faults_explained(root), in_language(language or ClassFolder(root).language):
        samples = [Paper("", "", [(f, f.draw(k)) for k in range(3)]) for f in chosen]
        page = papers.page("preview.html", "Preview", samples)
    write(path := root / "quiz-preview.html", page)
    return path


@dataclass(frozen=True)
class Dealer:
    """A variant depends on the secret, the quiz, the family and whom it is for, and on no more."""

    secret: bytes
    quiz: str
    families: Sequence[Family]

    def draw(self, family: Family, *holder: object) -> Variant:
        message = json.dumps([normalise(self.quiz), *holder]).encode()
        return family.draw(hmac.digest(self.secret, message, "sha256").hex())

    def named(self, students: Sequence[Candidate]) -> Iterator[Paper]:
        seen: Counter[str] = Counter()  # namesakes without ids get different papers
        for student, name, seed in students:
            seen[seed] += 1
            yield self._paper(student, name, "student", seed, seen[seed])

    def unnamed(self, count: int) -> Iterator[Paper]:
        return (self._paper(f"Paper {k}", "", "spare", k) for k in range(1, count + 1))

    def _paper(self, student: str, name: str, *holder: object) -> Paper:
        return Paper(student, name, [(f, self.draw(f, *holder)) for f in self.families])


def _place(root: Path, name: str) -> Path:
    if not re.fullmatch(r"\w(?:[\w .-]{0,58}\w)?", name):
        raise InputError(f"Name the quiz with letters, digits and hyphens, not {name!r}.")
    return root / FOLDER / name


def _choice(
    record: QuizRecord, bank: Sequence[Family], chapters: Sequence[str], names: Sequence[str]
) -> list[Family]:
    return choose(bank, chapters, names if chapters or names else record.families, record)


def _confusing_letters(pools: platforms.Pools) -> Iterator[str]:
    """An instructor's own family may have this flaw. The course's are tested for it."""
    for family, pool in pools.items():
        answers = [variant.answer for variant in pool]
        options = [o for answer in answers if isinstance(answer, Choice) for o in answer.options]
        if found := next(filter(_NAMED_BY_LETTER.search, options), None):
            yield (
                f'The family {family.name} offers "{found}", whose letter students may take for '
                "the option's. Name things by numbers or words, and make the quiz again."
            )


def _check_size(families: int, variants: int, students: int, unnamed: int) -> None:
    if not families:
        raise InputError("Choose the questions with --chapters or --families. --list shows them.")
    if variants < 1 or unnamed < 0:
        raise InputError("--variants must be at least 1, and --spare at least 0.")
    if (drawn := families * (variants + students + unnamed)) > MOST_DRAWN:
        raise InputError(
            f"That would draw {drawn:,} questions, and the limit is {MOST_DRAWN:,}. "
            "Choose fewer families, variants or papers."
        )


def _secret(root: Path) -> bytes:
    path = root / SECRET
    if not path.exists() and not any(root.glob(f"{FOLDER}/*/{RECORD}")):
        write(path, f"{secrets.token_hex(32)}\n")
    if not (found := path.exists() and re.search(rb"[0-9a-f]{64}", path.read_bytes())):
        raise InputError(
            f"{path} is missing or damaged, and your quizzes were drawn from it. Restore it from a "
            f"backup. Or, to start again, delete it and rename the folder {FOLDER}."
        )
    return found[0]


def _digest(paper: Paper) -> str:
    shown = [(variant.markdown, papers.key(variant.answer)) for _, variant in paper.questions]
    return digest(json.dumps(shown).encode())
