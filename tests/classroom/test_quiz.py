"""Make quizzes as an instructor does, and read the files back as their importers do."""

import base64
import csv
import json
import random
import re
import zipfile
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import mock_course as mock
import pytest
from bs4 import BeautifulSoup

from autograder import cli
from autograder.bank import Number, Variant, families
from autograder.classroom.folder import ClassFolder
from autograder.classroom.quizzes import choosing, making, platforms
from autograder.classroom.students import rosters
from autograder.classroom.students.class_lists import Person
from fa_teach.validation.advice import pasteable

# Each prompt shows what its answer must be, so no expected value comes from the product.
OWN = r"""
import pandas as pd
from autograder.bank import Chart, Choice, Number, Variant, family

@family("90", "SECRET_IDEA", "Summary", formulas=["Area: $A = \\pi r^2$"])
def square(rng):
    x = rng.randint(1100, 9000) / 1000
    table = pd.DataFrame({"$x$": [x]}, ["R&D 研发"])
    chart = Chart(pd.DataFrame({"y": [1, x]}).rename_axis("k"), "Height")
    slips = {"SECRET_SLIP: not $x$ itself.": x}
    return Variant(["If $0 < x$, what is $x^2$?", table, chart], Number(x * x, slips), "SECRET_WHY")

@family(90, "SECRET_IDEA", "Summary")
def largest(rng):
    *others, top = sorted(rng.choice(10_000, 4, replace=False))
    wrong = {f"n < {n}": f"SECRET_SLIP {n}" for n in others}
    return Variant("Which bound is the largest?", Choice(f"n < {top}", wrong), "SECRET_WHY")
"""
ROSTER = "学号,姓名\n001,李雷\n002,<b>Ann</b>\n003,=1+1\n"


@pytest.fixture
def root(tmp_path):
    root = mock.new_class(tmp_path)
    mock.download(root, {"families/own.py": OWN.encode(), "roster.csv": ROSTER.encode()})
    return root


def quiz(root, *options, name="期中 1"):
    assert cli.main(["quiz", str(root), name, *map(str, options)]) == 0
    return root / "quizzes" / name


@pytest.fixture
def out(root):
    return quiz(root, "--chapters", 90, "--variants", 12, "--roster", root / "roster.csv")


def soup(text):
    return BeautifulSoup(text, "html.parser")


def papers(out):
    return soup((out / "papers.html").read_bytes()).select(".paper")


def shown_x(page):
    return float(page.td.text)


def bound(option):
    return int(soup(option).text.removeprefix("n < "))


def test_moodle_gets_a_category_for_each_family_with_margins_slips_and_pictures(out):
    questions = list(ElementTree.parse(out / "moodle.xml").getroot())
    kinds = ["category", *["numerical"] * 12, "category", *["multichoice"] * 12]
    assert [question.get("type") for question in questions] == kinds
    assert questions[13].findtext("category/text") == "$course$/top/期中 1/02 largest"
    for question in questions[1:13]:
        page = soup(question.findtext("questiontext/text"))
        assert r"If \(0 < x\), what is \(x^2\)?" in page.text and "R&D 研发" in page.text
        shown, right, slip, *_, other = question.findall("answer")
        assert [a.get("fraction") for a in (shown, right, slip, other)] == ["100", "100", "0", "0"]
        assert re.fullmatch(r"\d+\.\d\d", shown.findtext("text"))  # "The correct answer is"
        assert float(right.findtext("text")) == pytest.approx(shown_x(page) ** 2)
        assert float(slip.findtext("text")) == shown_x(page) and other.findtext("text") == "*"
        assert right.findtext("tolerance") == slip.findtext("tolerance") == "0.015"
        assert "SECRET_SLIP" in slip.findtext("feedback/text") and "SECRET" not in str(page)
        assert "SECRET_WHY" in question.findtext("generalfeedback/text")
        file = question.find("questiontext/file")
        assert page.img["src"] == f"@@PLUGINFILE@@/{file.get('name')}"
        assert ElementTree.fromstring(base64.b64decode(file.text)).tag.endswith("svg")
    for question in questions[14:]:
        marks = {bound(a.findtext("text")): a.get("fraction") for a in question.findall("answer")}
        assert [marks[n] for n in sorted(marks)] == ["0", "0", "0", "100"]
        assert question.findtext("showstandardinstruction") == "0"


