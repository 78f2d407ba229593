"""Link a section to reread to its heading in the lesson."""

import html
from urllib.parse import quote

from autograder.text import headings
from autograder.text.sections import SECTION
from autograder.text.whereabouts import in_colab
from fa_teach.commands.copies import COURSE
from fa_teach.language import ENGLISH, current, listed, tr


def linked(reread: str, course: str = "..") -> str:
    """HTML in which each section links to its heading, given the address of the course folder.

    >>> linked('"Summary" in lesson 03')
    '<a href="../03_loadings/lesson.ipynb#Summary">"Summary" in lesson 03</a>'
    """
    folders = {
        lesson.parent.name[:2]: lesson.parent.name for lesson in COURSE.glob("*/lesson.ipynb")
    }

    def link(heading: str, chapter: str, words: str) -> str:
        if chapter not in folders or in_colab():  # where no notebook can link to another
            return words
        anchor = quote(html.unescape(heading).replace(" ", "-"), safe=":,?")
        return f'<a href="{course}/{folders[chapter]}/lesson.ipynb#{anchor}">{words}</a>'

    if current() == ENGLISH or not (found := SECTION.findall(reread)):
        escaped = html.escape(reread, quote=False)
        return SECTION.sub(lambda named: link(named[1], named[2], named[0]), escaped)
    return listed(
        link(heading, chapter, html.escape(headings.section(heading, chapter), quote=False))
        for heading, chapter in found
    )


def advice(reread: str) -> tuple[str, str]:
    """The sentence that says what to reread: as plain text, and with its links."""
    plain, marked_up = headings.sections(reread), linked(reread)
    return tr("Reread {section}.", section=plain), tr("Reread {section}.", section=marked_up)
