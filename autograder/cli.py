"""The `fa-grade` command. Each subcommand imports what it needs, so that the others start fast."""

import argparse
import gc
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fa_teach.commands.preparing import skip_unused_grammar
from fa_teach.commands.streams import print_any_text
from fa_teach.language import ENGLISH, in_language, language_of, languages
from fa_teach.validation.advice import pasteable
from fa_teach.validation.errors import InputError

if TYPE_CHECKING:
    from autograder.classroom.exporting.export import Exported
    from autograder.classroom.publishing.pages import Published

Command = Callable[[argparse.Namespace], int | None]


def main(argv: Sequence[str] | None = None) -> int:
    print_any_text()
    skip_unused_grammar()
    args = _parser().parse_args(argv)
    try:
        # The instructor's commands are English, even inside a learner's translated copy.
        with in_language(None if args.run in (_self, _update) else ENGLISH):
            return args.run(args) or 0
    except BrokenPipeError:  # `| head` has seen enough
        return 0
    except (InputError, OSError) as error:
        notes = getattr(error, "__notes__", [])
        print(f"fa-grade: {error}", *notes, sep="\n", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nStopped. Nothing is lost: run the same command to finish.", file=sys.stderr)
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="fa-grade", description="Mark the course's exercises.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Command, in_class: bool = False) -> Callable[..., object]:
        sub = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        sub.set_defaults(run=run)
        if in_class:
            sub.add_argument("root", type=Path, metavar="CLASS", help="the class folder")
        return sub.add_argument

    chapter = {"metavar": "CHAPTER", "help": "such as 3 or 03_loadings"}
    assignment = {"metavar": "CHAPTER", "help": "such as 3, or 00,01,02 for one assignment"}
    add = command("self", _self)
    add("place", nargs="?", type=Path, metavar="DIR", help="your copy (default: my-course)")
    add("chapters", nargs="*", **chapter)
    add("--markdown", action="store_true", help="write Markdown, as a notebook's last cell shows")
    add = command("update", _update)
    add("place", nargs="?", type=Path, default=Path(), metavar="DIR", help="your copy")
    if not (Path(__file__).parent / "classroom").is_dir():  # a release for students
        return parser

    add = command("demo", _demo)
    add("root", type=Path, metavar="DIR", help="a new folder")
    add = command("init", _init, in_class=True)
    add("--language", choices=languages(), help="of the class's releases and quizzes")
    add = command("release", _release, in_class=True)
    add("chapters", nargs="*", **assignment)
    add("--language", choices=languages(), help="in which students begin (default: the class's)")

    add = command("grade", _grade, in_class=True)
    add("chapter", **assignment)
    what = "a platform's zip, or a folder; leave it out to regrade and update the pages"
    add("submissions", nargs="?", type=Path, metavar="SUBMISSIONS", help=what)
    add("--roster", type=Path, metavar="FILE", help="a class list, which adds to earlier ones")
    add("--force", action="store_true", help="also grade what has not changed")
    what = "drop this student's row and marks, as after a file was misnamed"
    add("--forget", action="append", default=[], metavar="STUDENT", help=what)
    unconfined = {"action": "store_true", "help": "let students' code do whatever you can do"}
    add("--unconfined", **unconfined)

    add = command("mark", _mark, in_class=True)
    add("chapter", **assignment)
    add("sheets", nargs="+", type=Path, metavar="SHEET", help="a filled-in copy of marking.xlsx")
    add("--overwrite", action="store_true", help="replace what another copy of the sheet gave")
    add("--unconfined", **unconfined)

    add = command("settle", _settle, in_class=True)
    add("chapter", **assignment)
    add("student", metavar="STUDENT", help="as in the first column of grades.csv")
    add("verb", metavar="DECISION", help="accept, ignore, use FILE, give ID ..., or undo")
    add("what", nargs="*", metavar="FILE or ID", help="the notebook that counts, or its owners")
    add("--unconfined", **unconfined)

    add = command("export", _export, in_class=True)
    add("chapter", nargs="?", **assignment)
    add("--sheet", type=Path, metavar="FILE", help="the Canvas, Moodle or Blackboard sheet to fill")
    add("--column", metavar="HEADING", help="the column of that sheet that takes the marks")
    add("--overwrite", action="store_true", help="replace different marks that the sheet holds")
    add("--feedback", action="store_true", help="write the zip that returns the feedback")
    add("--partial", action="store_true", help="give marks so far where hand-marking is awaited")
    add("--out", type=Path, metavar="FILE", help="the file to write")

    add = command("add-marks", _add_marks, in_class=True)
    add("name", metavar="NAME", help="such as week2; a second sheet adds to the first")
    add("sheet", type=Path, metavar="SHEET", help="a quiz's results, or any sheet of marks")
    add("--out-of", type=float, metavar="N", help="the maximum, if the sheet does not give it")
    add("--column", metavar="HEADING", help="the column that holds the marks")

    add = command("quiz", _quiz, in_class=True)
    add("name", nargs="?", metavar="NAME", help="such as week3; each name gives other questions")
    several = {"nargs": "+", "action": "extend", "default": []}
    add("--chapters", **several, metavar="CHAPTER", help="ask every family of these chapters")
    add("--families", **several, metavar="FAMILY", help="ask these families, in this order")
    add("--variants", type=int, metavar="N", help="of each family, for Moodle and Canvas (30)")
    add("--roster", type=Path, metavar="FILE", help="who gets a paper (the class's roster)")
    add("--spare", type=int, metavar="N", help="papers with no name (2, or 30 with no roster)")
    add("--language", choices=languages(), help="of the questions (the class's language)")
    add("--list", action="store_true", help="only name the families")
    add("--preview", action="store_true", help="only write a page of examples, with answers")

    add = command("build", _build)
    add("chapters", nargs="*", **chapter)
    add("--check", action="store_true", help="change nothing, and fail if anything is stale")
    return parser


def _self(args: argparse.Namespace) -> None:
    """Mark your own saved notebooks."""
    from autograder.learner.self_marking import report

    for line in report(args.place, args.chapters, as_markdown=args.markdown):
        print(line, flush=True)


def _update(args: argparse.Namespace) -> None:
    """Take the new edition of your notebooks, keeping your answers and the old files."""
    from autograder.learner.editions import update
    from autograder.learner.places import find_course

    folder = find_course(args.place)
    with in_language(language_of(folder)):
        print(update(folder))


def _demo(args: argparse.Namespace) -> None:
    """Make a simulated class and grade it."""
    print("Making a simulated class. Every student, answer and mark in it is made up.", flush=True)
    from autograder.classroom.demo import CHAPTER, SHEET, demo
    from autograder.classroom.summary import summarise

    summarise(args.root, demo(args.root))
    export = pasteable("fa-grade", "export", args.root, CHAPTER, "--sheet", args.root / SHEET)
    print(f"\nThe feedback for Canvas is in {args.root / 'results' / CHAPTER / 'feedback.zip'}")
    print(f"Next, fill in the Canvas sheet: {export}")


def _init(args: argparse.Namespace) -> None:
    """Make a class folder: an nbgrader course with an assignment for each chapter."""
    from autograder.classroom.initialise import init

    ready = f"{args.root} is ready. Its masters are in source/, so keep it from students."
    print(*init(args.root, language=args.language), ready, sep="\n")
    print(f"Next, make the zip to hand out: {pasteable('fa-grade', 'release', args.root)}")


def _release(args: argparse.Namespace) -> None:
    """Make the zip for students, with no solution or hidden test."""
    from autograder.classroom.release import release

    path, remarks = release(args.root, args.chapters, args.language)
    print(*remarks, f"Wrote {path}. Its README.txt tells students what to do.", sep="\n")
    print(
        "In a Moodle assignment, turn on the feedback types Offline grading worksheet and\n"
        "Feedback files, which are off at first. Allow one uploaded file for each chapter."
    )


def _grade(args: argparse.Namespace) -> None:
    """Grade a download of submissions, and write marks and feedback."""
    from autograder.engine.processes.interpreters import start_server_early

    start_server_early()
    from autograder.classroom.grading import grade
    from autograder.classroom.summary import summarise

    gc.freeze()  # the libraries hold no garbage, so the collector need not search them
    options = {"class_list": args.roster, "force": args.force, "forget": args.forget}
    run = grade(args.root, args.chapter, args.submissions, confined=not args.unconfined, **options)
    summarise(args.root, run)


def _mark(args: argparse.Namespace) -> int:
    """Take in marks, comments, decisions and adjustments from copies of marking.xlsx."""
    from autograder.classroom.hand_marking.marking import mark

    run, refusals = mark(args.root, args.chapter, args.sheets, overwrite=args.overwrite)
    _finish(args, run)
    if refusals:
        print(f"\nNot taken in: {len(refusals)}", *refusals, sep="\n- ")
    return int(bool(refusals))


def _settle(args: argparse.Namespace) -> None:
    """Decide about work that is held."""
    from autograder.classroom.hand_marking.settling import Decision, settle

    decision = Decision.read(f"{args.verb} {'; '.join(args.what)}")
    _finish(args, settle(args.root, args.chapter, args.student, decision))


def _finish(args: argparse.Namespace, run: "Published") -> None:
    """Grade the notebooks that a decision has brought in, if there are any."""
    from autograder.classroom.grading import grade
    from autograder.classroom.summary import summarise

    if any(row.work.needs_running for _, row in run.assignment.parts):
        print(*run.remarks, sep="\n")
        run = grade(args.root, args.chapter, confined=not args.unconfined)
    summarise(args.root, run)


def _export(args: argparse.Namespace) -> None:
    """Write the marks as a plain sheet or into a platform's sheet, or zip the feedback."""
    from autograder.classroom.exporting.export import fill_in
    from autograder.classroom.exporting.returning import feedback_zip
    from autograder.classroom.term.sheet import export_plain

    if (args.sheet or args.feedback) and not args.chapter:
        raise InputError("With --sheet or --feedback, give a CHAPTER.")
    if (args.column or args.overwrite) and not args.sheet:
        raise InputError("To fill in a sheet, give both a CHAPTER and --sheet.")
    if args.sheet and args.feedback and args.out:
        raise InputError("--out names one file, but --sheet and --feedback write two.")
    if args.sheet:
        options = {"column": args.column, "partial": args.partial, "overwrite": args.overwrite}
        _tell(fill_in(args.root, args.chapter, args.sheet, args.out, **options))
    if args.feedback:
        _tell(feedback_zip(args.root, args.chapter, args.out))
    if not (args.sheet or args.feedback):
        _tell(export_plain(args.root, args.chapter, args.out, partial=args.partial))


def _tell(exported: "Exported") -> None:
    print(*exported.remarks, sep="\n")
    if exported.path:
        print(f"Wrote {exported.path}\n{exported.next_step}".rstrip(), end="\n\n")


def _add_marks(args: argparse.Namespace) -> None:
    """Take in marks from elsewhere: a platform's quiz, a paper or a report."""
    from autograder.classroom.term.added import add_marks

    options = {"out_of": args.out_of, "column": args.column}
    print(*add_marks(args.root, args.name, args.sheet, **options), sep="\n")
    print(f"For the term's sheet: {pasteable('fa-grade', 'export', args.root)}")


def _quiz(args: argparse.Namespace) -> None:
    """Draw a quiz that differs for each student, for Moodle, Canvas and paper."""
    from autograder.classroom.quizzes import choosing, making, steps

    if args.list or args.preview:
        chosen = making.on_offer(args.root, args.name, args.chapters, args.families)
        print(*choosing.listing(chosen), sep="\n")
        if args.preview:
            page = making.preview(args.root, chosen, args.language)
            print(f"\nExamples: {page.resolve().as_uri()}")
        return
    if not args.name:
        example = pasteable("fa-grade", "quiz", args.root, "week3", "--chapters", "03")
        raise InputError(f"Give the quiz a name, before the options: {example}")
    options = {"variants": args.variants, "spare": args.spare, "class_list": args.roster}
    options["language"] = args.language
    out, remarks = making.make_quiz(args.root, args.name, args.chapters, args.families, **options)
    print(*remarks, steps.next_steps(args.root, out), sep="\n")


def _build(args: argparse.Namespace) -> int:
    """Regenerate course/*/exercises.ipynb from the masters, and update the translations."""
    from autograder.classroom.build import build
    from autograder.notebooks.masters import find_chapters
    from autograder.translation import catalogues

    chapters = find_chapters(args.chapters)
    stale = build(chapters, check=args.check)
    for path in stale:
        print(f"{'Out of date:' if args.check else 'Wrote'} {path}")
    if not stale:
        print("The student copies are up to date.")
    problems = list(catalogues.build(chapters if args.chapters else (), check=args.check))
    print(*problems or ["The translations are up to date."], sep="\n")
    return int(args.check and bool(stale or problems))
