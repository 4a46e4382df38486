"""Pieces that the pages share. Streamlit reads its own text arguments as Markdown, fetches the
images in it and drops some of it, so whatever holds a user's text goes through here."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import streamlit as st

from annotate.model.errors import Command, Fix, PairjuryError
from annotate.render import hypertext
from annotate.render.blocks import Block, Table

MOST_ROWS = 60
_PLACES = {
    "import_files": "Set-up (Files)",
    "sample": "Set-up (Sample)",
    "status": "Overview",
    "undo": "the Undo page",
}

STYLE = (
    f"<style>{hypertext.STYLE}{Path(__file__).with_name('parts.css').read_text('utf-8')}</style>"
)


def say(text: str, tone: Literal["", "large", "quiet", "info", "good", "bad"] = "") -> None:
    st.html(f'<p class="pj {tone}">{escape(text)}</p>')


def notes(sentences: Iterable[str]) -> None:
    if items := "".join(f"<li>{escape(sentence)}</li>" for sentence in dict.fromkeys(sentences)):
        st.html(f'<ul class="pj quiet">{items}</ul>')


def literal(text: str) -> str:
    """Text for a widget's label, where only Markdown is taken."""
    return re.sub(r"[^\w ]|_", lambda mark: f"&#{ord(mark[0])};", text)


def tiles(*figures: tuple[str, str, str]) -> None:
    """A row of figures, each with a title above and a remark below."""
    boxes = (
        "<div><span>{}</span><b>{}</b><small>{}</small></div>".format(*map(escape, figure))
        for figure in figures
    )
    st.html(f'<div class="pj-tiles">{"".join(boxes)}</div>')


def draw(blocks: Iterable[Block]) -> None:
    st.html(hypertext.fragment(blocks))


def table(rows: pd.DataFrame) -> None:
    """A short table whose cells wrap. A long one scrolls in Streamlit's grid."""
    if len(rows) > MOST_ROWS:
        st.dataframe(rows, hide_index=True, placeholder="")
    elif len(rows):
        draw([Table("", rows)])


def bars(rows: Iterable[tuple[str, float, str]]) -> None:
    """For each row a name, a bar filled to that share, and a remark."""
    drawn = (
        f'<span>{escape(name)}</span><i><b style="width:{share:.1%}"></b></i>'
        f"<small>{escape(remark)}</small>"
        for name, share, remark in rows
    )
    st.html(f'<div class="pj-bars">{"".join(drawn)}</div>')


def ticked(rows: pd.DataFrame, ids: list[Any], name: str, key: str) -> int:
    """List rows to tick one of, and return its place, or else the first's. New labels and calls
    move rows about, so it is remembered by its id, under `name`, and not by its row."""

    def choose() -> None:
        places = st.session_state[key].selection.rows
        st.session_state[name] = ids[places[0]] if places else None

    st.dataframe(
        rows,
        hide_index=True,
        height=min(318, 38 + 35 * len(rows)),
        placeholder="",
        key=key,
        on_select=choose,
        selection_mode="single-row",
    )
    chosen = st.session_state.get(name)
    return ids.index(chosen) if chosen in ids else 0


@contextmanager
def attempt() -> Iterator[None]:
    """Show a refusal where the lead is looking."""
    try:
        yield
    except PairjuryError as error:
        say(error.worded(_in_pages), "bad")


def _in_pages(fix: Fix) -> str:
    if not isinstance(fix, Command):
        return f"“{fix.name.replace('_', ' ').capitalize()}”"
    if fix.name == "undo" and fix.argument:
        return f"Undo on action {fix.argument}"
    return _PLACES.get(fix.name, f"`pairjury {fix.name}`")


def done(message: str) -> None:
    """Draw the page again with the change in it, and say what happened at its top."""
    st.session_state["done"] = message
    st.rerun()


def first_if_quick(labels: pd.DataFrame) -> int | None:
    """Where a choice sets off more statistics, it is preselected only in a small study."""
    return 0 if len(labels) < 20_000 else None
