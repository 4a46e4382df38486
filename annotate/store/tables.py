"""The study's tables. Times are Unix seconds, and costs are in the prices' currency.

Facts are only ever added. Most belong to an `Action`, and count while it stands. So an import is
written unseen and then published, and an undo changes one row. Of several facts about one thing,
the last that counts holds.

A pair's answers are stored in one order. `swapped` says that a rater saw the second one first, and
`winner` is always in the frame that the rater saw.
"""

from typing import Any, ClassVar

import sqlalchemy as sa
from sqlalchemy import BigInteger, CheckConstraint, Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from annotate.model.vocabulary import OVERALL

NO_ACTION = 0  # the id of an action that always stands, for what cannot be undone


class Row(SQLModel):
    metadata: ClassVar[sa.MetaData] = sa.MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )


def _default(value: str | int | bool, **options: Any) -> Any:
    """Known to the database, so that bulk inserts can leave the column out."""
    written = value if isinstance(value, str) else sa.text(str(value).upper())
    return Field(default=value, sa_column_kwargs={"server_default": written}, **options)


def _serial() -> Any:
    return Field(default=None, primary_key=True)


def _given_id() -> Any:
    """Chosen under the work lock, so that rows can point at each other before they are written."""
    return Field(primary_key=True, sa_column_kwargs={"autoincrement": False})


def _action() -> Any:
    return _default(NO_ACTION, foreign_key="action.id")


class Identity(Row, table=True):
    """One row. The random id keeps this study's cookie apart from others' on the same host."""

    id: str = Field(primary_key=True)
    reviewed: str | None = None  # the study's version when it was last reviewed
    settings: bytes | None = None  # the last good study.toml, in case the file is lost


class Action(Row, table=True):
    """Something that a lead did and can take back. One that was killed is never published."""

    id: int = _given_id()
    time: float
    kind: str
    summary: str
    lead_id: int | None = Field(default=None, foreign_key="person.id")
    target_id: int | None = Field(default=None, foreign_key="action.id")  # of an undo
    published: bool = _default(False)
    stands: bool = _default(False)
    queued: bool = _default(True)  # false until the queue has followed a change of `stands`


class Reuse(Row, table=True):
    """An action needs a row that another added. The row counts while either stands."""

    __table_args__ = ({"sqlite_with_rowid": False},)

    table_name: str = Field(primary_key=True)
    row_id: int = Field(primary_key=True)
    action_id: int = Field(foreign_key="action.id", primary_key=True)


class Source(Row, table=True):
    """A file that was read, known by the hash of its rows."""

    id: int | None = _serial()
    action_id: int = _action()
    sha256: str
    name: str  # without its folder
    path_sha256: str | None = None  # to know the file again, and never write over it
    time: float


class Decision(Row, table=True):
    """Something that a lead did, about a person, a pair, or the `subject`."""

    id: int | None = _serial()
    action_id: int = _action()
    time: float
    lead_id: int | None = Field(default=None, foreign_key="person.id")
    kind: str = Field(index=True)
    subject: str | None = None
    person_id: int | None = Field(default=None, foreign_key="person.id")
    pair_id: int | None = Field(default=None, foreign_key="pair.id")
    value: str
    reason: str | None = None


class Renaming(Row, table=True):
    """The earlier name of a model's or person's row, or of a family."""

    id: int | None = _serial()
    action_id: int = _action()
    kind: str
    row_id: int | None = None
    old: str
    new: str


# Prompts and responses


class Model(Row, table=True):
    """A generator or a judge. Rows that were merged share a name."""

    id: int = _given_id()
    name: str = Field(index=True)


class Declaration(Row, table=True):
    """What was said of a model. A null leaves what was said before."""

    id: int | None = _serial()
    action_id: int = _action()
    model_id: int = Field(foreign_key="model.id", index=True)
    family: str | None = None
    lineage: str | None = None
    revision: str | None = None
    decoding: str | None = None


class Prompt(Row, table=True):
    id: int = _given_id()
    action_id: int = _action()
    key: str = Field(unique=True)  # the user's prompt_id


