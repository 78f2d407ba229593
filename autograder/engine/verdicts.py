"""Turn the way that a test ended into marks and a diagnosis that gives nothing away."""

from dataclasses import dataclass
from typing import Any, Literal

from autograder.answers import slips
from autograder.engine.outcome import Fault, Verdict, Wait
from autograder.engine.plan import Step
from autograder.engine.stops import Stop
from fa_teach.language import tr, tr_later

# How a cell ended: with no error; with a `Mistake`; on a placeholder; with a `NameError`; with a
# failed assertion; with another error; or with one that is the master's fault.
Ending = Literal["passed", "mistake", "unanswered", "undefined", "failed", "error", "fault"]


@dataclass(frozen=True)
class Report:
    """What the test runner says about a cell of the master."""

    defined: bool  # the student had defined every name that the cell needs
    visible_passed: bool
    output: str  # what the visible part showed
    data: dict[str, str]  # the data that it made, for the student's process
    numbers: list[float]  # those in the answers that the cell needs
    ending: Ending
    result: str  # the last value, as Jupyter would show it
    english: dict[str, str]  # of each of its texts, if they are in another language
    error: str = ""
    cause: str = ""  # this and the next two are the parts of a `Mistake`
    saw: str = ""
    reread: str = ""
    called: bool = False  # the student's code was called
    hidden_called: bool = False  # the hidden part called the student's code


FALSE = ("False", "np.False_")  # as Jupyter shows them
FAILED = ("wrong", "unanswered", "partial")  # the statuses of a test that finished and lost marks

_UNANSWERED = tr_later("The question was not answered.")
_UNDEFINED = tr_later("A name that the question asks for is not defined. Check its spelling.")
_CELL_ERROR = tr_later(
    "Your answer cell stopped with an error. Restart the kernel and run all cells to see it."
)
_WAITS = {
    Wait.PACKAGE: tr_later(
        "The answer's code uses a package that is not installed where it was marked."
    ),
    Wait.OUTSIDE: tr_later(
        "The answer's code needs a file, the keyboard, a program, a thread or the network, "
        "and could not use it where it was marked."
    ),
    Wait.LIMIT: tr_later(
        "The saved notebook shows a tick, but the code was stopped when it was marked."
    ),
    Wait.MISPLACED: tr_later(
        "The answer, or something that it needs, was typed outside its answer cell. "
        "A notebook is marked by running it once, from the top."
    ),
    Wait.UNREPRODUCED: tr_later(
        "The saved notebook shows a tick, but the check fails when the notebook is run from the "
        "top. A cell may have been changed or deleted after the check was run."
    ),
}


def from_report(step: Step, report: Report) -> Verdict:
    if report.ending == "fault" and step.kind == "test":
        raise Fault(f"The master's cell {step.name} cannot be run. {report.error}")
    if report.ending == "passed":
        return passed(step, report.result)
    if report.ending == "unanswered":
        cause = report.cause if step.kind == "given" else ""
        return Verdict("unanswered", 0, cause or tr(_UNANSWERED))
    saw = "" if report.visible_passed else report.saw or report.error
    return Verdict(
        "wrong", 0, report.cause or _general_cause(report), report.reread, saw, report.error
    )


def _general_cause(report: Report) -> str:
    """The diagnosis for a test that gave none of its own."""
    if report.ending == "undefined":
        return tr(_UNDEFINED)
    if report.ending == "failed":
        if report.visible_passed:
            return tr("The answer did not pass a hidden test.")
        return tr("The answer did not pass a visible test.")
    if report.visible_passed:
        return tr("A hidden test stopped with an error on this answer. Check its type and shape.")
    return tr("A visible test stopped with an error on this answer. Check its type and shape.")


def passed(step: Step, result: str) -> Verdict:
    """nbgrader's rule: a result that reads as a number, and is not negative, is the mark.

    Unlike nbgrader, which gives it full marks, we take False for a failure.
    """
    if step.kind != "test":
        return Verdict("right", step.points)
    if result in FALSE:
        return Verdict(
            "wrong", 0, tr("The answer did not pass a test."), detail="It ends in False."
        )
    try:
        points = float(result)
    except ValueError:
        points = step.points
    if points > step.points:
        raise Fault(f"The test {step.name} gave {points:g} points out of {step.points:g}.")
    if not 0 <= points < step.points:
        return Verdict("right", step.points)
    if points:
        return Verdict("partial", points, tr("The answer is partly right."))
    return Verdict("wrong", 0, tr("The answer earned no part of the marks."))


def unanswered() -> Verdict:
    return Verdict("unanswered", 0, tr(_UNANSWERED))


def stopped(reason: Stop) -> Verdict:
    return Verdict("stopped", 0, tr(reason.cause))


def cell_error(name: str, standard: str, message: str, source: str) -> Verdict:
    """What an error in an answer cell means for the tests that then find no answer."""
    # Python names the type "ellipsis" when code calculates with a placeholder, `...`.
    if standard == "NotImplementedError" or "ellipsis" in message:
        return unanswered()
    cause = slips.diagnose(standard, message, source) or tr(_CELL_ERROR)
    return Verdict("wrong", 0, cause, saw=_printable(f"{name}: {message}"))


def waiting(wait: Wait, saw: str = "", detail: str = "") -> Verdict:
    return Verdict("waiting", 0, tr(_WAITS[wait]), saw=saw, detail=detail, wait=wait)


def obstructed(reply: Any, secret: bool) -> Verdict | None:
    """The verdict if the student's process names an obstacle. A `secret` error is not shown."""
    match reply:
        case [Wait.PACKAGE | Wait.OUTSIDE as wait, str(error)]:
            return waiting(Wait(wait), "" if secret else _printable(error), _printable(error))
    return None


def misplaced(step: Step, first: Verdict, second: Verdict) -> Verdict:
    detail = (
        f"Run from the top, it earns {first.points:g} of {step.points:g}. "
        f"With the student's other cells run first, it earns {second.points:g}."
    )
    return waiting(Wait.MISPLACED, detail=detail)


def typed_beside() -> Verdict:
    """It may be the answer, or only a look at the data. Nothing here can tell."""
    cause = tr(
        "The answer cell is blank, but something was typed beside it. If that is the answer, it "
        "belongs in the answer cell."
    )
    return Verdict("waiting", 0, cause, wait=Wait.MISPLACED)


def unreproduced(found: Verdict) -> Verdict:
    saw = "\n".join(filter(None, [found.saw, found.cause]))
    wait = Wait.LIMIT if found.status == "stopped" else Wait.UNREPRODUCED
    return waiting(wait, saw, found.detail or saw)


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()
