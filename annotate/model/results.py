"""What a study's methods return."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple, TypedDict

lazy import pandas as pd

lazy from analysis.wording import counted

type Frame = pd.DataFrame  # a dataclass looks at its fields' types, which would load pandas
Step = Literal["import", "sample", "invite", "label", "recruit", "adjudicate", "export"]

EXPORTS = {
    "consensus": "The humans' verdict on each labelled pair, and how it was settled.",
    "labels": "Each label that stands, with the sides as shown and the winning model.",
    "judgments": "Each judge's verdicts and failures, with the sides as shown.",
    "joined": "Each judge's verdict on each pair, beside the humans'.",
    "layered": "The best verdict on each pair: a checked answer's, else people's, else judges'.",
    "preferences": "Prompt, chosen and rejected answer, for each pair with a winner and its texts.",
    "responses": "Every answer with its exact text, the text that raters see, and its tags.",
    "models": "Every generator and judge, with its family.",
    "payments": "Each person's labels, minutes and screening, for paying them.",
    "annotators": "Each annotator's evidence and screening status.",
    "history": "Every label ever made, with replaced and withdrawn ones, and first verdicts.",
    "decisions": "What leads did: rulings, changed rules and names, gold pairs, what was undone.",
    "attempts": "Every call to a model, with its request, raw reply, scores, tokens and cost.",
}
USUAL_PICK = 50
MOST_CANDIDATES = 5_000_000
WORKBOOK_PAIRS, MOST_WORKBOOK_PAIRS, WORKBOOK_DAYS = 50, 2000, 14


@dataclass
class Counts:
    """What an import does with a table's rows."""

    new: int = 0
    present: int = 0
    replaced: int = 0
    older: int = 0  # votes that are kept, but leave a later stored one standing
    notes: list[str] = field(default_factory=list)
    masked: list[dict[str, str]] = field(default_factory=list)  # prompt_id, model, shown

    def __add__(self, other: Counts) -> Counts:
        return Counts(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))


@dataclass(frozen=True)
class Progress:
    counts: dict[str, int]
    people: list[dict[str, Any]]
    strata: list[dict[str, Any]]
    seconds_per_label: float | None
    labels_per_hour: float | None
    simulated: bool
    step: Step


@dataclass(frozen=True)
class Sample:
    strata: Frame  # stratum, available, drawn, probability, short
    pairs: int
    labels: int
    prompts: int
    seed: int
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        return (
            f"Drew {counted(self.pairs, 'pair')} over {counted(self.prompts, 'prompt')}, "
            f"for {counted(self.labels, 'label')} (seed {self.seed})."
        )


@dataclass(frozen=True)
class Budget:
    designs: Frame
    questions: Frame
    assumptions: tuple[str, ...]
    shortfall: str | None  # where the prompts at hand are too few for every design


@dataclass(frozen=True)
class Picked:
    pairs: Frame
    summary: str


@dataclass(frozen=True)
class Exported:
    rows: int
    notes: list[str]


@dataclass(frozen=True)
class Change:
    """What an undo or a renaming did or, in a dry run, would do."""

    summary: str
    affected: Frame  # what, before, after
    notes: list[str]
    stored: bool


@dataclass(frozen=True)
class RunSummary:
    runs: Frame  # name, work, run, calls, ok, failed, left, made_now, cost_now
    notes: list[str]
    problems: list[str]  # why calls are left
    capped: bool  # whether the spending cap is among those
    position: list[str] = field(default_factory=list)  # after a screen, the audit's findings


@dataclass(frozen=True)
class RunPreview:
    runs: Frame  # name, work, run, done, calls, input_tokens, output_tokens, cost, most_cost
    prompt: str | None  # the first call's, in full
    request: dict[str, object] | None
    notes: list[str]


class RunProgress(NamedTuple):
    id: int
    name: str
    done: int
    calls: int
    stopped: bool


type Watch = Callable[[Sequence[RunProgress]], None]


class RenderedText(TypedDict):
    raw: str
    html: str


class RenderedTurn(RenderedText):
    role: str


class BlindedPair(TypedDict):
    prompt: list[RenderedTurn]
    a: RenderedText
    b: RenderedText
