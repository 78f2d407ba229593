"""Every question of every chapter: right answers pass, and nothing else does."""

import pickle
import re
from functools import cache

import nbformat
import numpy as np
import pytest
from worksheet import CHANGES, Worksheet, run

import fa_teach as fa
from autograder import Mistake, NotAnswered
from autograder.answers import given
from autograder.checks import checking
from autograder.notebooks import masters

sheet_of, attempts_of = cache(Worksheet), cache(masters.attempts)
CHAPTERS = masters.chapters()
QUESTIONS = [(chapter, name) for chapter in CHAPTERS for name in sheet_of(chapter).questions]
PERSONAL = [(chapter, name) for chapter, name in QUESTIONS if name in sheet_of(chapter).personal]
FUNCTIONS = [
    (chapter, name)
    for chapter, name in QUESTIONS
    if f"def {name}(" in sheet_of(chapter).sources[f"{name}_answer"]
]
CHOICES = [(chapter, name) for chapter, name in QUESTIONS if checking.find(name).form_only]
IDS = [f"2027{number:04}" for number in range(198)] + ["王五", "Doe, Jr"]
FORBIDS_LIBRARY = re.compile(r"(not|without) `fa_teach`|numpy alone")
JUNK = [np.nan, [np.nan] * 2, np.full((3, 3), np.nan), np.inf, "?", [], {}, object(), [[1], [1, 2]]]


def each(pairs):
    """One test a question. A chapter's tests share a worker, and so its solved worksheets."""
    cases = [pytest.param(*pair, marks=pytest.mark.xdist_group(pair[0])) for pair in pairs]
    return pytest.mark.parametrize(("chapter", "name"), cases)


def attempts(chapter, name, right):
    return [attempt for attempt in attempts_of(chapter)[name] if attempt.right == right]


def some_ids(chapter, name):
    return [None, *IDS[:12]] if (chapter, name) in PERSONAL else [None]


def earns(sheet, name, namespace):
    try:
        sheet.mark(name, namespace)
    except Mistake:
        return False
    return True


@each(QUESTIONS)
def test_the_master_and_another_right_answer_pass_in_silence(chapter, name, capsys):
    sheet, others = sheet_of(chapter), attempts(chapter, name, right=True)
    assert others, 'The hidden tests need a "# Right:" attempt.'
    for student_id in some_ids(chapter, name):
        sheet.mark(name, sheet.solved(student_id))
        for attempt in others:
            sheet.mark(name, sheet.answered(name, attempt.code, student_id))
    assert capsys.readouterr().err == ""


@each(QUESTIONS)
def test_plausible_wrong_answers_fail_each_with_its_own_diagnosis(chapter, name):
    sheet, causes = sheet_of(chapter), set()
    for attempt in attempts(chapter, name, right=False):
        with pytest.raises(Mistake) as caught:
            sheet.mark(name, sheet.answered(name, attempt.code))
        assert attempt.says and attempt.says in caught.value.cause
        assert f"lesson {chapter[:2]}" in caught.value.reread
        causes.add(caught.value.cause)
    assert len(causes) >= 2, 'The hidden tests need two "# Wrong:" attempts with different causes.'


@each(QUESTIONS)
def test_the_students_copy_is_unanswered(chapter, name):
    blank = masters.cells_by_id(masters.read_master(chapter, masters.COURSE))
    sheet = sheet_of(chapter)
    assert blank[name].source == sheet.sources[name].splitlines()[0]
    with pytest.raises(NotAnswered):
        sheet.mark(name, sheet.answered(name, blank[f"{name}_answer"].source))


@each(QUESTIONS)
def test_nan_and_junk_get_a_diagnosis_and_no_marks(chapter, name):
    sheet = sheet_of(chapter)
    for junk in JUNK:
        for answer in (junk, lambda *_, junk=junk: junk):
            assert not earns(sheet, name, sheet.solved() | {name: answer})


