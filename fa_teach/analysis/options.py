"""What the user asked for."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from fa_teach.language import listed, tr
from fa_teach.validation.advice import advice, option
from fa_teach.validation.errors import InputError

EXPLORATORY = {"factors", "method", "rotation", "correlations", "rank", "columns"}
EXPLORATORY |= {"higher", "spss", "names", "split"}
CONFIRMATORY = {"estimator", "group", "reference", "free"}
SPSS = {  # its defaults, with the rotation that its users usually tick
    "method": "principal_component",
    "factors": "kaiser",
    "rotation": "varimax",
    "correlations": "pearson",
    "missing": "listwise",
}


@dataclass(frozen=True)
class Options:
    """The arguments of `analyze`, with their defaults. None leaves a choice to the analysis."""

    file: Path | None = None
    factors: int | str | None = None
    method: str = "auto"
    rotation: str = "auto"
    correlations: str | None = None
    missing: str | None = None
    careless: str = "keep"
    reverse: Collection[str] = ()
    rank: bool = False
    higher: Collection[str] = ()
    scoring: str = "regression"
    n_obs: int | None = None
    spss: bool = False
    names: Collection[str] = ()
    split: bool = False
    model: Any = None
    estimator: str | None = None
    group: str | None = None
    reference: str | float | None = None
    free: Collection[str] = ()
    reading: dict[str, Any] = field(default_factory=dict)  # the options that choose the data

    @property
    def name(self) -> str:
        return self.file.name if self.file else tr("your data")

    @property
    def gaps(self) -> str:
        """The rule for missing values in correlations. A confirmatory fit chooses its own."""
        if self.model is not None and self.missing == "impute":
            return "fiml"
        return self.missing or "fiml"

    @property
    def given(self) -> dict[str, Any]:
        """Every option that differs from its default."""
        own = [f for f in fields(self) if f.name not in ("file", "reading")]
        defaults = {f.name: plain(f.default) for f in own}
        if self.spss:
            defaults |= SPSS
        values = {name: plain(getattr(self, name)) for name in defaults}
        given = {name: value for name, value in values.items() if value != defaults[name]}
        return given | {name: plain(value) for name, value in self.reading.items()}

    @property
    def typed(self) -> str:
        """Those options, as the user would type them again."""
        return advice(", ", " ").join(option(name, value) for name, value in self.given.items())

    def with_recipe(self) -> "Options":
        """SPSS's choices, if they were asked for, wherever the user made none."""
        recipe: dict[str, Any] = {
            name: choice
            for name, choice in SPSS.items()
            if self.spss and getattr(self, name) == getattr(Options, name)
        }
        return replace(self, **recipe)

    def check(self) -> None:
        """Refuse an option that would have no effect."""
        unused = CONFIRMATORY if self.model is None else EXPLORATORY
        if self.split and self.model is None:
            unused = set()
        if self.split and self.rank:
            raise InputError(
                tr(
                    "A ranking needs every case, so leave {option} out.",
                    option=option("split", True),
                )
            )
        if names := [option(name) for name in self.given if name in unused]:
            options, other = listed(names), option("model")
            if self.model is None:
                raise InputError(
                    tr("{options} cannot be used without {other}.", options=options, other=other)
                )
            raise InputError(
                tr("{options} cannot be used with {other}.", options=options, other=other)
            )
        for name, needed in [("free", "group"), ("reference", "group"), ("higher", "rank")]:
            if name in self.given and needed not in self.given:
                options, other = option(name), option(needed)
                raise InputError(
                    tr("{options} cannot be used without {other}.", options=options, other=other)
                )


def plain(value: Any) -> Any:
    """A path as text, and any collection of names as a list."""
    if isinstance(value, Path):
        return str(value)
    several = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    return list(value) if several else value
