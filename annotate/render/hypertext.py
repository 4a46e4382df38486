"""A report's blocks as HTML, for the lead's pages and for the file. All text is escaped here."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

from annotate.render import plots
from annotate.render.blocks import (
    Block,
    Card,
    Case,
    Curve,
    Forest,
    Heat,
    Items,
    Section,
    Table,
    Text,
)

STYLE = Path(__file__).with_name("blocks.css").read_text("utf-8")
_FILE_STYLE = Path(__file__).with_name("file.css").read_text("utf-8")
# Even if something got past the escaping, the file could run nothing and fetch nothing.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def document(title: str, subtitle: str, sections: Sequence[Section]) -> bytes:
    """One file that needs nothing else."""
    body = "".join(map(_section, sections))
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,"><title>{escape(title)}</title>
<style>{STYLE}{_FILE_STYLE}</style></head>
<body><header><h1>{escape(title)}</h1><p>{escape(subtitle)}</p></header>
<main>{body}</main></body></html>
""".encode(errors="replace")


def fragment(blocks: Iterable[Block]) -> str:
    """Neighbouring cards, or charts, stand side by side where there is room."""
    drawn = ""
    for paired, run in groupby(blocks, _paired):
        inner = "".join(map(_block, run))
        drawn += f'<div class="side-by-side">{inner}</div>' if paired else inner
    return f'<div class="blocks">{drawn}</div>'


def _paired(block: Block) -> bool:
    narrow = isinstance(block, Heat) and len(block.grid.columns) <= 6
    return narrow or isinstance(block, Card | Forest)


def _section(section: Section) -> str:
    title = f"<h2>{escape(section.title)}</h2>" * bool(section.title)
    body = fragment(section.blocks)
    if section.folded:
        return f"<details><summary>{title}</summary>{body}</details>"
    return f"<section>{title}{body}</section>"


def _block(block: Block) -> str:
    match block:
        case Text(text, tone):
            return f'<p class="{tone}">{escape(text)}</p>'
        case Items(items, title):
            listed = "".join(f"<li>{escape(item)}</li>" for item in items)
            return f"<div>{escape(title)}<ul>{listed}</ul></div>"
        case Card():
            return _card(block)
        case Case():
            return _case(block)
        case Table():
            drawn = _table(block.rows)
        case Forest():
            drawn = plots.forest(block)
        case Heat():
            drawn = plots.heat(block)
        case Curve():
            drawn = plots.curve(block)
    title = f"<strong>{escape(block.title)}</strong>" * bool(block.title)
    caption = f"<figcaption>{title}{escape(block.caption)}</figcaption>"
    notes = "".join(f'<p class="note">{escape(note)}</p>' for note in block.notes)
    return f"<figure>{caption}<div>{drawn}{notes}</div></figure>"


def _card(card: Card) -> str:
    lines = "".join(
        f'<dt class="{tone}">{escape(label)}</dt><dd class="{tone}">{escape(text)}</dd>'
        for label, text, tone in card.lines
    )
    return (
        f'<article class="card"><div class="top"><strong>{escape(card.title)}</strong>'
        f'<span class="badge {card.tone}">{escape(card.verdict)}</span></div>'
        f"<dl>{lines}</dl></article>"
    )


def _case(case: Case) -> str:
    return (
        f'<details class="case"><summary><strong>{escape(case.why)}</strong> '
        f"<bdi>{escape(case.title)}</bdi></summary>{case_body(case)}</details>"
    )


def case_body(case: Case) -> str:
    texts = [
        f"<div><strong>{escape(name)}</strong>"
        f'<div class="said" dir="auto">{escape(text)}</div></div>'
        for name, text in case.texts
    ]
    answers = f'<div class="side-by-side">{"".join(texts[-2:])}</div>' * bool(texts)
    return f'<div class="blocks">{"".join(texts[:-2])}{answers}{_table(case.verdicts)}</div>'


def _table(rows: pd.DataFrame) -> str:
    """Each cell carries its column's name, which a phone shows in place of the header."""
    names = [escape(str(name)) for name in rows.columns]
    head = "".join(f"<th>{name}</th>" for name in names)
    body = "".join(
        f"<tr>{''.join(map(_cell, names, row, strict=True))}</tr>"
        for row in rows.astype(object).to_numpy()
    )
    return (
        f'<div class="wide"><table class="words"><thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table></div>"
    )


def _cell(name: str, value: Any) -> str:
    text = "" if pd.isna(value) else f"{value:,}" if type(value) is int else str(value)
    length = "short" if len(text) < 28 else "long"
    return f'<td class="{length}" data-name="{name}">{escape(text)}</td>'