class PromptText(Row, table=True):
    """At most one counts for a prompt, and none while only labels or judgments name it."""

    __tablename__ = "prompt_text"
    __table_args__ = (UniqueConstraint("prompt_id", "action_id"),)

    id: int = _given_id()
    action_id: int = _action()
    prompt_id: int = Field(foreign_key="prompt.id")
    messages: str | None = None  # JSON, where there is more to it than `text`
    text: str


class Tag(Row, table=True):
    id: int | None = _serial()
    action_id: int = _action()
    prompt_id: int = Field(foreign_key="prompt.id")
    name: str
    value: str


class Response(Row, table=True):
    __table_args__ = (UniqueConstraint("prompt_id", "model_id", "variant", "rollout"),)

    id: int = _given_id()
    action_id: int = _action()
    prompt_id: int = Field(foreign_key="prompt.id")
    model_id: int = Field(foreign_key="model.id")
    variant: str = _default("")
    rollout: str = _default("")


class ResponseText(Row, table=True):
    """As `PromptText`, for a response."""

    __tablename__ = "response_text"
    __table_args__ = (UniqueConstraint("response_id", "action_id"),)

    id: int = _given_id()
    action_id: int = _action()
    response_id: int = Field(foreign_key="response.id")
    words: int
    sha256: str
    masked: str | None = None  # what raters see instead, where the answer names its maker
    messages: str | None = None
    text: str


class Attachment(Row, table=True):
    """An image or other file, which messages name by its hash."""

    sha256: str = Field(primary_key=True)
    media_type: str
    content: bytes


class Assessment(Row, table=True):
    """A response's `words` or whether it is `correct`, as a file or a verifier says."""

    id: int | None = _serial()
    action_id: int = _action()
    response_id: int = Field(foreign_key="response.id", index=True)
    text_id: int | None = Field(default=None, foreign_key="response_text.id")  # that was verified
    name: str
    value: int | None = None


class Reference(Row, table=True):
    """What a prompt's answers were verified against."""

    id: int | None = _serial()
    action_id: int = _action()
    prompt_id: int = Field(foreign_key="prompt.id", index=True)
    time: float
    verifier: str
    tolerance: float
    reference: str


# Pairs and the sample


class Listing(Row, table=True):
    """Two responses that came in a ready-made list of pairs. The lower id is first."""

    id: int | None = _serial()
    action_id: int = _action()
    first_id: int = Field(foreign_key="response.id")
    second_id: int = Field(foreign_key="response.id")


class Pair(Row, table=True):
    """Two responses. Before a rater here is given them, they are tied to their exact texts.

    If one of those is withdrawn, the pair is set aside, and other texts make another pair.
    """

    id: int = _given_id()
    first_id: int = Field(foreign_key="response.id")
    second_id: int = Field(foreign_key="response.id")
    prompt_text_id: int | None = Field(default=None, foreign_key="prompt_text.id")
    first_text_id: int | None = Field(default=None, foreign_key="response_text.id")
    second_text_id: int | None = Field(default=None, foreign_key="response_text.id")
    disputed: str | None = Field(default=None, index=True)


class Draw(Row, table=True):
    """One round of sampling."""

    action_id: int = Field(foreign_key="action.id", primary_key=True)
    seed: int
    pairs: int
    labels: int
    tags: str
    chances: bytes  # of every candidate, as NumPy arrays of a few bytes an answer


class Request(Row, table=True):
    """The labels that a draw or a pick asks for on a pair."""

    __table_args__ = ({"sqlite_with_rowid": False},)

    pair_id: int = Field(foreign_key="pair.id", primary_key=True)
    action_id: int = Field(foreign_key="action.id", primary_key=True)
    purpose: str
    labels: int
    rank: float  # its place in the queue
    tags: str = _default("")  # its stratum, beyond the two families


class Demand(Row, table=True):
    """The queue: the labels that a pair still wants. Always worked out from the other tables."""

    __table_args__ = (Index(None, "rank", "wanted"),)

    pair_id: int = Field(foreign_key="pair.id", primary_key=True)
    purpose: str
    wanted: int
    rank: float


class Gold(Row, table=True):
    """A pair's known verdict, in stored order. A null purpose retires it."""

    id: int | None = _serial()
    action_id: int = _action()
    pair_id: int = Field(foreign_key="pair.id", index=True)
    criterion: str = _default(OVERALL.name)
    purpose: str | None = None
    expected: str | None = None
    explanation: str | None = None


