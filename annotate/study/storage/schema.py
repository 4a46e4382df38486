"""The study's tables. Times are Unix seconds.

Labels, skips, judgments and decisions are only ever added to. A pair is stored once, its
responses sorted by (model, variant); `swapped` says that a rater saw the second one first, and
`winner` is always in the frame that the rater saw.
"""

from sqlalchemy import CheckConstraint, Index, UniqueConstraint, text
from sqlmodel import Field, SQLModel

SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}

# The purposes of labels that count towards a pair's consensus. Its repr is valid in SQL.
REAL = ("sample", "tiebreak", "picked")
_OPEN = text("wanted > 0")


def turned(verdict: str, swapped: bool) -> str:
    """One verdict, moved between the frame that a rater saw and sorted order."""
    return {"a": "b", "b": "a"}.get(verdict, verdict) if swapped else verdict


class Identity(SQLModel, table=True):
    """One random id, which keeps this study's cookie apart from others' on the same host."""

    id: str = Field(primary_key=True)
    reviewed: str | None = None  # the study's version when `review` last ran


class Source(SQLModel, table=True):
    """A file that was read, known by the hash of its rows. `name` is its path, if it had one."""

    id: int | None = Field(default=None, primary_key=True)
    sha256: str = Field(unique=True)
    name: str
    time: float


class Model(SQLModel, table=True):
    """What was declared of a generator or a judge."""

    name: str = Field(primary_key=True)
    family: str | None = None
    lineage: str | None = None
    revision: str | None = None
    decoding: str | None = None


class Prompt(SQLModel, table=True):
    id: int | None = Field(default=None, primary_key=True)
    key: str = Field(unique=True)  # the user's prompt_id
    text: str | None = None


class Tag(SQLModel, table=True):
    prompt_id: int = Field(foreign_key="prompt.id", primary_key=True)
    name: str = Field(primary_key=True)
    value: str


class Response(SQLModel, table=True):
    """An answer. Its text is null while only labels or judgments have named it."""

    __table_args__ = (UniqueConstraint("prompt_id", "model", "variant"),)

    id: int | None = Field(default=None, primary_key=True)
    prompt_id: int = Field(foreign_key="prompt.id")
    model: str
    variant: str
    words: int | None = None
    correct: bool | None = None
    sha256: str | None = None
    masked: str | None = None  # what raters see instead, where the answer names its maker
    text: str | None = None


class Draw(SQLModel, table=True):
    """One round of sampling."""

    id: int | None = Field(default=None, primary_key=True)
    time: float
    seed: int
    pairs: int
    labels: int
    tags: str


class Pair(SQLModel, table=True):
    __table_args__ = (
        UniqueConstraint("first_id", "second_id"),
        Index("ix_pair_wanted", "rank", "wanted", sqlite_where=_OPEN, postgresql_where=_OPEN),
    )

    id: int | None = Field(default=None, primary_key=True)
    first_id: int = Field(foreign_key="response.id")
    second_id: int = Field(foreign_key="response.id")
    listed: bool = False  # came in a ready-made list of pairs
    chances: str = ""  # of being drawn, round by round: see `chances`
    draw_id: int | None = Field(default=None, foreign_key="draw.id", index=True)
    planned: int = 0  # labels; 0 outside the sample
    picked: int = 0  # further labels, asked for by hand
    stratum: str | None = None
    rank: float = 0.0  # its random place in the queue
    # The queue's index into the labels. Only `demand.recount` writes these two.
    wanted: int = 0
    purpose: str = "sample"  # of the labels wanted
    disputed: str | None = Field(default=None, index=True)  # why it awaits an adjudicator


class Gold(SQLModel, table=True):
    """A pair with a known verdict, in sorted order."""

    pair_id: int = Field(foreign_key="pair.id", primary_key=True)
    purpose: str  # gold or practice
    expected: str
    explanation: str | None = None


class Crowd(SQLModel, table=True):
    """An open link and its terms. Only its token's hash is kept."""

    id: int | None = Field(default=None, primary_key=True)
    sha256: str = Field(unique=True)
    consent: str
    code: str
    most_people: int
    most_labels: int
    revoked: bool = False


class Person(SQLModel, table=True):
    id: int | None = Field(default=None, primary_key=True)
    name: str = Field(unique=True)
    simulated: bool = False
    excluded: bool = False  # the last screening's outcome, for the queue
    crowd_id: int | None = Field(default=None, foreign_key="crowd.id")
    consented: float | None = None


class Link(SQLModel, table=True):
    """A personal link. Only its token's hash is kept."""

    sha256: str = Field(primary_key=True)
    person_id: int = Field(foreign_key="person.id", index=True)
    lead: bool
    revoked: bool = False


class Assignment(SQLModel, table=True):
    """A pair dealt to a person. Its random id is all that the browser knows of it."""

    __table_args__ = (
        UniqueConstraint("person_id", "pair_id", "purpose"),
        Index(None, "pair_id", "expires"),
        Index(None, "person_id", "expires"),
        Index(None, "person_id", "matchup"),
    )

    id: str = Field(primary_key=True)
    person_id: int = Field(foreign_key="person.id")
    pair_id: int = Field(foreign_key="pair.id")
    purpose: str
    swapped: bool
    matchup: str  # the two families, sorted
    lean: int  # +1 with the first of them on the left, otherwise -1
    position: int  # in the person's hand; the lowest is on screen
    expires: float | None = Field(default=None, index=True)  # null once answered or given up
    answered: bool = False


class Label(SQLModel, table=True):
    __table_args__ = (
        CheckConstraint("winner IN ('a', 'b', 'tie', 'discard')", name="ck_label_winner"),
        CheckConstraint("confidence BETWEEN 1 AND 5", name="ck_label_confidence"),
    )

    id: int | None = Field(default=None, primary_key=True)
    key: str = Field(unique=True)  # from the browser or the file, so that a resend adds nothing
    pair_id: int = Field(foreign_key="pair.id", index=True)
    person_id: int | None = Field(default=None, foreign_key="person.id", index=True)
    assignment_id: str | None = Field(default=None, foreign_key="assignment.id", index=True)
    purpose: str
    swapped: bool
    order_known: bool = True
    winner: str
    confidence: int | None = None
    seconds: float | None = None
    note: str | None = None
    time: float | None = None
    probability: float | None = None  # as imported; the study's own labels take their pair's
    expected: str | None = None


class Skip(SQLModel, table=True):
    """A pair that someone passed on, or flagged for the lead."""

    id: int | None = Field(default=None, primary_key=True)
    key: str = Field(unique=True)
    assignment_id: str = Field(foreign_key="assignment.id", index=True)
    flagged: bool
    reason: str
    time: float


class Judgment(SQLModel, table=True):
    __table_args__ = (UniqueConstraint("pair_id", "judge", "run", "swapped", "repeat"),)

    id: int | None = Field(default=None, primary_key=True)
    pair_id: int = Field(foreign_key="pair.id")
    judge: str
    run: str
    swapped: bool
    order_known: bool = True
    repeat: int
    winner: str | None = None
    failure: str | None = None
    score_a: float | None = None
    score_b: float | None = None
    reason: str | None = None
    simulated: bool = False


class Decision(SQLModel, table=True):
    """Something that a lead did which a reader of the results may need to know."""

    id: int | None = Field(default=None, primary_key=True)
    time: float
    lead_id: int | None = Field(default=None, foreign_key="person.id")
    kind: str = Field(index=True)
    subject: str
    value: str
    reason: str | None = None
