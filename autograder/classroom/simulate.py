"""Made-up submissions, from a master's own solutions and the attempts listed in it."""

import ast
import json
import random
import re
from collections.abc import Mapping
from pathlib import Path

from autograder.classroom import build
from autograder.engine import names
from autograder.notebooks import masters
from autograder.text import markers

_ESSAYS = [
    "*A simulated answer.* I went by the largest loadings, and by $h_i^2 = \\sum_j a_{ij}^2$.",
    "*A simulated answer.* The model says that $R = AA' + D$, so the factors explain it all.",
    "*A simulated answer.* I am not sure, but a loading of $-0.7$ seems as strong as $0.7$.",
]


class Simulator:
    """Writes one chapter's notebooks as the JSON that a student would save."""

    def __init__(self, chapter: str, solutions: Path = masters.SOLUTIONS) -> None:
        master = masters.read_master(chapter, solutions)
        cells = masters.cells_by_id(master)
        self.questions = masters.questions(master)
        self.attempts = masters.attempts(chapter, solutions)
        self.blank = build.student_text(chapter, solutions)
        self.solved = {
            name: _ESSAYS[0] if question.by_hand else _without_placeholder(cells[name].source)
            for question in self.questions
            for name in question.answer_cells
        }

    def answers(self, rng: random.Random, skill: float) -> dict[str, str]:
        """Sources by answer cell. `skill` is about the chance that an answer is right."""
        chosen = {}
        for question in self.questions:
            attempts = self.attempts.get(question.name, [])
            right = [attempt for attempt in attempts if attempt.right]
            wrong = [attempt for attempt in attempts if not attempt.right]
            for name in question.answer_cells:
                if rng.random() < (1 - skill) / 6:
                    continue
                if question.by_hand:
                    chosen[name] = rng.choice(_ESSAYS)
                elif wrong and rng.random() > skill:
                    (slip,) = rng.choices(wrong, [2.0**-i for i in range(len(wrong))])
                    chosen[name] = self.source(name, slip)
                else:
                    other = rng.choice([None, *right])
                    chosen[name] = self.source(name, other) if other else self.solved[name]
        return chosen

    def source(self, cell: str, attempt: masters.Attempt) -> str:
        """The attempt, after those of the solution's statements that it relies on."""
        lines, needed = [attempt.code], names.read_by(names.parse(attempt.code).body)
        for statement in reversed(names.parse(self.solved[cell]).body):
            if needed.intersection(names.defined_by(statement)):
                lines.insert(0, ast.unparse(statement))
                needed |= names.read_by([statement])
        return "\n".join(lines)

    def notebook(self, student_id: str, answers: Mapping[str, str]) -> dict:
        notebook = json.loads(self.blank)
        sources = {**answers, masters.ID_CELL: f"{masters.ID_CELL} = {student_id!r}"}
        for cell in notebook["cells"]:
            name = cell["metadata"].get("nbgrader", {}).get("grade_id")
            cell["source"] = sources.get(name, "".join(cell["source"]))
        return notebook


def _without_placeholder(source: str) -> str:
    solution = markers.solved(source)
    return re.sub(r"^(?: +return|\w[\w, ]* =) \.\.\.$\n?", "", solution, flags=re.M).strip()