def moodle_mark(question, typed):
    """As an English Moodle marks: commas and a unit are dropped, and the first match counts."""
    number = float(typed.replace(",", "").removesuffix("%"))
    for answer in question.iter("answer"):
        text, tolerance = answer.findtext("text"), float(answer.findtext("tolerance"))
        if text == "*" or abs(number - float(text)) <= tolerance + 1e-12:
            return answer.get("fraction") == "100"


def numerical_in_moodle(answer):
    pools = {families()[0]: [Variant("How much?", answer, "So much.")]}
    return ElementTree.fromstring(platforms.moodle_xml("quiz", pools))[1]


@pytest.mark.parametrize(
    "answer, right, wrong",
    [
        (Number(0.4512, {"a": 0.2}), "0.45 0.44 0,45 0,46 45% 45.1%", "0,47 0,20 -0,45 4.5 0,451"),
        (Number(-0.456, {}, decimals=3), "-0.456 -0,456 -45.6%", "0,456 -0,458 -46%"),
        (Number(4.25, {"a": 6}), "4.25 4,25", "4,28 42.5 6,00"),
        (Number(0.45, {"centimetres": 45}), "0.45", "45 44 46"),
        (Number(0.45, {"a": 20}), "0.45", "45"),
        (Number(0.02, {"a": 0.5}), "0.02", "1 2 3"),
        (Number(1, {"a": 2}, decimals=0), "1 1.0", "10 100"),
        (Number(55.2, {}, decimals=0, within=4), "55 55% 59", "60 0.55 552"),
    ],
)
def test_moodle_forgives_a_comma_or_per_cent_where_no_slip_could_gain(answer, right, wrong):
    question = numerical_in_moodle(answer)
    assert [typed for typed in right.split() if not moodle_mark(question, typed)] == []
    assert [typed for typed in wrong.split() if moodle_mark(question, typed)] == []


def test_in_every_family_moodle_marks_the_key_its_neighbours_and_the_slips_as_practice_does():
    answers = [family.draw(seed).answer for family in families() for seed in range(3)]
    for answer in (answer for answer in answers if isinstance(answer, Number)):
        question = numerical_in_moodle(answer)
        near = [answer.value + k * 10.0**-answer.decimals for k in range(-5, 6)]
        for typed in map(answer.rounded, [*near, *answer.slips.values()]):
            right = answer.judge(float(typed)).right
            assert moodle_mark(question, typed) == right
            assert right or not moodle_mark(question, typed.replace(".", ","))


def read_canvas(out):
    package = zipfile.ZipFile(out / "canvas.zip")

    def parsed(name):
        return ElementTree.fromstring(re.sub(rb' xmlns="[^"]+"', b"", package.read(name)))

    files = [file.get("href") for file in parsed("imsmanifest.xml").iter("file")]
    assert sorted([*files, "imsmanifest.xml"]) == sorted(package.namelist())
    assessment = parsed(files[0]).find("assessment")
    assert files[1] == f"{assessment.get('ident')}/assessment_meta.xml"
    return assessment.findall("section/section"), parsed(files[1]), files[2:]


