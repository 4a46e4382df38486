"""What a report is made of. One layout of these is drawn as HTML and in the terminal.

Every string here is plain text, and may be a user's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import pandas as pd

Tone = Literal["", "lead", "quiet", "good", "warn", "bad"]


@dataclass(frozen=True)
class Text:
    text: str
    tone: Tone = ""


@dataclass(frozen=True)
class Items:
    items: Sequence[str]
    title: str = ""


@dataclass(frozen=True)
class Table:
    """Cells are words, or whole numbers."""

    title: str
    rows: pd.DataFrame
    caption: str = ""
    notes: Sequence[str] = ()


class Line(NamedTuple):
    label: str
    text: str
    tone: Tone = ""


@dataclass(frozen=True)
class Card:
    """A verdict on one judge, in a few lines."""

    title: str
    verdict: str
    tone: Tone
    lines: Sequence[Line]


class Point(NamedTuple):
    """What is missing is NaN."""

    label: str
    estimate: float
    low: float
    high: float
    figure: str
    tone: Tone = ""


@dataclass(frozen=True)
class Forest:
    """Estimates with their intervals, on one axis."""

    title: str
    caption: str
    points: Sequence[Point]
    unit: str
    reference: float | None = None
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Heat:
    """Shares or coefficients, coloured by their distance from chance. `marked` holds (row, column)
    names."""

    title: str
    caption: str
    grid: pd.DataFrame
    marked: frozenset[tuple[str, str]] = frozenset()
    places: pd.DataFrame | None = None
    notes: Sequence[str] = ()
    unit: Literal["share", "coefficient"] = "share"

    def cell(self, row: str, column: str) -> tuple[float, str]:
        """A value, NaN where there is none, and its place such as `#2`, if places are shown."""
        value = float(self.grid[column][row])
        if self.places is None or pd.isna(self.places[column][row]):
            return value, ""
        return value, f"#{self.places[column][row]:.0f}"


@dataclass(frozen=True)
class Curve:
    """One effect under many analyses, smallest first. `choices` has a row for each point."""

    title: str
    caption: str
    points: Sequence[Point]
    choices: pd.DataFrame
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Case:
    """One pair with its texts. `texts` holds (heading, text): the prompt's turns, then A and B."""

    title: str
    why: str
    verdicts: pd.DataFrame
    texts: Sequence[tuple[str, str]]


Block = Text | Items | Table | Card | Forest | Heat | Curve | Case


@dataclass(frozen=True)
class Section:
    """A `folded` section is detail, which a reader opens."""

    title: str
    blocks: Sequence[Block]
    folded: bool = False
