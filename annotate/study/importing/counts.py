"""What an import did with a table's rows."""

from dataclasses import dataclass, field, fields
from typing import TypedDict


class Masked(TypedDict):
    """An answer that names its maker, and the words that raters see around the first mask."""

    prompt_id: str
    model: str
    shown: str


@dataclass
class Counts:
    new: int = 0
    present: int = 0
    replaced: int = 0
    older: int = 0  # votes that are kept, but leave a later stored one standing
    notes: list[str] = field(default_factory=list)
    masked: list[Masked] = field(default_factory=list)

    def __add__(self, other: Counts) -> Counts:
        return Counts(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))