def test_canvas_picks_one_variant_of_each_family_and_hides_the_results(out):
    (numbers, choices), settings, images = read_canvas(out)
    assert (settings.findtext("hide_results"), settings.findtext("available")) == (
        "always",
        "false",
    )
    for group in (numbers, choices):
        assert group.findtext(".//selection_number") == "1" and len(group.findall("item")) == 12
        for item in group.iter("item"):
            assert b"SECRET" not in ElementTree.tostring(item.find("presentation"))
            links = {link.get("linkrefid") for link in item.iter("displayfeedback")}
            assert links == {feedback.get("ident") for feedback in item.iter("itemfeedback")}
    for item in numbers.iter("item"):
        page = soup(item.findtext("presentation/material/mattext"))
        assert unquote(unquote(page.img["src"])) == "/equation_images/0 < x"
        assert page.select_one("img:not(.equation_image)")["src"] in images
        (accepted,) = item.findall(".//or")  # Canvas would give full marks for any other
        low, value, high = (
            Decimal(accepted.findtext(f".//var{k}")) for k in ["gte", "equal", "lte"]
        )
        assert float(value) == pytest.approx(shown_x(page) ** 2)
        assert high - value == value - low == Decimal("0.015")
        comment = item.findtext("itemfeedback[@ident='general_incorrect_fb']//mattext")
        assert f"If you got {shown_x(page):.2f}: SECRET_SLIP" in comment
    winners = set()
    for item in choices.iter("item"):
        options = {
            o.get("ident"): bound(o.findtext(".//mattext")) for o in item.iter("response_label")
        }
        assert list(options) == ["1001", "1002", "1003", "1004"]
        (right,) = item.findall(".//respcondition[setvar]//varequal")
        assert right.text == max(options, key=options.get)
        winners.add(right.text)
        for ident in options.keys() - {right.text}:
            comment = item.findtext(f"itemfeedback[@ident='{ident}_fb']//mattext")
            assert f"SECRET_SLIP {options[ident]}<" in comment
    assert len(winners) > 1


def test_each_paper_differs_holds_no_key_and_is_marked_by_its_own(root, out):
    printed = papers(out)
    keys = list(csv.DictReader((out / "keys.csv").read_text("utf-8-sig").splitlines()))
    whose = ["李雷, 001", "<b>Ann</b>, 002", "=1+1, 003", "Paper 1", "Paper 2"]
    assert [paper.h1.text for paper in printed] == [f"期中 1: {name}" for name in whose]
    assert len({paper.ol.text for paper in printed}) == 5 and keys[4]["name"] == "'=1+1"
    sheets = soup((out / "keys.html").read_bytes()).select(".sheet")
    for paper, sheet, number, letter in zip(printed, sheets, keys[::2], keys[1::2], strict=True):
        given = [float(number[column]) for column in ["lowest", "answer", "highest"]]
        square = shown_x(paper) ** 2
        assert given == pytest.approx([square - 0.015, square, square + 0.015], abs=0.0051)
        options = [bound(option.decode_contents()) for option in paper.select("li")]
        assert letter["answer"] == "ABCD"[options.index(max(options))]
        assert [b.text for b in sheet.select("b")] == [number["answer"], letter["answer"]]
        ends = re.search(r"(\d+\.\d{3}) to (\d+\.\d{3})$", sheet.select(".value")[0].get_text(" "))
        assert [float(end) for end in ends.groups()] == given[::2]
        assert sheet.h1 == paper.h1 and "/ 2" in paper.select(".total")[0].text
        assert re.findall(r"\w+", paper.select(".boxes")[0].get_text(" ")) == [
            *["1", "2", "decimals"],
            *["2", "A", "B", "C", "D"],
        ]
        assert not paper.select(".boxes b")
    assert not re.search("SECRET|square|<!--", (out / "papers.html").read_text("utf-8"))
    secret = (root / "quiz-secret.txt").read_bytes().strip()
    assert not any(secret in path.read_bytes() for path in out.iterdir())


def test_it_is_the_same_again_but_not_under_another_name_or_secret(root, out):
    before = {path: path.read_bytes() for path in out.iterdir()}
    assert {path: path.read_bytes() for path in quiz(root).iterdir()} == before
    spare = papers(out)[-2].ol
    assert papers(quiz(root, "--chapters", 90, name="resit"))[0].ol != spare
    (root / "quiz-secret.txt").write_text("0" * 64)
    assert papers(quiz(root))[-2].ol != spare


