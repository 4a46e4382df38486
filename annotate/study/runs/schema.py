"""The tables of calls to models. Times are Unix seconds, and costs are in the prices' currency."""

from sqlalchemy import BigInteger, Index, UniqueConstraint
from sqlmodel import Field

# From there, so that its naming convention and the tables pointed at come first.
from annotate.study.storage.schema import SQLModel  # type: ignore[attr-defined]


class Run(SQLModel, table=True):
    """One model doing one kind of work under one set of settings."""

    __table_args__ = (UniqueConstraint("name", "key"),)

    id: int | None = Field(default=None, primary_key=True)
    name: str  # the judge's or generator's, as in study.toml
    key: str  # a hash of all that decides the replies; `judgment.run`
    kind: str
    time: float
    provider: str
    model: str
    revision: str | None = None
    decoding: str
    rubric_version: int | None = None
    cost: float = 0.0  # the sum over its attempts, kept here for the spending cap
    rubric: str  # for other work than judging, the instruction


class Task(SQLModel, table=True):
    """A call that some process has taken up. It is over once it has an outcome."""

    run_id: int = Field(foreign_key="run.id", primary_key=True)
    item: int = Field(sa_type=BigInteger, primary_key=True)  # see `items`
    outcome: str | None = None
    owner: str | None = Field(default=None, index=True)  # null unless it is in flight
    expires: float
    reserved: float  # the most that it can cost


class Attempt(SQLModel, table=True):
    """One request and what came back. Only ever added to, but for a cost that was unknown."""

    __table_args__ = (Index(None, "run_id", "item"),)

    id: int | None = Field(default=None, primary_key=True)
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


class Derivation(SQLModel, table=True):
    """Where an answer that pairjury made came from."""

    id: int | None = Field(default=None, primary_key=True)
    response_id: int = Field(foreign_key="response.id", unique=True)
    source_id: int | None = Field(default=None, foreign_key="response.id")
    run_id: int | None = Field(default=None, foreign_key="run.id")  # null if no model wrote it


class Recognition(SQLModel, table=True):
    """The side, as shown, that a judge took for its own; null where it gave no answer."""

    run_id: int = Field(foreign_key="run.id", primary_key=True)
    pair_id: int = Field(foreign_key="pair.id", primary_key=True)
    swapped: bool = Field(primary_key=True)
    winner: str | None = None


class Logprob(SQLModel, table=True):
    """A judge's mean log-probability per token of the start of an answer."""

    id: int | None = Field(default=None, primary_key=True)
    judge: str
    run_id: int | None = Field(default=None, foreign_key="run.id")  # null if imported
    response_id: int = Field(foreign_key="response.id")
    logprob: float


class Reference(SQLModel, table=True):
    """What a prompt's answers were verified against. The last for a prompt stands."""

    id: int | None = Field(default=None, primary_key=True)
    prompt_id: int = Field(foreign_key="prompt.id", index=True)
    time: float
    verifier: str
    tolerance: float
    reference: str
