"""A lesson's questions, its folded code, and the way back to it from the progress page."""

import re

import nbformat
import pytest
from lab_driver import Lab, picture, serving
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from playwright.sync_api import expect

from autograder.bank.drawing import named
from autograder.learner.asking import stored
from autograder.learner.history import History
from fa_teach.commands import copies

FAMILY = "best_explained_variable"
START = ["fa-teach", "start", "--"]


def write_lesson(path):
    """An untrusted one, with a question half-way down."""

    def prose(name):
        return [new_markdown_cell(f"{name} {k}\n\n" + "Words. " * 150) for k in range(8)]

    folded = {"jupyter": {"source_hidden": True}}
    set_up = "# Set-up\nimport fa_teach as fa\nfrom autograder import ask\nfa.notebook.set_up()"
    question = new_output("display_data", {"text/markdown": stored(named(FAMILY))})
    lesson = nbformat.read(path, 4)
    lesson.cells = [
        new_markdown_cell("# 03 · A short lesson"),
        new_code_cell(set_up, metadata=folded),
        *prose("Before"),
        new_code_cell(f'ask("{FAMILY}")', outputs=[question]),
        new_code_cell("# Figure: nothing\nprint('drawn' + '!')", metadata=folded),
        *prose("After"),
        new_markdown_cell("## Summary"),
    ]
    nbformat.write(lesson, path)


@pytest.mark.slow
def test_every_formula_fits_a_narrow_window(page, tmp_path):
    course, lab = tmp_path / "my-course", Lab(page)
    copies.copy_course(course)
    cells = [cell for path in course.glob("*/*.ipynb") for cell in nbformat.read(path, 4).cells]
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    formulas = re.findall(r"\$\$.*?\$\$", prose, re.DOTALL)
    lesson = nbformat.read(course / "03_loadings/lesson.ipynb", 4)
    lesson.cells = [new_markdown_cell("\n\n".join(["# Every formula", *formulas]))]
    nbformat.write(lesson, course / "03_loadings/lesson.ipynb")
    page.set_viewport_size({"width": 1100, "height": 900})
    with serving(START, tmp_path, tmp_path) as address:
        page.goto(address.replace("/?", "/lab/tree/03_loadings/lesson.ipynb?"))
        lab.turn_to("Every formula")
        drawn = lab.document.locator("mjx-container[display=true]")
        expect(drawn).to_have_count(len(formulas))
        expect(lab.page.locator(".jp-FileBrowser")).to_be_visible()
        page.evaluate("document.fonts.ready")
        hidden = drawn.evaluate_all("all => all.map(one => one.scrollWidth - one.clientWidth)")
    assert len(formulas) > 100
    assert [formula for formula, pixels in zip(formulas, hidden, strict=True) if pixels] == []


@pytest.mark.slow
def test_a_lesson_is_answered_left_untidily_and_returned_to(page, tmp_path):
    course, errors, lab = tmp_path / "my-course", [], Lab(page)
    copies.copy_course(course)
    write_lesson(course / "03_loadings/lesson.ipynb")
    page.on("pageerror", lambda error: errors.append(error))
    with serving(START, tmp_path, tmp_path) as address:
        page.goto(address)
        the_glossary_is_left_half_way_down(lab)
        lab.document.get_by_role("link", name="Continue lesson 03").click()
        lab.turn_to("A short lesson")
        lab.wait_for_kernel()
        page.wait_for_timeout(1000)
        expect(page.locator(".jp-mod-dirty")).to_have_count(0, timeout=500)
        a_question_is_read_then_answered(lab)
        run_all_keeps_the_place_and_the_folds(lab)
        a_restart_leaves_no_dead_buttons(lab)
        the_summary_makes_it_read(lab)
    assert History(course).standings[FAMILY].answered == 1

    with serving(START, tmp_path, tmp_path) as address:  # the old browser tab is still open
        for workspace in course.glob(".fa-teach/workspaces/*"):
            workspace.unlink()  # as when that tab keeps it for itself
        lab = Lab(page.context.new_page())
        lab.page.goto(address)
        lab.turn_to("Where you are")
        lab.tab("03", "lesson.ipynb").click()
        lab.turn_to("A short lesson")
        expect(lab.document.get_by_text("Answer and working")).to_be_in_viewport()
        lab.page.locator(".lm-TabBar-tab", has_text="glossary.md").click()
        expect(lab.page.locator(".jp-MarkdownViewer tr").nth(60)).to_be_in_viewport()
    assert errors == []


def the_glossary_is_left_half_way_down(lab):
    lab.turn_to("Where you are")
    lab.document.get_by_role("link", name="Glossary").click()
    row = lab.page.locator(".jp-MarkdownViewer tr").nth(60)
    row.wait_for()
    lab.page.wait_for_timeout(2000)
    row.evaluate("row => row.scrollIntoView({block: 'center'})")
    lab.page.wait_for_timeout(1000)
    lab.page.locator(".lm-TabBar-tab", has_text="progress.ipynb").click()


def a_question_is_read_then_answered(lab):
    question = lab.cell("Your turn")
    expect(question.get_by_text("The answer is")).to_be_hidden()
    lab.run("ask(")  # though the set-up cell has not been run
    question.get_by_role("button", name="B", exact=True).click()
    another = question.get_by_role("button", name="Another question")
    another.wait_for()
    picture(lab.page, "lesson-answered")
    another.evaluate("button => button.scrollIntoView()")
    another.click()
    expect(another).to_be_hidden()
    expect(question.get_by_text("Your turn")).to_be_in_viewport()


def run_all_keeps_the_place_and_the_folds(lab):
    lab.page.wait_for_timeout(1000)
    lab.run_all()
    expect(lab.document.get_by_text("drawn!")).to_be_in_viewport()
    expect(lab.document.get_by_role("button", name="Show the answer")).to_be_in_viewport()
    expect(lab.document.get_by_text("# Figure: nothing").first).to_be_visible()
    expect(lab.document.get_by_text("'drawn'")).to_be_hidden()


def a_restart_leaves_no_dead_buttons(lab):
    lab.menu("Kernel", "Restart Kernel…")
    lab.page.get_by_role("button", name="Confirm Kernel Restart").click()
    expect(lab.cell("Your turn")).to_contain_text("Run this cell")
    expect(lab.document.get_by_role("button", name="Show the answer")).to_have_count(0)
    lab.wait_for_kernel()


def the_summary_makes_it_read(lab):
    lab.cell("Summary")
    lab.page.wait_for_timeout(4000)
    lab.cell("Your turn")
    lab.page.wait_for_timeout(1000)
    lab.document.get_by_text("Progress", exact=True).click()
    lab.turn_to("Where you are")
    expect(lab.document).to_contain_text("Lessons read: 1 of")
    expect(lab.document).to_contain_text("Next: Do the exercises of chapter 03")
    lab.document.get_by_role("button", name="Show the answer").scroll_into_view_if_needed()
    picture(lab.page, "progress-practice")
