"""Write an analysis into a folder, without losing an earlier one or leaving part of it behind."""

import filecmp
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

import pandas as pd

from fa_teach.files.spreadsheet import write_csv
from fa_teach.presentation.blocks import Block
from fa_teach.presentation.page import as_page
from fa_teach.presentation.word import write_word

WORD, WORKBOOK, SCORES, PAGE = ENDINGS = "report.docx", "scores.xlsx", "scores.csv", "report.html"
MODEL = "model.txt"
ALTERED_BY_EXCEL = r"0\d+|\d{12,}|\d+[-/:E]\d+"  # 007 becomes 7 in a CSV file, and 1-2 a date


def save(
    report: Sequence[Block],
    scores: pd.DataFrame | None,
    model: str | None,
    folder: Path,
    name: str | None,
    explored: bool,
) -> list[Path]:
    """Files of the given name hold the latest analysis, and those they displace go to `earlier`.

    Without a name, they are numbered. Saving the same analysis again replaces nothing, so that
    edits to its Word file survive. Only an exploration displaces a model file, since that may be
    what this analysis has confirmed.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as scratch:
        new = _write(report, scores, model, Path(scratch))
        endings = [*ENDINGS, MODEL] if explored else ENDINGS
        stems = [name] if name else _numbered("analysis")
        places = (_files(folder, stem, endings) for stem in stems)
        files = next(old for old in places if name or _unused(old) or _same(old, new))
        if name and not (_unused(files) or _same(files, new)):
            _set_aside(files, folder / "earlier", name)
        for ending, path in new.items():
            if not files[ending].exists():
                path.rename(files[ending])
    return [files[ending] for ending in new]


def _write(
    report: Sequence[Block], scores: pd.DataFrame | None, model: str | None, folder: Path
) -> dict[str, Path]:
    (folder / PAGE).write_text(as_page(report), "utf-8")
    write_word(report, folder / WORD)
    if scores is not None:
        table = scores.round(6).rename_axis([level or "row" for level in scores.index.names])
        table = table.reset_index(allow_duplicates=True)
        write_csv(table, folder / SCORES)
        if table.iloc[:, 0].astype(str).str.fullmatch(ALTERED_BY_EXCEL).any():
            as_typed = {"options": {"strings_to_formulas": False, "strings_to_urls": False}}
            table.to_excel(
                folder / WORKBOOK, index=False, engine="xlsxwriter", engine_kwargs=as_typed
            )
    if model:
        (folder / MODEL).write_text(model, "utf-8")
    order = PAGE, WORD, SCORES, WORKBOOK, MODEL
    return {ending: folder / ending for ending in order if (folder / ending).exists()}


def _set_aside(files: dict[str, Path], folder: Path, name: str) -> None:
    folder.mkdir(exist_ok=True)
    places = next(
        filter(_unused, (_files(folder, stem, [*ENDINGS, MODEL]) for stem in _numbered(name)))
    )
    for ending in files:  # first those that Word or Excel may hold open, and so refuse to move
        if files[ending].exists():
            files[ending].rename(places[ending])


def _files(folder: Path, stem: str, endings: Iterable[str]) -> dict[str, Path]:
    return {ending: folder / f"{stem}-{ending}" for ending in endings}


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def _unused(files: dict[str, Path]) -> bool:
    return not any(path.exists() for path in files.values())


def _same(old: dict[str, Path], new: dict[str, Path]) -> bool:
    return all(
        old[ending].is_file() and filecmp.cmp(old[ending], new[ending], shallow=False)
        for ending in new.keys() & {PAGE, SCORES}
    )
