"""A learner's first two days in JupyterLab. Set FA_SCREENSHOTS to a folder to keep pictures."""

import re
from urllib.parse import urlsplit

import nbformat
import pytest
from lab_driver import Lab, picture, serving
from playwright.sync_api import expect

from fa_teach.commands.copies import ORIGINALS

START = ["fa-teach", "start", "我的 course", "--"]
EXERCISES = "03_loadings/exercises.ipynb"


@pytest.mark.slow
def test_from_the_start_page_to_marks_and_back_the_next_day(page, tmp_path):
    errors, hosts, folder = [], set(), tmp_path / START[2]
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    lab = Lab(page)
    with serving(START, tmp_path, tmp_path) as address:
        page.goto(address)
        the_first_lesson_opens(lab)
        links_lead_through_the_map_to_a_lesson(lab)
        a_slider_redraws(lab)
        an_exercise_is_diagnosed_hinted_and_passed(lab)
        run_all_goes_past_slips_to_the_marks_of_unsaved_work(lab)
        reread_leads_to_the_heading(lab)
        page.goto("about:blank")
    for copy in [folder / EXERCISES, folder / ORIGINALS / EXERCISES]:  # now an earlier edition
        copy.write_bytes(copy.read_bytes().replace(b"Communalities in numpy", b"A misprint"))
    with serving(START, tmp_path, tmp_path) as address:
        page.goto(address)
        the_new_edition_is_taken(lab, folder)
        the_lesson_is_where_it_was_left(lab)
        a_renamed_notebook_is_marked_with_the_answers_carried_over(lab)
    assert errors == []
    assert hosts <= {"127.0.0.1", None}


def the_first_lesson_opens(lab):
    lab.turn_to("Where you are")
    lab.document.get_by_role("link", name="Read lesson 00").click()
    lab.turn_to("Start here")
    lab.wait_for_kernel()
    expect(lab.page.locator(".jp-Dialog, .Toastify__toast")).to_have_count(0)
    picture(lab.page, "start")


def links_lead_through_the_map_to_a_lesson(lab):
    lab.cell("Chapter 00:").get_by_role("link", name="Course map").click()
    lab.turn_to("map")
    picture(lab.page, "map")
    lab.document.get_by_role("link", name="What the loadings mean").first.click()
    lab.turn_to("What the loadings mean")
    derivation = lab.cell("A loading is a covariance")
    expect(derivation.locator("mjx-container[display=true]")).to_have_count(2)
    expect(lab.document.locator("mjx-merror")).to_have_count(0)
    picture(lab.page, "formulas")


def a_slider_redraws(lab):
    lab.wait_for_kernel()
    lab.run_all()
    slider = lab.cell("widgets.explore")
    image = slider.locator("img.widget-image")
    before = image.get_attribute("src")
    readout = slider.locator(".widget-readout")
    for _ in range(5):  # on a busy machine, a key pressed just after Run All can be lost
        slider.locator(".noUi-handle").press("ArrowRight")
        lab.page.wait_for_timeout(2000)
        if "40" not in readout.inner_text():
            break
    expect(readout).to_contain_text("35")
    expect(image).not_to_have_attribute("src", before)
    expect(image).to_be_visible()
    picture(lab.page, "slider")
    lab.menu("File", "Save Notebook")


def an_exercise_is_diagnosed_hinted_and_passed(lab):
    lab.cell("Chapter 03:").get_by_role("link", name="Exercises").click()
    lab.turn_to("Exercises")
    lab.wait_for_kernel()
    lab.run("fa.notebook.set_up()")

    question = lab.cell("A communality of 0.75").locator(".jp-RenderedMarkdown")
    first, second = question.get_by_text("Test each"), question.get_by_text("Imagine a test")
    expect(first).to_be_hidden()
    question.get_by_text("Hint", exact=True).click()
    expect(first).to_be_visible()
    expect(second).to_be_hidden()

    def reply_to(axis):
        lab.run("def communality", f"def communality(A):\n    return (A**2).sum(axis={axis})")
        lab.run('check("communality"')
        return lab.cell('check("communality"').locator(".jp-OutputArea")

    wrong = reply_to(axis=0)
    expect(wrong).to_contain_text("sums down the columns")
    expect(wrong).to_have_text(re.compile(r"✗ Not right yet.*in lesson 03\.\s*$", re.DOTALL))
    expect(wrong).not_to_contain_text("Traceback")
    picture(lab.page, "diagnosis")
    expect(reply_to(axis=None)).to_contain_text("worked with other numbers")
    expect(wrong.get_by_text("Square each loading")).to_be_hidden()
    wrong.locator("summary").click()
    wrong.get_by_text("Square each loading").scroll_into_view_if_needed()
    picture(lab.page, "worked")
    expect(reply_to(axis=1)).to_contain_text("✓ Correct.")


