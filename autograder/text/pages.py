"""A lesson, a master, a student's copy or a Markdown page in another language.

Each is made when it is asked for. A passage that has no translation stays in English.
"""

from __future__ import annotations

import copy
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.text.passages import Rewrite, rewrite_code, rewrite_markdown
from autograder.text.whereabouts import SOLUTIONS
from fa_teach.language import ENGLISH, LOCALE, read_translations

if TYPE_CHECKING:  # every check imports this module, and need not wait for nbformat
    from nbformat import NotebookNode

PAGES = "pages"  # stands for the chapter of the map, the glossary and the formula sheet
LANGUAGE = "fa_teach_language"  # in the metadata of a notebook that is not in English


def public_catalogue(language: str, chapter: str) -> Path:
    return LOCALE / language / "course" / f"{chapter}.po"


def secret_catalogue(language: str, chapter: str) -> Path:
    """It has explanations and model answers, so it is kept with the masters."""
    return SOLUTIONS / "locale" / language / f"{chapter}.po"


def translate_markdown(text: str, chapter: str, language: str) -> str:
    return text if language == ENGLISH else rewrite_markdown(text, _translator(chapter, language))


def translate_notebook(notebook: NotebookNode, chapter: str, language: str) -> NotebookNode:
    """Its cells, their ids, their outputs and all the code that students see stay as they are."""
    if language == ENGLISH:
        return notebook
    translated = rewrite_notebook(notebook, _translator(chapter, language))
    translated.metadata[LANGUAGE] = language
    return translated


def rewrite_notebook(notebook: NotebookNode, rewrite: Rewrite) -> NotebookNode:
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = rewrite_markdown(cell.source, rewrite)
        elif cell.cell_type == "code":
            cell.source = rewrite_code(cell.source, rewrite)
    return notebook


@cache
def _translator(chapter: str, language: str) -> Rewrite:
    paths = public_catalogue(language, chapter), secret_catalogue(language, chapter)
    forms = read_translations(path for path in paths if path.exists()).forms
    return lambda passage, secret: forms.get(passage, [passage])[0]