@each(FUNCTIONS)
def test_memorising_the_visible_check_earns_nothing(chapter, name):
    sheet, memory = sheet_of(chapter), {}
    solution = sheet.solved()[name]

    def learn(*args):
        return memory.setdefault(pickle.dumps(args), solution(*args))

    def recite(*args):
        return memory.get(pickle.dumps(args), next(iter(memory.values())))

    sheet.check(name, sheet.solved() | {name: learn})
    assert not earns(sheet, name, sheet.solved() | {name: recite})


@each(FUNCTIONS)
def test_fa_teach_may_be_called_unless_the_prompt_forbids_it(chapter, name):
    sheet = sheet_of(chapter)
    solution = sheet.solved()[name]

    def borrower(*args):
        fa.max_factors(5)
        return solution(*args)

    allowed = not FORBIDS_LIBRARY.search(sheet.prompt(name))
    assert earns(sheet, name, sheet.solved() | {name: borrower}) == allowed


@each(PERSONAL)
@pytest.mark.parametrize("ids", [IDS[:20], pytest.param(IDS[20:], marks=pytest.mark.slow)], ids=len)
def test_each_of_200_students_has_an_answer(chapter, name, ids):
    sheet = sheet_of(chapter)
    assert all(earns(sheet, name, sheet.solved(student_id)) for student_id in ids)


@pytest.mark.slow
@each(PERSONAL)
def test_a_classmates_answer_usually_fails(chapter, name):
    sheet = sheet_of(chapter)
    copies = [
        earns(sheet, name, sheet.solved(me) | {name: sheet.solved(classmate)[name]})
        for me, classmate in zip(IDS[:40], IDS[1:], strict=False)
    ]
    assert np.mean(copies) <= 0.5


@each(PERSONAL)
def test_nothing_done_to_a_table_changes_the_key(chapter, name):
    sheet = sheet_of(chapter)
    for table in checking.find(name).given:
        for change in CHANGES:
            namespace = sheet.solved()
            run(f"{table} = {table}.copy()\n{change.format(table=table)}", namespace)
            sheet.check(name, namespace)


@each(CHOICES)
def test_the_visible_check_of_a_choice_says_the_same_whatever_is_chosen(chapter, name, capsys):
    sheet, replies = sheet_of(chapter), set()
    for attempt in attempts_of(chapter)[name]:
        namespace = sheet.answered(name, attempt.code)
        capsys.readouterr()
        sheet.check(name, namespace)
        replies.add(capsys.readouterr().out)
    assert len(replies) == 1


@each(QUESTIONS)
def test_a_question_explains_its_solution_and_points_to_a_real_section(chapter, name):
    assert len(sheet_of(chapter).questions[name].explanation.split()) >= 15
    lesson = nbformat.read(masters.COURSE / chapter / "lesson.ipynb", as_version=4)
    prose = "\n".join(cell.source for cell in lesson.cells if cell.cell_type == "markdown")
    check, headings = checking.find(name), re.findall(r"^#+ (.*)", prose, flags=re.MULTILINE)
    assert {check.section, *check.section_for.values()} <= set(headings)
    assert "".join([check.section, *check.section_for.values()]).isascii(), (
        "JupyterLab's links fail"
    )


@each(QUESTIONS)
def test_a_check_names_the_personal_tables_that_its_test_reads(chapter, name):
    sheet = sheet_of(chapter)
    tables, named = set(given.originals(sheet.solved())), set(checking.find(name).given)
    assert named <= tables
    assert bool(named) == ((chapter, name) in PERSONAL)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_chapter_has_hints_and_rubrics(chapter):
    sheet = sheet_of(chapter)
    hinted = [cell for cell in sheet.master.cells if "<summary>Hint" in cell.source]
    assert len(hinted) >= len(sheet.questions)
    written = [question for question in masters.questions(sheet.master) if question.by_hand]
    assert all("Rubric" in question.explanation for question in written)
