"""Simulated students who write an essay anywhere between its question and the next."""

import copy
import re
from uuid import UUID

from nbformat import NotebookNode

from autograder.notebooks import masters
from autograder.notebooks.cells import grade_id, is_written

WORDS = ["pay", "trust", "loads", "high", "factor", "seems", "item", "money", "因子", "0.81"]
SENTENCE = re.compile(r"Said\d+ [^.。]*(?:\.\d[^.。]*)*[.。]")  # as `Student.say` makes them


class Student:
    """Each method named in HABITS is one thing that a person does in a notebook's editor."""

    def __init__(self, handed_out, rng):
        self.notebook, self.rng = copy.deepcopy(handed_out), rng
        self.cells = self.notebook.cells
        (self.box,) = filter(is_written, self.cells)
        at = self.cells.index(self.box)
        self.question, self.next = self.cells[at - 1], self.cells[at + 1]
        self.is_last = not any(map(grade_id, self.cells[at + 1 :]))

    def write(self):
        self.rng.choice([self.fill_the_box, self.fill_the_box, self.label_the_box, list])()
        for habit in self.rng.sample(HABITS, self.rng.randint(1, 4)):
            habit(self)
        return self

    def sentences(self):
        """What a reader of the notebook finds, in order, once each."""
        return list(dict.fromkeys(SENTENCE.findall("\n".join(c.source for c in self.cells))))

    def say(self):
        words = " ".join(self.rng.choices(WORDS, k=self.rng.randint(2, 9)))
        return f"Said{self.rng.randrange(10**9)} {words}{self.rng.choice('..。')}"

    def paragraph(self):
        return self.rng.choice([" ", "\n", "\n\n"]).join(self.say() for _ in range(2))

    def fill_the_box(self):
        self.box.source = self.paragraph()

    def label_the_box(self):
        self.box.source = "My answer:"

    def add(self, kind, source, at=None):
        if at is None:
            at = self.rng.randint(self.index(self.question) + 1, self.index(self.next))
        self.cells.insert(at, self.new(kind, source, {}))

    def new(self, kind, source, metadata):
        cell_id = str(UUID(int=self.rng.getrandbits(128)))
        cell = NotebookNode(cell_type=kind, source=source, id=cell_id)
        cell.metadata = NotebookNode(copy.deepcopy(metadata))
        return NotebookNode(cell, outputs=[], execution_count=None) if kind == "code" else cell

    def index(self, cell):
        return [other.id for other in self.cells].index(cell.id)

    def add_markdown(self):
        self.add("markdown", self.paragraph())

    def add_raw(self):
        self.add("raw", self.paragraph())

    def add_comments(self):
        self.add("code", f"# {self.say()}\n#{self.say()}" + self.rng.choice(["", "\nhalf = 0.5"]))

    def add_words_as_code(self):
        self.add("code", self.rng.choice(["{}", '"""{}"""', 'print("{}")']).format(self.say()))

    def add_at_the_end(self):
        self.add("markdown", self.say(), len(self.cells) if self.is_last else None)

    def split_the_box(self):
        half = self.new("markdown", self.paragraph(), self.box.metadata)
        self.cells.insert(self.index(self.box) + self.rng.randint(0, 1), half)

    def duplicate_the_box(self):
        twin = self.new("markdown", self.box.source, self.box.metadata)
        self.cells.insert(self.index(self.box) + 1, twin)

    def type_below_the_question(self):
        self.question.source += self.rng.choice(["\n\n", "\n", " ", ""]) + self.paragraph()

    def type_inside_the_question(self):
        self.question.source = self.question.source.replace("\n\n", f"\n\n{self.say()}\n\n", 1)

    def type_above_the_next_heading(self):
        if self.next.cell_type == "markdown":
            self.next.source = self.paragraph() + self.rng.choice(["\n\n", "\n"]) + self.next.source

    def turn_the_box_raw(self):
        self.box.cell_type = "raw"

    def strip(self, ids):
        self.notebook.metadata = NotebookNode()
        for cell in self.cells:
            cell.metadata = NotebookNode()
            if ids:
                del cell["id"]
        return self


HABITS = [
    Student.add_markdown,
    Student.add_raw,
    Student.add_comments,
    Student.add_words_as_code,
    Student.add_at_the_end,
    Student.split_the_box,
    Student.duplicate_the_box,
    Student.type_below_the_question,
    Student.type_inside_the_question,
    Student.type_above_the_next_heading,
    Student.turn_the_box_raw,
]


def others_words(answer):
    """What an answer holds besides the student's sentences, their label, and the placeholder."""
    rest = SENTENCE.sub("", answer).replace(masters.TEXT_STUB, "")
    return set(re.findall(r"\w+", rest)) - {"My", "answer", "half", "0", "5", "print"}
