"""Find the learner's copy of the course, and the chapter that a notebook belongs to."""

from pathlib import Path

from autograder import engine
from autograder.notebooks import masters
from fa_teach.commands.copies import ORIGINALS
from fa_teach.language import tr
from fa_teach.validation.errors import InputError

DEFAULT = "my-course"


def find_course(place: Path) -> Path:
    """The course folder, given itself, the folder that holds it, or any folder in it."""
    here = place.resolve()
    around = [here / DEFAULT, here, *here.parents] if here.is_dir() else []
    # Folders of old notebooks have chapters too, but only the course has the glossary.
    found = [folder for folder in around if masters.chapters(folder) or _is_copy(folder)]
    found.sort(key=lambda folder: not (folder / "glossary.md").exists())
    if not found:
        raise no_exercises(here)
    return found[0]


def _is_copy(folder: Path) -> bool:
    """Whether `fa-teach start` made it. Its exercises may all have been renamed since."""
    return (folder / ORIGINALS).is_dir()


def no_exercises(folder: Path) -> InputError:
    return InputError(
        tr(
            "There are no exercises in {folder}. Run this where you ran `fa-teach start`, "
            "or name the folder that it made.",
            folder=folder,
        )
    )


def find_chapter(path: Path, source: Path) -> str:
    """The chapter of `source` whose questions the notebook has, whatever it is now called."""
    notebook = engine.read_notebook(path.read_bytes())
    shares = {
        chapter: engine.resemblance(notebook, masters.read_master(chapter, source))
        for chapter in masters.chapters(source)
    }
    best = max(shares, key=lambda name: (shares[name], name == path.parent.name), default="")
    return best if best and shares[best] >= 0.5 else path.parent.name
