"""The factor model as a path diagram."""

from collections.abc import Hashable, Sequence
from itertools import combinations
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyArrowPatch, Rectangle

from fa_teach.language import listed, tr
from fa_teach.plots.lettering import as_number, as_text, ems
from fa_teach.plots.placement import along, choose_places, covering
from fa_teach.plots.style import COLORS, size_in_points, styled, styled_axes
from fa_teach.plots.tables import as_loadings, as_table, part
from fa_teach.validation.errors import InputError

INK = "#444444"
MOST_ARROWS = 300
PAGE, CLOSEST_ROW = 590, 15.5  # in points: rows close up so far, to fit on a printed page


@styled()
def path_diagram(
    loadings: Any,
    phi: Any = None,
    *,
    cutoff: float | None = None,
    symbols: bool = False,
    variables: Sequence[Hashable] | None = None,
    ax: Axes | None = None,
    title: str | None = None,
) -> Axes:
    """Common factors on the left and specific factors on the right, pointing at the variables.

    Takes a model, or loadings and their factor correlations `phi`, drawn as curved arrows.
    Loadings smaller than `cutoff` are left out, except each variable's largest; its others are
    paler, and negative ones dashed. The cutoff is 0.3, but a confirmatory model shows every loading
    and its correlated errors, with any second-order factors further left. Variables that share
    their main factor are drawn together.
    `symbols` keeps the order and draws every non-zero path, with aᵢⱼ and σᵢ² for the numbers.
    `variables` draws a part of a large model: those variables, and the factors that they load on.

    >>> ax = path_diagram([[0.8, 0], [0.7, 0], [0, 0.6]], phi=[[1, 0.4], [0.4, 1]])
    """
    table = as_loadings(loadings)
    A, (p, m) = table.to_numpy(), table.shape
    Phi = as_table(part(loadings, "phi", np.eye(m)) if phi is None else phi).to_numpy()
    if Phi.shape != (m, m):
        raise InputError(
            tr(
                "With {m} factors, phi must be {m} × {m}; its shape is {shape}.",
                m=m,
                shape=Phi.shape,
            )
        )
    specific = np.asarray(part(loadings, "uniquenesses", 1 - np.sum(A @ Phi * A, axis=1)))
    errors = np.asarray(part(loadings, "error_correlations", np.eye(p)))
    if cutoff is None:
        cutoff = 0.3 if part(loadings, "specification", None) is None else 0
    higher, numbers = part(loadings, "second_order", pd.DataFrame()), np.arange(p)
    if variables is not None:
        numbers = table.index.get_indexer(pd.Index(variables))
        if not len(numbers) or numbers.min() < 0:
            raise InputError(tr("Choose the variables from {names}.", names=listed(table.index)))
        shown = np.flatnonzero(A[numbers].any(axis=0))
        table, Phi = table.iloc[numbers, shown], Phi[np.ix_(shown, shown)]
        A, (p, m) = table.to_numpy(), table.shape
        specific, errors = specific[numbers], errors[np.ix_(numbers, numbers)]
        if higher.size:
            higher = higher.iloc[shown].loc[:, higher.iloc[shown].any()]
    linked = np.argwhere(np.triu(errors, 1))
    names, factors = as_text(table.index), as_text(table.columns)
    pairs = [pair for pair in combinations(range(m), 2) if abs(Phi[pair]) >= 0.005]
    pairs = [] if higher.size else pairs  # they follow from the second-order loadings
    non_zero = abs(A) >= 0.005
    drawn = non_zero & (symbols | (abs(A) >= np.minimum(cutoff, abs(A).max(axis=1))[:, None]))
    if (arrows := max(p, drawn.sum())) > MOST_ARROWS:
        raise InputError(
            tr(
                "A path diagram holds {most_arrows} arrows at most and this one needs {arrows}. "
                "Raise `cutoff`, or draw a heatmap.",
                most_arrows=MOST_ARROWS,
                arrows=arrows,
            )
        )

    # Lay the diagram out in points at full size, then scale it to the Axes.
    box = max(50, 9.5 * max(map(ems, names)) + 12)
    widest = max(ems(line) for name in factors + as_text(higher.columns) for line in _lines(name))
    radius = min(46, max(22, 5 * widest + 6))
    row: float = 24 if p > 12 else 44 if drawn.sum() > 1.5 * p else 32  # room for crossing arrows
    close = p > 12 and not symbols
    if close:
        row = min(row, max(CLOSEST_ROW, PAGE / p))
    height = max(p * row, m * (2 * radius + 14))
    left = radius + (30 + 0.22 * height * (m - 1) / m if pairs else 4)
    if higher.size:
        left += 2 * radius + 90 + 0.2 * height * (higher.shape[1] > 1)
    edge = left + (170 if m == 1 or close else 240)
    right = edge + box + (70 if close else 112)
    width = right + (40 + 0.2 * height) * bool(len(linked))
    foot = 16 * (non_zero & ~drawn).any()
    shrink = min(1, 7 * 72 / width)
    ax = styled_axes(ax, title, (shrink * width / 72, shrink * (height + foot) / 72 + 0.45))
    ax.set(xlim=(0, width), ylim=(height + foot + 2, -2), aspect="equal")
    ax.set_axis_off()
    pen = _Pen(ax, size_in_points(ax)[0] / width)

    place, level = (np.arange(p), np.arange(m)) if symbols else _untangle(A)
    centres = np.column_stack([np.full(m, left), (level + 0.5) * height / m])
    ports = np.column_stack([np.full(p, edge), (place + 0.5) * height / p])
    for centre, name in zip(centres, factors, strict=True):
        _draw_factor(pen, centre, radius, name)
    if higher.size:
        _draw_second_order(pen, loadings, higher, centres, radius)
    for i, port in enumerate(ports):
        variance = "" if symbols else as_number(specific[i])
        _draw_variable(pen, port, box, names[i], None if close else numbers[i] + 1, variance)
    for j, k in pairs:
        text = rf"$\phi_{{{j + 1}{k + 1}}}$" if symbols else as_number(Phi[j, k])
        upper, lower = sorted(centres[[j, k]], key=lambda centre: centre[1])
        _draw_correlation(pen, upper, lower, radius, abs(level[k] - level[j]), text)
    for i, k in linked:
        upper, lower = sorted(ports[[i, k]] + (right - edge, 0), key=lambda port: port[1])
        _draw_arc(pen, upper, lower, -18 - 0.2 * (lower[1] - upper[1]), as_number(errors[i, k]))
    _draw_loadings(pen, A, drawn, centres, ports, radius, symbols)
    if foot:
        note = tr("Further loadings smaller than {cutoff:g} are not drawn.", cutoff=cutoff)
        pen.write((edge + box, height + 10), note, size=8, ha="right", color="#555555")
    return ax


