"""What the user has said about a table. It overrules the file and the statistics."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from fa_teach.files.cells import cell_text
from fa_teach.files.names import as_texts, choose_columns, meant_by
from fa_teach.language import tr
from fa_teach.roles.selection import Reason
from fa_teach.validation.errors import InputError


@dataclass(frozen=True)
class Request:
    """The options of `read_table` that apply to any table. One name may stand for a list."""

    columns: Collection[str] | None = None
    exclude: Collection[str] = ()
    keep: Collection[str] = ()
    labels: str | None = None
    na_values: Collection[str | float] = ()
    decimal: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(
                tr(
                    "The decimal mark must be '.' or ',', not {decimal}.",
                    decimal=repr(self.decimal),
                )
            )

    def in_headings(self, names: Collection[str], codes: Mapping[str, str]) -> "Request":
        """The same request, with a heading in place of each short code."""

        def headings(entries: Collection[str]) -> list[str]:
            return choose_columns(names, entries, codes)

        def cells(entry: str) -> list[str]:
            column, _, value = entry.rpartition("=")
            found = meant_by(column, list(names), codes) if column else []
            return [f"{name}={value}" for name in found] or [entry]

        kept = [
            meant_by(entry, list(names), codes) or cells(entry) for entry in as_texts(self.keep)
        ]
        return replace(
            self,
            columns=None if self.columns is None else headings(self.columns),
            exclude=headings(self.exclude),
            keep=[entry for entries in kept for entry in entries],
            labels=None if self.labels is None else headings([self.labels])[0],
            na_values=[cell for entry in as_texts(self.na_values) for cell in cells(entry)],
        )

    def chosen(self, names: Collection[str]) -> list[str]:
        wanted = names if self.columns is None else self.columns
        return [name for name in wanted if name not in self.exclude]

    def unchosen(self, names: Collection[str]) -> dict[str, Reason]:
        chosen = self.chosen(names)
        reasons = {name: Reason.NOT_CHOSEN for name in names if name not in chosen}
        return reasons | dict.fromkeys(self.exclude, Reason.EXCLUDED)

    def insisted(self, names: Collection[str]) -> set[str]:
        """The columns that were asked for by name."""
        return set(names) & set(self.keep if self.columns is None else self.columns)

    def keeps(self, name: str, value: float | str) -> bool:
        """Whether a value was called real, in this column ('Q8=6') or in all."""
        return f"{name}={cell_text(value)}" in self.keep or cell_text(value) in self.keep

    def codes(self, name: str) -> list[str]:
        """What means missing in a column. 'Q8=6' declares a code for one column alone."""
        return [code.removeprefix(f"{name}=") for code in as_texts(self.na_values)]
