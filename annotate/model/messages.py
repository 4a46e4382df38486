"""Conversations, as messages with typed parts."""

from dataclasses import dataclass
from enum import StrEnum

MASK = "[name hidden]"  # what raters read in place of a model's name


class Role(StrEnum):
    SYSTEM = "system"
    DEVELOPER = "developer"
    USER = "user"
    ASSISTANT = "assistant"


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class ToolCalls:
    text: str  # as JSON, without their ids, whose form gives the provider away


@dataclass(frozen=True)
class Attachment:
    """An image or other part that is no text. Raters see only its kind."""

    kind: str

    @property
    def text(self) -> str:
        return f"[{self.kind}]"


type Part = Text | ToolCalls | Attachment


@dataclass(frozen=True, eq=False)
class Message:
    """Two are equal if they read alike, however their text is divided."""

    role: str  # a `Role`, or whatever else the file called the speaker
    parts: tuple[Part, ...]

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.parts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.role, self.text) == (other.role, other.text)

    @property
    def heading(self) -> str:
        """A role can be anything, a model's name included, so only these words are shown."""
        if self.role == Role.USER:
            return "User"
        return "System" if self.role in (Role.SYSTEM, Role.DEVELOPER) else "Assistant"