def test_a_new_student_changes_no_paper_and_a_changed_quiz_keeps_its_old_keys(root, out):
    before = papers(out)
    (root / "roster.csv").write_text(ROSTER.replace("001", "000,New\n001"), encoding="utf-8")
    assert papers(quiz(root, "--roster", root / "roster.csv"))[1:] == before
    assert not (out / "earlier-1").exists()
    keys = (out / "keys.csv").read_bytes()
    assert papers(quiz(root, "--families", "largest"))[1].ol == before[0].ol
    assert (out / "earlier-1/keys.csv").read_bytes() == keys != (out / "keys.csv").read_bytes()


@pytest.mark.parametrize("first", [("{}@example.org",), ()])
@pytest.mark.parametrize("own_list", [False, True])
def test_students_keep_their_papers_and_rows_when_a_later_roster_numbers_them(
    root, first, own_list
):
    names, folder = ["Ann", "Bo", "Cy"], ClassFolder(root)
    people = [Person(name, tuple(one.format(name) for one in first)) for name in names]
    rosters.save(folder, rosters.Roster("first.csv", (), people))
    out = quiz(root, "--chapters", 90, "--spare", 0)
    before = [row[1:] for row in rows(out / "keys.csv")]
    type_a_mark(out / "marks.csv")

    numbered = [Person(name, (f"s{n}",)) for n, name in enumerate(names)]
    (root / "roster.csv").write_text("id,name\ns0,Ann\ns1,Bo\ns2,Cy\n", encoding="utf-8")
    if not own_list:
        rosters.save(folder, rosters.Roster("second.csv", (), numbered))
    for _ in range(2):
        quiz(root, *["--roster", root / "roster.csv"] * own_list)
        assert [row[1:] for row in rows(out / "keys.csv")] == before
        assert "s0" in papers(out)[0].h1.text
        assert not (out / "earlier-1").exists() and not (out / "marks-2.csv").exists()


def test_a_student_who_has_left_gets_no_new_paper_and_keeps_an_old_one(root):
    people = [Person(name, (name.lower(),)) for name in ("Ann", "Bo", "Cy")]
    rosters.save(ClassFolder(root), rosters.Roster("first.csv", (), people))
    keys = (quiz(root, "--chapters", 90, "--spare", 0) / "keys.csv").read_bytes()
    rosters.save(ClassFolder(root), rosters.Roster("second.csv", (), people[1:]))
    assert (quiz(root) / "keys.csv").read_bytes() == keys
    out, remarks = making.make_quiz(root, "next", ["90"], spare=0)
    assert len(papers(out)) == 2 and f"{making.NO_PAPER}:\n  Ann (ann)" in remarks
    assert "Ann" not in (out / "marks.csv").read_text(encoding="utf-8")


def test_the_class_roster_is_used_and_namesakes_get_different_papers(root):
    people = [Person("Li Wei", (), group=group) for group in "AB"]
    rosters.save(ClassFolder(root), rosters.Roster("list.csv", (), people))
    first, second = papers(quiz(root, "--chapters", 90, "--spare", 0))
    assert first.h1 == second.h1 and first.ol != second.ol


@pytest.mark.parametrize(
    "options, edit, message",
    [
        ("new", {}, "Choose the questions"),
        ("--chapters 90 new", {}, "Give the quiz a name"),
        ("../up --chapters 90", {}, "Name the quiz"),
        ("new --chapters 77", {}, "no questions on chapter 77"),
        ("new --families sqare", {}, "Did you mean square?"),
        ("new --chapters 90 --variants 0", {}, "at least 1"),
        ("new --chapters 90 --variants 999999", {}, "the limit is 100,000"),
        ("new --chapters 90", {"quiz-secret.txt": ""}, "Restore it"),
        ("old", {"quizzes/old/quiz.json": "[1]"}, "is damaged"),
        ("new --chapters 90", {"families/b.py": "def"}, "b.py, line 1"),
        ("new --chapters 90", {"families/b.py": OWN}, "another family is called square"),
        ("new --chapters 90", {"families/own.py": OWN.replace("x * x", "y")}, "line 11: NameError"),
        ("new --chapters 90", {"families/own.py": OWN.replace("/ 1000", "/ 1001")}, "Round column"),
    ],
)
def test_a_mistake_is_explained_and_writes_no_quiz(root, capsys, options, edit, message):
    mock.download(root, {name: text.encode() for name, text in edit.items()})
    assert cli.main(["quiz", str(root), *options.split()]) == 2
    assert message in capsys.readouterr().err and not (root / "quizzes/new").exists()