# People and their work


class Crowd(Row, table=True):
    """An open link and its terms. Only its token's hash is kept."""

    id: int | None = _serial()
    sha256: str = Field(unique=True)
    consent: str
    code: str
    most_people: int
    most_labels: int
    revoked: bool = _default(False)


class Person(Row, table=True):
    """Rows that were merged share a name."""

    id: int | None = _serial()
    name: str = Field(index=True)
    simulated: bool = _default(False)
    excluded: bool = _default(False)  # the last screening's outcome, for the queue
    crowd_id: int | None = Field(default=None, foreign_key="crowd.id")
    consented: float | None = None


class Erasure(Row, table=True):
    """The salted hash of an erased name, so that a file cannot bring the name back."""

    sha256: str = Field(primary_key=True)
    person_id: int = Field(foreign_key="person.id")


class Membership(Row, table=True):
    """A person's place in a group of annotators."""

    person_id: int = Field(foreign_key="person.id", primary_key=True)
    group_name: str = Field(primary_key=True)


class Link(Row, table=True):
    """A personal link. Only its token's hash is kept."""

    sha256: str = Field(primary_key=True)
    person_id: int = Field(foreign_key="person.id", index=True)
    lead: bool
    revoked: bool = _default(False)


class Assignment(Row, table=True):
    """A pair leased to a person. Its random id is all that the browser knows of it."""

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
    position: int  # among the person's leases; the lowest is on screen
    expires: float | None = Field(default=None, index=True)  # null once answered or given up
    answered: bool = _default(False)


class Label(Row, table=True):
    __table_args__ = (
        CheckConstraint("winner IN ('a', 'b', 'tie', 'discard')", name="ck_label_winner"),
        CheckConstraint("confidence BETWEEN 1 AND 5", name="ck_label_confidence"),
    )

    id: int | None = _serial()
    action_id: int = _action()
    key: str = Field(unique=True)  # from the browser or the file, so that a resend adds nothing
    pair_id: int = Field(foreign_key="pair.id", index=True)
    person_id: int | None = Field(default=None, foreign_key="person.id", index=True)
    assignment_id: str | None = Field(default=None, foreign_key="assignment.id", index=True)
    purpose: str
    criterion: str = _default(OVERALL.name)
    swapped: bool
    order_known: bool = _default(True)
    winner: str
    both_bad: bool = _default(False)
    grade: str | None = None
    confidence: int | None = None
    seconds: float | None = None
    note: str | None = None
    time: float | None = None
    probability: float | None = None  # as imported; the study's own labels take their pair's
    expected: str | None = None


class Skip(Row, table=True):
    """A pair that someone passed on, or flagged for the lead."""

    id: int | None = _serial()
    action_id: int = _action()
    key: str = Field(unique=True)
    assignment_id: str = Field(foreign_key="assignment.id", index=True)
    flagged: bool
    reason: str
    time: float


# Models' work


class Run(Row, table=True):
    """A stored `RunSpec`."""

    __table_args__ = (UniqueConstraint("model_id", "key"),)

    id: int | None = _serial()
    model_id: int = Field(foreign_key="model.id")  # the judge or generator
    key: str
    alias: str | None = None  # a lead's name for it
    kind: str
    time: float
    provider: str
    model: str
    revision: str | None = None
    decoding: str
    rubric_version: int | None = None
    cost: float = _default(0)  # the sum over its attempts, kept here for the spending cap
    state: str | None = None  # for a worker that outlives its command
    plan: str | None = None  # JSON: what such a worker is to do
    rubric: str  # for other work than judging, the instruction


class Task(Row, table=True):
    """A call that some process has taken up. It is over once it has an outcome."""

    run_id: int = Field(foreign_key="run.id", primary_key=True)
    item: int = Field(sa_type=BigInteger, primary_key=True)  # an `Item`'s number
    outcome: str | None = None
    owner: str | None = Field(default=None, index=True)  # null unless it is in flight
    expires: float
    reserved: float  # the most that it can cost


