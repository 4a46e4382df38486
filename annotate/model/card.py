"""What a labelling card sends."""

from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

MAX_NOTE = 2000
MAX_OUTBOX = 200
CROWD_PREFIX = "crowd:"  # participants are named apart, so that no id can claim an invited account

Desk = Literal["label", "adjudicate"]


class Request(BaseModel):
    desk: Desk = "label"
    outbox: list[dict[str, Any]] = Field(default=[], max_length=MAX_OUTBOX)
    showing: str | None = None
    have: list[str] = Field(default=[], max_length=1000)  # texts that need not be sent again
    opening: bool = False  # the page has just loaded
    count: bool = False  # progress takes a scan, so the card asks only now and then


class Submission(BaseModel):
    key: str = Field(min_length=8, max_length=64)
    assignment: str = Field(max_length=64)
    choice: Literal["a", "b", "tie", "skip", "flag", "discard"]
    confidence: int | None = Field(default=None, ge=1, le=5)
    seconds: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    note: str = Field(default="", max_length=MAX_NOTE)
    final: bool = False  # an adjudicator's word after seeing the votes

    @property
    def passes(self) -> bool:
        return self.choice in ("skip", "flag")

    @property
    def decides(self) -> bool:
        return self.final or self.choice == "discard"

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.choice in ("a", "b", "tie") and self.confidence is None:
            raise ValueError("a label needs a confidence")
        if self.choice in ("skip", "flag", "discard") and not self.note.strip():
            raise ValueError(f"{self.choice} needs a reason")
        return self