def test_a_lost_secret_is_not_replaced(root, out, capsys):
    (root / "quiz-secret.txt").unlink()
    assert cli.main(["quiz", str(root), out.name]) == 2
    assert "Restore it" in capsys.readouterr().err


def test_every_family_of_the_course_is_typeset_for_both_platforms(root):
    out = quiz(root, "--families", *(f.name for f in families()), "--variants", 2, "--spare", 1)
    groups, _, _ = read_canvas(out)
    assert len(groups) == len(families()) == len(papers(out)[0].select("section"))
    for text in (text.text for group in groups for text in group.iter("mattext")):
        assert len(text) < 16_384  # Canvas drops a longer question
        assert not re.search(r"[$\\]|\*\*|\|:?--", soup(text).text), text
    for text in ElementTree.parse(out / "moodle.xml").iterfind("question/questiontext/text"):
        assert "$" not in text.text
    for question in ElementTree.parse(out / "moodle.xml").iterfind("question[questiontext]"):
        says_how = "Type only the number" in question.findtext("questiontext/text")
        assert says_how == (question.get("type") == "numerical")
    for item in (item for group in groups for item in group.iter("item")):
        says_how = "Type only the number" in item.findtext("presentation/material/mattext")
        assert says_how == (item.findtext(".//fieldentry") == "numerical_question")


def test_it_prints_the_steps_to_one_attempt_with_no_review_and_to_the_marks(root, capsys):
    out = quiz(root, "--chapters", 90, "--variants", 1)
    said = " ".join(capsys.readouterr().out.split())
    assert "Attempts allowed, 1" in said and 'untick "The attempt"' in said
    assert pasteable("fa-grade", "add-marks", root, out.name, out / "marks.csv") in said
    assert "letter" not in said


def test_an_instructor_is_told_of_options_that_are_named_by_letters(root, capsys):
    lettered = OWN.replace('f"n < {top}"', '"Form C"')
    mock.download(root, {"families/own.py": lettered.encode()})
    quiz(root, "--chapters", 90, "--variants", 1)
    assert 'largest offers "Form C"' in capsys.readouterr().out


def asked_families(out):
    return json.loads((out / "quiz.json").read_bytes())["families"]


def test_a_formula_that_is_not_tested_is_given_once_on_paper_and_with_its_question_elsewhere(out):
    assert [paper.text.count("Area:") for paper in papers(out)] == [1] * 5
    prompts = ElementTree.parse(out / "moodle.xml").iterfind("question/questiontext/text")
    assert [r"\pi r^2" in prompt.text for prompt in prompts] == [True] * 12 + [False] * 12
    with zipfile.ZipFile(out / "canvas.zip") as package:
        assert sum(package.read(name).count(b"Area:") for name in package.namelist()) == 12


def test_a_retired_family_is_in_a_new_quiz_only_by_name(root):
    retired = OWN.replace('(90, "SECRET_IDEA", "Summary"', '(90, "Idea", "Summary", retired=True')
    (root / "families/own.py").write_text(retired, encoding="utf-8")
    assert asked_families(quiz(root, "--chapters", 90)) == ["square"]
    assert asked_families(quiz(root, "--families", "largest", name="b")) == ["largest"]


