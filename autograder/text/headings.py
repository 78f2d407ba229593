"""The section to reread, which is stored in English, in the reader's language."""

import re

from autograder.text.pages import translate_markdown
from autograder.text.sections import SECTION
from fa_teach.commands.copies import COURSE
from fa_teach.language import ENGLISH, current, listed, tr


def section(heading: str, chapter: str) -> str:
    """As the lesson itself words the heading. `chapter` is its number."""
    lesson = next(COURSE.glob(f"{chapter}_*"), COURSE / chapter).name
    for level in ("## ", "### "):
        translated = translate_markdown(level + heading, lesson, current()).removeprefix(level)
        if translated != heading:
            break
    return tr('"{heading}" in lesson {chapter}', heading=translated, chapter=chapter)


def sections(reread: str) -> str:
    """An instructor's own words, which name no section of the course, stay as they are."""
    found = re.findall(SECTION, reread)
    if current() == ENGLISH or not found:
        return reread
    return listed(section(heading, chapter) for heading, chapter in found)