class Attempt(Row, table=True):
    """One request and what came back. Only ever added to, but for a cost that was unknown."""

    __table_args__ = (Index(None, "run_id", "item"),)

    id: int | None = _serial()
    run_id: int = Field(foreign_key="run.id")
    item: int = Field(sa_type=BigInteger)
    time: float
    seconds: float
    outcome: str
    status: int | None = None
    served_model: str | None = None
    fingerprint: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    detail: str | None = None
    criteria: str | None = None  # JSON: each criterion's scores for a and b
    url: str
    request: str
    reply: str | None = None


_MADE_HERE = sa.text("run_id IS NOT NULL")


class Judgment(Row, table=True):
    __table_args__ = (
        Index(
            "ix_judgment_call",
            *("run_id", "pair_id", "swapped", "repeat", "criterion"),
            unique=True,
            sqlite_where=_MADE_HERE,
            postgresql_where=_MADE_HERE,
        ),
    )

    id: int | None = _serial()
    action_id: int = _action()
    pair_id: int = Field(foreign_key="pair.id")
    judge_id: int = Field(foreign_key="model.id")
    run: str
    run_id: int | None = Field(default=None, foreign_key="run.id")  # null if imported
    criterion: str = _default(OVERALL.name)
    swapped: bool
    order_known: bool = _default(True)
    repeat: int
    winner: str | None = None
    both_bad: bool = _default(False)
    grade: str | None = None
    failure: str | None = None
    score_a: float | None = None
    score_b: float | None = None
    reason: str | None = None
    simulated: bool = _default(False)


class Score(Row, table=True):
    """One answer's score, from a pointwise judge or a reward model."""

    id: int | None = _serial()
    action_id: int = _action()
    response_id: int = Field(foreign_key="response.id")
    judge_id: int = Field(foreign_key="model.id")
    run: str
    criterion: str = _default(OVERALL.name)
    score: float


class Derivation(Row, table=True):
    """Where an answer that pairjury made came from."""

    id: int | None = _serial()
    response_id: int = Field(foreign_key="response.id", unique=True)
    source_id: int | None = Field(default=None, foreign_key="response.id")
    run_id: int | None = Field(default=None, foreign_key="run.id")  # null if no model wrote it


class Recognition(Row, table=True):
    """The side, as shown, that a judge took for its own; null where it gave no answer."""

    run_id: int = Field(foreign_key="run.id", primary_key=True)
    pair_id: int = Field(foreign_key="pair.id", primary_key=True)
    swapped: bool = Field(primary_key=True)
    winner: str | None = None


class Logprob(Row, table=True):
    """A judge's mean log-probability per token of the start of an answer."""

    id: int | None = _serial()
    action_id: int = _action()
    judge_id: int = Field(foreign_key="model.id")
    run_id: int | None = Field(default=None, foreign_key="run.id")  # null if imported
    response_id: int = Field(foreign_key="response.id")
    logprob: float


def table_of(row: type[Row]) -> sa.Table:
    return Row.metadata.tables[str(row.__tablename__)]


ACTION = table_of(Action)
ASSESSMENT = table_of(Assessment)
ASSIGNMENT = table_of(Assignment)
ATTEMPT = table_of(Attempt)
CROWD = table_of(Crowd)
DECISION = table_of(Decision)
DECLARATION = table_of(Declaration)
DEMAND = table_of(Demand)
DERIVATION = table_of(Derivation)
DRAW = table_of(Draw)
ERASURE = table_of(Erasure)
GOLD = table_of(Gold)
IDENTITY = table_of(Identity)
JUDGMENT = table_of(Judgment)
LABEL = table_of(Label)
LINK = table_of(Link)
LISTING = table_of(Listing)
LOGPROB = table_of(Logprob)
MODEL = table_of(Model)
PAIR = table_of(Pair)
PERSON = table_of(Person)
PROMPT = table_of(Prompt)
PROMPT_TEXT = table_of(PromptText)
RECOGNITION = table_of(Recognition)
REFERENCE = table_of(Reference)
RENAMING = table_of(Renaming)
REQUEST = table_of(Request)
RESPONSE = table_of(Response)
RESPONSE_TEXT = table_of(ResponseText)
REUSE = table_of(Reuse)
RUN = table_of(Run)
SKIP = table_of(Skip)
SOURCE = table_of(Source)
TAG = table_of(Tag)
TASK = table_of(Task)