def test_the_same_command_gives_the_same_papers_after_the_bank_has_changed(root, monkeypatch):
    options = "--chapters", 3, "--variants", 1, "--spare", 1
    first = contents(out := quiz(root, *options))
    dropped, *others = (family for family in families() if family.name in asked_families(out))
    later = replace(dropped, retired=True), *others, replace(dropped, name="new")
    monkeypatch.setattr(choosing, "families", lambda: later)
    assert contents(quiz(root, *options)) == first
    record = json.loads(first["quiz.json"])
    del record["chapters"]  # as versions up to 0.3.0 wrote it
    (out / "quiz.json").write_text(json.dumps(record))
    assert contents(quiz(root, *options)) == first
    expected = [*(family.name for family in others), "new"]
    assert asked_families(quiz(root, *options, name="resit")) == expected
    quiz(root, "--families", *expected[:3], "--variants", 1, name="part")
    assert asked_families(quiz(root, *options, name="part")) == expected


def test_a_chinese_quiz_has_the_same_keys_and_is_remembered(root):
    english = contents(quiz(root, "--chapters", 3, "--variants", 2, "--spare", 3))
    out = quiz(root, "--language", "zh")
    chinese = contents(out)
    assert chinese["keys.csv"] == english["keys.csv"] and not (out / "earlier-1").exists()
    assert "答题卡" in chinese["papers.html"].decode() and "半角" in chinese["moodle.xml"].decode()
    assert contents(quiz(root)) == chinese
    ClassFolder(root).write_marker(language="zh")
    new = quiz(root, "--chapters", 3, "--variants", 1, "--spare", 1, name="new")
    assert "答题卡" in (new / "papers.html").read_text("utf-8")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def rows(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


def type_a_mark(path):
    """As Chinese Excel saves it."""
    typed = path.read_text("utf-8-sig").replace(",\n", ",2\n", 1).replace("001", "1")
    path.write_bytes(typed.encode("gb18030"))
    return path.read_bytes()


def enrol(root, *lines):
    (root / "roster.csv").write_text(ROSTER + "\n".join(lines), encoding="utf-8")
    return quiz(root, "--roster", root / "roster.csv")


def test_the_sheet_for_marks_has_a_row_for_each_named_paper_and_follows_the_quiz(root, out):
    named = [["001", "李雷", ""], ["002", "<b>Ann</b>", ""], ["003", "'=1+1", ""]]
    assert rows(out / "marks.csv") == [["student id", "name", "Mark (out of 2)"], *named]
    enrol(root, "004,New")
    quiz(root, "--families", "square")
    assert rows(out / "marks.csv")[0][2] == "Mark (out of 1)"
    assert rows(out / "marks.csv")[1:] == [*named, ["004", "New", ""]]
    assert list(out.rglob("marks*")) == [out / "marks.csv"]


def test_typed_marks_stay_and_late_students_get_a_sheet_of_their_own(root, out, capsys):
    first = type_a_mark(out / "marks.csv")
    assert list(quiz(root).glob("marks*")) == [out / "marks.csv"]
    assert rows(enrol(root, "004,Di") / "marks-2.csv")[1:] == [["004", "Di", ""]]
    assert not (enrol(root) / "marks-2.csv").exists()  # Di has left
    second = type_a_mark(enrol(root, "004,Di") / "marks-2.csv")
    capsys.readouterr()
    assert rows(enrol(root, "004,Di", "005,Ed") / "marks-3.csv")[1:] == [["005", "Ed", ""]]
    assert [contents(out)[name] for name in ["marks.csv", "marks-2.csv"]] == [first, second]
    assert len(re.findall(r"add-marks .*\.csv", capsys.readouterr().out)) == 3


def test_the_questions_cannot_change_under_typed_marks(root, out, capsys):
    type_a_mark(out / "marks.csv")
    before = contents(out)
    assert cli.main(["quiz", str(root), out.name, "--families", "square"]) == 2
    assert "another name" in capsys.readouterr().err and contents(out) == before


@pytest.mark.parametrize("file", ["papers.html", "keys.html", "keys.csv", "moodle.xml"])
def test_an_edited_file_stays_until_it_is_out_of_date_and_is_then_set_aside(
    root, out, capsys, file
):
    (out / file).write_bytes(edited := (out / file).read_bytes() + b"mine")
    assert contents(quiz(root))[file] == edited and not (out / "earlier-1").exists()
    quiz(root, "--spare", 3, "--variants", 13)
    assert contents(out / "earlier-1")[file] == edited and b"mine" not in contents(out)[file]
    assert re.search(f"moved to .*earlier-1: {file}", capsys.readouterr().out)


def test_a_file_open_in_excel_stops_the_run_before_anything_changes(root, out, capsys, monkeypatch):
    before, real_open = contents(out), Path.open

    def locked(path, mode="r", *args, **options):
        if path == out / "keys.csv" and mode != "rb":
            raise PermissionError
        return real_open(path, mode, *args, **options)

    monkeypatch.setattr(Path, "open", locked)
    assert cli.main(["quiz", str(root), out.name, "--families", "square"]) == 2
    assert "keys.csv is open" in capsys.readouterr().err and contents(out) == before


@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_edits_and_changes_loses_nothing_and_leaves_nothing_stale(root, seed):
    rng, edits = random.Random(seed), []
    for step in range(6):
        listed = rng.sample(["1,Al", "2,Bo", "3,Cy", "4,Di"], rng.randint(1, 4))
        (root / "roster.csv").write_text("\n".join(["student id,name", *listed]))
        options = ["--families", "largest", "--roster", root / "roster.csv", "--spare", 0]
        out = quiz(root, *options, "--variants", variants := rng.randint(1, 2))
        kept = [path.read_bytes() for path in out.rglob("*") if path.is_file()]
        assert all(any(edit in content for content in kept) for edit in edits)
        ids = [line[0] for line in listed]
        assert [paper.h1.text[-1] for paper in papers(out)] == ids
        assert [row[0] for row in rows(out / "keys.csv")[1:] if row[0].isdigit()] == ids
        assert (out / "moodle.xml").read_bytes().count(b"<name>") == variants
        on_sheets = [row[0] for sheet in out.glob("marks*") for row in rows(sheet)]
        assert all(on_sheets.count(student) == 1 for student in ids)
        path = rng.choice(sorted(path for path in out.glob("*.*") if path.name != "quiz.json"))
        edits.append(f"edit {step}\n".encode())
        path.write_bytes(path.read_bytes() + edits[-1])


def test_a_quiz_made_by_version_0_2_0_keeps_its_keys_and_loses_no_file(root):
    zipfile.ZipFile(Path(__file__).with_name("quiz-0.2.0.zip")).extractall(root)
    out = root / "quizzes/Week 3"
    mock.download(out, {"marks.csv": b"my own marks", "keys-new.csv": b"newer keys"})
    old = contents(out)
    new = contents(quiz(root, name="Week 3"))
    assert (new["keys.csv"], new["marks.csv"]) == (old["keys.csv"], old["marks.csv"])
    assert contents(out / "earlier-1") | {"marks.csv": new["marks.csv"]} == old
    assert "keys-new.csv" not in new and len(rows(out / "marks-2.csv")) == 4

    def asked(page, where):
        """Forms, sets and models were then named A to D, and are now named 1 to 4."""
        text = " ".join(part.get_text(" ") for part in page.select(where))
        return re.sub(r"(?<=\w )[A-D]\b", lambda m: str("ABCD".index(m[0]) + 1), text).split()

    where = "section > :not(.answer)"
    assert asked(soup(new["papers.html"]), where) == asked(soup(old["papers.html"]), where)
    pools = [ElementTree.fromstring(files["moodle.xml"]) for files in (old, new)]
    for was, now in zip(*(pool.iterfind("question[answer]") for pool in pools), strict=True):
        prompts = [asked(soup(q.findtext("questiontext/text")), "p, td") for q in (was, now)]
        assert prompts[1][: len(prompts[0])] == prompts[0]
        if was.get("type") == "numerical":
            assert moodle_mark(now, was.findtext("answer/text"))
        else:
            assert [a.attrib for a in was.iter("answer")] == [a.attrib for a in now.iter("answer")]
    assert contents(quiz(root, name="Week 3")) == new and not (out / "earlier-2").exists()