def _untangle(A: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Places from the top for the variables and the factors, so that few arrows cross."""
    main = abs(A).argmax(axis=1)
    order = pd.unique(np.append(main, range(A.shape[1])))  # factors by their first variable
    level = np.argsort(order)
    return np.argsort(np.argsort(level[main], kind="stable")), level


class _Pen:
    """Draws text and arrows that keep their proportions when the diagram is scaled."""

    def __init__(self, ax: Axes, scale: float) -> None:
        self.ax, self.scale = ax, min(scale, 1.25)

    def write(self, at: Any, text: str, size: float = 9.5, **options: Any) -> None:
        options = {"ha": "center", "va": "center_baseline", "in_layout": False, **options}
        self.ax.text(at[0], at[1], text, size=size * self.scale, zorder=5, **options)

    def label(self, at: Any, text: str, colour: str = "#111111") -> None:
        backing = {"boxstyle": "round,pad=0.12", "fc": "white", "lw": 0}
        self.write(at, text, size=9, color=colour, bbox=backing)

    def arrow(self, start: Any, end: Any, **options: Any) -> None:
        options = {"arrowstyle": "-|>", "color": INK, "lw": 0.9, **options}
        head = 10 * self.scale
        arrow = FancyArrowPatch(start, end, mutation_scale=head, shrinkA=0, shrinkB=0, **options)
        self.ax.add_artist(arrow).set_in_layout(False)


def _lines(name: str) -> list[str]:
    return wrap(name, 12, break_long_words=False) or [" "]


def _draw_factor(pen: _Pen, centre: np.ndarray, radius: float, name: str) -> None:
    pen.ax.add_patch(
        Circle(tuple(centre), radius, fc="#DCECF7", ec=COLORS["blue"], lw=1.3, zorder=3)
    )
    size = min(10.5, (2 * radius - 10) / max(map(ems, _lines(name))))
    pen.write(centre, "\n".join(_lines(name)), size=size, va="center")


def _draw_variable(
    pen: _Pen, port: np.ndarray, box: float, name: str, number: int | None, variance: str
) -> None:
    """A box, and its specific factor. Close rows have no room for a `number` as a subscript."""
    x, y = port
    half, centre = (6.5, x + box + 26) if number is None else (10, x + box + 36)
    pen.ax.add_patch(Rectangle((x, y - half), box, 2 * half, fc="#F5F5F5", ec=INK, lw=0.9))
    pen.ax.add_patch(Circle((centre, y), half + 0.5, fc="white", ec=INK, lw=0.9))
    pen.write((x + box / 2, y), name)
    pen.arrow((centre - half, y), (x + box, y))
    if number is None:
        pen.write((centre, y), "ε")
        pen.write((centre + 12, y), variance, size=9, ha="left")
    else:
        pen.write((centre, y), rf"$\varepsilon_{{{number}}}$", size=9.5 if number < 10 else 8.5)
        value = f" = {variance}" if variance else ""
        pen.write((centre + 15, y), rf"$\sigma_{{{number}}}^2${value}", size=9, ha="left")


def _draw_second_order(
    pen: _Pen, model: Any, higher: pd.DataFrame, centres: np.ndarray, radius: float
) -> None:
    """A column of factors further left, and every correlation that the model leaves free."""
    spec, Gamma = model.specification, higher.to_numpy()
    count, foot = Gamma.shape[1], centres[:, 1].min() + centres[:, 1].max()
    levels = np.argsort(np.argsort(centres[:, 1] @ (Gamma != 0) / (Gamma != 0).sum(axis=0)))
    x = centres[0, 0] - 2 * radius - 90
    tops = np.column_stack([np.full(count, x), (levels + 0.5) * foot / count])
    for centre, name in zip(tops, as_text(higher.columns), strict=True):
        _draw_factor(pen, centre, radius, name)
    _draw_loadings(pen, Gamma, Gamma != 0, tops, centres - (radius, 0), radius, symbols=False)
    places = dict(zip([*higher.index, *higher.columns], [*centres, *tops], strict=True))
    for j, k in spec.covariances:
        if j < len(spec.variables) or not {spec.names[j], spec.names[k]} <= set(places):
            continue
        text = as_number(model.estimates.loc[spec.label((j, k)), "standardised"])
        upper, lower = sorted((places[spec.names[i]] for i in (j, k)), key=lambda centre: centre[1])
        if upper[0] == lower[0]:
            _draw_correlation(pen, upper, lower, radius, 1, text)
        else:
            step = radius * (lower - upper) / np.hypot(*(lower - upper))
            pen.arrow(upper + step, lower - step, arrowstyle="<|-|>")
            pen.label((upper + lower) / 2, text)


def _draw_correlation(
    pen: _Pen, upper: np.ndarray, lower: np.ndarray, radius: float, apart: int, text: str
) -> None:
    """A curved arrow with two heads. Factors further apart get a wider curve, outside the rest."""
    turn = 0.55 / apart**2
    start = upper + radius * np.array([-np.cos(turn), np.sin(turn)])
    end = lower + radius * np.array([-np.cos(turn), -np.sin(turn)])
    _draw_arc(pen, start, end, 0.2 * (end[1] - start[1]) + (12 if apart > 1 else 0), text)


def _draw_arc(pen: _Pen, start: np.ndarray, end: np.ndarray, bulge: float, text: str) -> None:
    """A two-headed arrow that bulges to the left, or to the right if `bulge` is negative."""
    length = end[1] - start[1]
    pen.arrow(start, end, arrowstyle="<|-|>", connectionstyle=f"arc3,rad={2 * bulge / length}")
    pen.label((start + end) / 2 - (bulge, 0), text)


def _draw_loadings(
    pen: _Pen,
    A: np.ndarray,
    drawn: np.ndarray,
    centres: np.ndarray,
    ports: np.ndarray,
    radius: float,
    symbols: bool,
) -> None:
    """Straight arrows, thicker for larger loadings, each labelled where it is clear of the rest."""
    if not drawn.any():
        return
    rows, columns = np.nonzero(drawn)
    # Arrows that share a variable land side by side, in the order of their factors.
    above = drawn.astype(int) @ (centres[:, 1, None] < centres[:, 1])
    slots = (above - (drawn.sum(axis=1, keepdims=True) - 1) / 2)[drawn]
    ends = ports[rows] + np.outer(slots * 18 / drawn.sum(axis=1)[rows], (0, 1))
    ways = ends - centres[columns]
    starts = centres[columns] + radius * ways / np.hypot(*ways.T)[:, None]
    minor = (abs(A) < 0.99 * abs(A).max(axis=1, keepdims=True)) & (not symbols)
    texts = []
    for i, j, start, end in zip(rows, columns, starts, ends, strict=True):
        a = 0.5 * abs(A).max() if symbols else A[i, j]
        width = pen.scale * (0.5 + 1.5 * abs(a) / max(1, abs(A).max()))
        colour = COLORS["blue" if a > 0 else "vermillion"]
        if minor[i, j]:
            colour = "#8FC1E0" if a > 0 else "#EDB183"
        look: Any = {"color": colour, "lw": width, "zorder": 1 if minor[i, j] else 2}
        neck = end - 6 * (end - start) / np.hypot(*(end - start))
        pen.ax.plot(*np.transpose([start, neck]), "-" if a > 0 else "--", **look)
        pen.arrow(neck, end, color=colour, zorder=look["zorder"])
        subscript = f"{i + 1}{',' * (len(A) > 9)}{j + 1 if A.shape[1] > 1 else ''}".rstrip(",")
        texts.append(f"$a_{{{subscript}}}$" if symbols else as_number(a))

    shares = np.linspace(0.15, 0.88, 40)
    candidates = starts[:, None] + shares[:, None] * (ends - starts)[:, None]
    sizes = np.array([(22 if symbols else 9 * ems(text) + 4, 12) for text in texts])
    lines = [along(start, end, 2) for start, end in zip(starts, ends, strict=True)]
    costs = np.tile(9 * abs(shares - 0.75), (len(texts), 1))
    for k, line in enumerate(lines):  # a label belongs on its own arrow and on no other
        costs[k] += covering(candidates[k], sizes[k], np.vstack(lines))
        costs[k] -= covering(candidates[k], sizes[k], line)
    chosen = choose_places(candidates, sizes, costs)
    for places, k, text, faint in zip(candidates, chosen, texts, minor[drawn], strict=True):
        pen.label(places[k], text, "#666666" if faint else "#111111")
