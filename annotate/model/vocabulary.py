"""The words that a study's rows are written in."""

from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    """A verdict on a pair. `a` is the answer shown first or on the left."""

    A = "a"
    B = "b"
    TIE = "tie"
    DISCARD = "discard"  # an adjudicator's, on a broken pair


def turned(outcome: str, swapped: bool) -> str:
    """The same verdict, seen with the sides swapped or not."""
    mirror: dict[str, str] = {Outcome.A: Outcome.B.value, Outcome.B: Outcome.A.value}
    return mirror.get(outcome, outcome) if swapped else outcome


class Purpose(StrEnum):
    """Why someone was asked for a label."""

    SAMPLE = "sample"
    TIEBREAK = "tiebreak"
    PICKED = "picked"
    GOLD = "gold"
    PRACTICE = "practice"
    REPEAT = "repeat"
    ADJUDICATION = "adjudication"
    FIRST_LOOK = "first look"  # an adjudicator's verdict before seeing the votes; history only


# The labels that count towards a pair's consensus.
VOTES = (Purpose.SAMPLE, Purpose.TIEBREAK, Purpose.PICKED)


@dataclass(frozen=True)
class Criterion:
    """One question that is asked of each pair."""

    name: str
    question: str


OVERALL = Criterion("overall", "Which answer is better?")


def stratum_name(family: str, other: str, tags: str) -> str:
    return " vs ".join(sorted([family, other])) + tags


class Dispute(StrEnum):
    """Why a pair awaits an adjudicator."""

    ASKED_FOR = "asked for"  # the one reason that a review neither gives nor takes back
    FLAGGED = "flagged"
    LOW_CONFIDENCE = "low confidence"
    UNRESOLVED = "unresolved"


class ActionKind(StrEnum):
    """What can be undone."""

    IMPORT = "import"
    VERIFY = "verify"
    SAMPLE = "sample"
    PICK = "pick"
    FAMILIES = "families"
    GOLD = "gold"
    RENAME = "rename"
    UNDO = "undo"


class Named(StrEnum):
    """What can be renamed."""

    MODEL = "model"
    FAMILY = "family"
    ANNOTATOR = "annotator"


class DecisionKind(StrEnum):
    """What a reader of the results may need to know that a lead did."""

    RULING = "ruling"
    RULE = "rule"
    FAMILY = "family"
    GOLD = "gold"
    NAMES_SHOWN = "names shown"
    PICKED = "picked"
    ERASED = "erased"
    PRACTICE_WAIVED = "practice waived"
    ADJUDICATION_ASKED_FOR = "adjudication asked for"
    RENAMED = "renamed"
    UNDONE = "undone"


@dataclass(frozen=True)
class Member:
    """Someone signed in. The role comes with the link that they used."""

    id: int
    name: str
    lead: bool


@dataclass(frozen=True)
class Terms:
    """On which people join through an open link."""

    consent: str
    code: str
    most_people: int
    most_labels: int
