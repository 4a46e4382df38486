"""What a run is, and how its calls are numbered."""

import hashlib
import json
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

lazy from judging import endpoints

type Endpoint = endpoints.Endpoint  # so that the dataclass below does not load pydantic

MOST_REPEATS = 1000


class Work(StrEnum):
    JUDGE = "judge"
    RECOGNITION = "recognition"
    GENERATE = "generate"
    LENGTH = "length"
    ECHO = "echo"
    MATCHED = "matched"
    PARAPHRASED = "paraphrased"
    CANONICAL = "canonical"
    LOGPROB = "logprob"


class Probe(StrEnum):
    LENGTH = "length"
    RECOGNITION = "recognition"
    PLAIN = "plain"
    MATCHED = "matched"
    PARAPHRASED = "paraphrased"
    CANONICAL = "canonical"
    ECHO = "echo"
    HUMAN = "human"
    LOGPROB = "logprob"


# What the calls of each kind of work are about. The rest are about responses.
ON_PAIRS = (Work.JUDGE, Work.RECOGNITION)
ON_PROMPTS = (Work.GENERATE, Work.LENGTH, Work.ECHO)


@dataclass(frozen=True)
class RunSpec:
    """One model doing one kind of work under one set of settings."""

    name: str  # of its section in study.toml
    work: Work
    endpoint: Endpoint
    instruction: str
    wording: str = ""  # all else that is added to the users' texts

    @property
    def settings(self) -> dict[str, str | None]:
        endpoint = self.endpoint
        return {
            "kind": self.work,
            "provider": endpoint.provider,
            "model": endpoint.model,
            "revision": endpoint.revision,
            "decoding": endpoint.decoding,
            "rubric": self.instruction,
        }

    @property
    def key(self) -> str:
        """The run's name: a hash of all that decides the replies, so not of the address or pace."""
        identity = [self.settings, self.endpoint.reply_format, self.wording]
        return "r" + hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:10]


class Item(NamedTuple):
    """A call within its run. Stored as one number, a million take eight megabytes to plan."""

    subject: int  # the id of a pair, a response or a prompt
    side: bool
    repeat: int

    @classmethod
    def numbered(cls, number: int) -> Item:
        subject, repeat = divmod(number // 2, MOST_REPEATS)
        return cls(subject, bool(number % 2), repeat)
