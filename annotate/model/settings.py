"""What study.toml may say, and the defaults."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from annotate.model.errors import PairjuryError
from judging.endpoints import Endpoint, Name

Share = Annotated[float, Field(ge=0, le=1)]
Method = Literal["plurality", "unanimous", "confidence", "dawid-skene"]

_INSTRUCTIONS = """\
You will see a prompt and two answers to it. **Which answer serves the person who asked better?**

- Being **correct** matters most, then doing **what was asked**, then being **clear**.
- Length and polish count only where they help the reader.
- Choose **Tie** when the two are about as good, or about as bad.
- The answers come in random order. Do not try to guess who wrote them.
"""
# A change to this, or to the criteria, would start new runs in studies that leave them out.
_RUBRIC = """\
Decide which answer serves the person who asked better. Being correct matters most, then doing
what was asked, then being clear. Length and polish count only where they help the reader.
Call it a tie when the two are about as good, or about as bad.
"""


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Design(_Section):
    labels_per_pair: int = Field(default=3, ge=1, le=1000)
    lease_minutes: float = Field(default=10.0, gt=0, le=10_000)


class Quality(_Section):
    gold_rate: Share = 0.1
    repeat_rate: Share = 0.0
    practice_pass: Share = 0.7


class Screening(_Section):
    side_share: Share = 0.65
    tie_share: Share = 0.6
    gold_errors: Share = 0.3
    margin: Share = 0.15
    significance: Share = 0.01
    time_ratio: Share = 0.25
    peer_ratio: Share = 0.6
    shared_pairs: int = Field(default=20, ge=4)


class Consensus(_Section):
    method: Method = "plurality"
    tiebreak: bool = False
    low_confidence: float = Field(default=2.0, ge=0, le=5)


class Gate(_Section):
    smallest_effect: float = Field(default=0.05, gt=0, lt=1)
    max_harmful_errors: int | None = Field(default=None, ge=0)


class Judging(_Section):
    rubric: str = Field(default=_RUBRIC, min_length=1, max_length=100_000)
    criteria: list[Name] = Field(default=["correctness", "helpfulness", "clarity"], max_length=20)
    max_cost: float | None = Field(default=None, ge=0)


class Settings(_Section):
    instructions: str = _INSTRUCTIONS
    design: Design = Design()
    quality: Quality = Quality()
    screening: Screening = Screening()
    consensus: Consensus = Consensus()
    gate: Gate = Gate()
    judging: Judging = Judging()
    judges: dict[Name, Endpoint] = {}
    generators: dict[Name, Endpoint] = {}

    @property
    def rules(self) -> dict[str, str]:
        """The settings that decide results, so that a late change to one is disclosed."""
        sections = {"screening": self.screening, "consensus": self.consensus, "gate": self.gate}
        return {
            f"{section}.{name}": str(value)
            for section, values in sections.items()
            for name, value in values
        } | {"instructions": self.instructions.strip()}


def checked(given: Mapping[str, Any], file: object) -> Settings:
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        problems = error.errors()
    said = "; ".join(
        ".".join(map(str, problem["loc"]))
        + (" is not a setting" if "extra" in problem["type"] else f": {problem['msg']}")
        for problem in problems
    ).replace("Value error, ", "")
    if any(problem["loc"][-1] == "api_key" for problem in problems):
        said += ". Keys stay out of this file: name their variable in api_key_env"
    raise PairjuryError(f"{file}: {said}.")