def run_all_goes_past_slips_to_the_marks_of_unsaved_work(lab):
    lab.type('student_id = ""', 'student_id = "王五"')
    lab.type("meaning_of_communality = ...", "meaning_of_communality = [b, d]")
    lab.type("meaning_of_loading = ...", 'meaning_of_loading = ["a"]')
    working = 'survey["h2"] = (survey**2).sum(axis=1)\nspecific_variances = 1 - survey["h2"]'
    lab.type("specific_variances = ...", working)
    lab.type("flawed_review = ...", 'flawed_review = "B"')
    box = lab.cell("Double-click here")
    expect(box).to_have_class(re.compile("fa-written-answer"))
    picture(lab.page, "written-answer")
    box.locator(".jp-RenderedMarkdown").dblclick()
    lab.type("Double-click here", "Two things matter to the staff.")
    lab.menu("Run", "Run All Cells")

    marks = marks_shown(lab)
    for line in ["numpy: 2 of 2", "leave over: 2 of 2", "mistake: 2 of 2", "0.92: 0 of 1"]:
        expect(marks).to_contain_text(line)
    expect(marks).to_contain_text('You missed "e"')
    expect(marks).to_contain_text("Two shares for one factor: not answered")
    expect(marks).to_contain_text("Rubric")
    expect(marks.locator("mjx-container").first).to_be_attached()
    expect(marks.locator("mjx-merror")).to_have_count(0)
    for name, text in [("marks-top", "Progress"), ("marks-end", "Two shares")]:
        marks.get_by_text(text).first.evaluate("line => line.scrollIntoView()")
        picture(lab.page, name)


def marks_shown(lab):
    marks = lab.cell("show_marks()").locator(".jp-OutputArea")
    expect(marks).to_contain_text("6 of 14 points")
    return marks


def reread_leads_to_the_heading(lab):
    marks_shown(lab).get_by_role("link", name="Along a row").click()
    lab.turn_to("03 · What the loadings mean")
    expect(lab.document.locator("h2", has_text="Along a row")).to_be_in_viewport()
    lab.page.wait_for_timeout(3000)  # the place is saved a moment after the scrolling stops
    tabs = lab.page.locator(".lm-DockPanel-tabBar .lm-TabBar-tabLabel", has_text=".ipynb")
    numbers = tabs.evaluate_all("tabs => tabs.map(t => getComputedStyle(t, '::before').content)")
    assert numbers == ["none", '"00 "', '"03 "', '"03 "']


def the_new_edition_is_taken(lab, folder):
    expect(lab.page.locator(".jp-Dialog")).to_contain_text(EXERCISES)
    picture(lab.page, "new-edition")
    lab.page.get_by_role("button", name="Take the new edition").click()
    expect(lab.page.locator(".jp-Dialog")).to_contain_text("You now have the new edition")
    lab.page.get_by_role("button", name="Ok", exact=True).click()
    [kept] = folder.glob(f"earlier_editions/*/{EXERCISES}")
    assert "A misprint" in str(nbformat.read(kept, as_version=4))


def the_lesson_is_where_it_was_left(lab):
    lab.turn_to("Where you are")
    expect(lab.document).to_contain_text("6 of 14 points")
    expect(lab.page.locator(".lm-TabBar-tab.jp-mod-current")).to_have_text("progress.ipynb")
    picture(lab.page, "progress")
    lab.tab("03", "lesson.ipynb").click()
    lab.turn_to("03 · What the loadings mean")
    expect(lab.document.locator("h2", has_text="Along a row")).to_be_in_viewport()
    picture(lab.page, "next-day")
    lab.page.mouse.wheel(0, 100)
    expect(lab.cell("widgets.explore")).to_contain_text("Run this cell in Jupyter to explore")


def a_renamed_notebook_is_marked_with_the_answers_carried_over(lab):
    lab.tab("03", "exercises.ipynb").click()
    lab.turn_to("03 · Exercises")
    expect(lab.cell("3. Communalities in numpy")).to_be_visible()
    lab.wait_for_kernel()
    lab.menu("File", "Rename Notebook…")
    lab.page.locator(".jp-Dialog input").fill("homework 3.ipynb")
    lab.page.keyboard.press("Enter")
    lab.run("show_marks()")
    expect(marks_shown(lab)).to_contain_text("homework 3.ipynb")
