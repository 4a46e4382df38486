"""Charts as plain HTML and CSS, which need no script, fit any width and print."""

import math
from collections.abc import Callable, Sequence
from html import escape

import pandas as pd

from annotate.render.blocks import Curve, Forest, Heat, Point

Scale = Callable[[float], float]
# Past this many, a heat map's column names stand on end.
_LEVEL_COLUMNS = 11


def axis(points: Sequence[Point], unit: str, reference: float | None) -> tuple[list[float], Scale]:
    """Round ticks that span the points, and a value's place between them, from 0 to 100."""
    values = [v for p in points for v in (p.estimate, p.low, p.high) if math.isfinite(v)]
    values += [0, 1] if unit == "share" else [reference or 0]
    least = max(max(values) - min(values), 0.02) / 4
    power = 10 ** math.floor(math.log10(least))
    step = 0.25 if unit == "share" else next(n * power for n in (1, 2, 5, 10) if n * power >= least)
    first = math.floor(min(values) / step)
    last = max(math.ceil(max(values) / step), first + 1)
    ticks = [n * step for n in range(first, last + 1)]
    return ticks, lambda value: 100 * (value - ticks[0]) / (ticks[-1] - ticks[0])


def forest(block: Forest) -> str:
    ticks, place = axis(block.points, block.unit, block.reference)
    rules = _rules(ticks, block.reference, place, "left")
    rows = "".join(
        f'<span class="name">{escape(point.label)}</span>'
        f'<span class="track {point.tone}">{rules}{_marks(point, place, "left", "width")}</span>'
        f'<span class="figure">{_unbroken(escape(point.figure))}</span>'
        for point in block.points
    )
    labels = _ticks(ticks, block.unit, place, "left")
    return f'<div class="forest">{rows}<span class="ticks {block.unit}">{labels}</span></div>'


def heat(block: Heat) -> str:
    dense = len(block.grid.columns) > _LEVEL_COLUMNS
    head = "".join(f"<th><span>{escape(str(name))}</span></th>" for name in block.grid.columns)
    body = "".join(
        f"<tr><th>{escape(str(row))}</th>"
        + "".join(_shade(block, row, c) for c in block.grid.columns)
        + "</tr>"
        for row in block.grid.index
    )
    corner = escape(str(block.grid.index.name or ""))
    return (
        f'<div class="wide"><table class="heat{" dense" * dense}">'
        f"<tr><th>{corner}</th>{head}</tr>{body}</table></div>"
    )


def curve(block: Curve) -> str:
    ticks, place = axis(block.points, "points", 0)
    columns = "".join(
        f'<span class="{point.tone}" title="{escape(point.label)}: {escape(point.figure)}">'
        f"{_marks(point, place, 'bottom', 'height')}</span>"
        for point in block.points
    )
    rows = [
        f'<span class="levels">{_ticks(ticks, "points", place, "bottom")}</span>'
        f'<div class="plot">{_rules(ticks, 0, place, "bottom")}{columns}</div>'
    ]
    for name, chosen in block.choices.items():
        for value in chosen.dropna().sort_values().unique():
            dots = "".join("<b></b>" if used else "<i></i>" for used in chosen == value)
            label = escape(f"{name}: {value}")
            rows.append(f'<span class="name">{label}</span><div class="used">{dots}</div>')
    return f'<div class="curve">{"".join(rows)}</div>'


def _unbroken(figure: str) -> str:
    """A line may break before the brackets, and not inside them."""
    return figure.replace(" to ", "&nbsp;to&nbsp;").replace(" = ", "&nbsp;=&nbsp;")


def _marks(point: Point, place: Scale, edge: str, length: str) -> str:
    marks = ""
    if math.isfinite(point.low):
        low, high = place(point.low), place(point.high)
        marks += f'<i class="interval" style="{edge}:{low:.1f}%;{length}:{high - low:.1f}%"></i>'
    if math.isfinite(point.estimate):
        marks += f'<i class="dot" style="{edge}:{place(point.estimate):.1f}%"></i>'
    return marks


def _rules(ticks: list[float], reference: float | None, place: Scale, edge: str) -> str:
    lines = [("rule", tick) for tick in ticks]
    lines += [] if reference is None else [("rule reference", reference)]
    return "".join(f'<i class="{kind}" style="{edge}:{place(at):.1f}%"></i>' for kind, at in lines)


def _ticks(ticks: list[float], unit: str, place: Scale, edge: str) -> str:
    factor, sign = {"share": (100, "%"), "points": (100, "")}.get(unit, (1, ""))
    return "".join(
        f'<i style="{edge}:{place(tick):.1f}%">{factor * tick:zg}{sign}</i>' for tick in ticks
    )


def _shade(block: Heat, row: str, column: str) -> str:
    value, place = block.cell(row, column)
    if pd.isna(value):
        return "<td></td>"
    share = block.unit == "share"
    beyond = 1.6 * (value - 0.5) if share else 0.7 * value
    colour = "63 114 216" if beyond > 0 else "217 119 43"
    style = f"background:rgb({colour} / {min(abs(beyond), 0.6):.0%})"
    figure = f"{100 * value:.0f}" if share else f"{value:z.2f}"
    figure += f" <small>{place}</small>" * bool(place)
    return f'<td class="{"own" * ((row, column) in block.marked)}" style="{style}">{figure}</td>'
