"""study.toml. The commented template beside this file holds the defaults."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
lazy import tomlkit

from annotate.errors import PairjuryError
from annotate.formats.writing import write_atomically
from annotate.study.backslashes import as_typed
from judging.endpoints import Endpoint, Name

TEMPLATE = Path(__file__).with_name("study.toml")
_NEEDS_ESCAPES = re.compile(r"'''|[\x00-\x08\x0b-\x1f\x7f]")

Share = Annotated[float, Field(ge=0, le=1)]
Method = Literal["plurality", "unanimous", "confidence", "dawid-skene"]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Design(_Section):
    labels_per_pair: int = Field(ge=1, le=1000)
    lease_minutes: float = Field(gt=0, le=10_000)


class Quality(_Section):
    gold_rate: Share
    repeat_rate: Share
    practice_pass: Share


class Screening(_Section):
    side_share: Share
    tie_share: Share
    gold_errors: Share
    margin: Share
    significance: Share
    time_ratio: Share
    peer_ratio: Share
    shared_pairs: int = Field(ge=4)


class Consensus(_Section):
    method: Method
    tiebreak: bool
    low_confidence: float = Field(ge=0, le=5)


class Gate(_Section):
    smallest_effect: float = Field(gt=0, lt=1)
    max_harmful_errors: int | None = Field(default=None, ge=0)


class Judging(_Section):
    rubric: str = Field(min_length=1, max_length=100_000)
    criteria: list[Name] = Field(max_length=20)
    max_cost: float | None = Field(default=None, ge=0)


class Settings(_Section):
    instructions: str
    design: Design
    quality: Quality
    screening: Screening
    consensus: Consensus
    gate: Gate
    judging: Judging
    judges: dict[Name, Endpoint] = {}
    generators: dict[Name, Endpoint] = {}


def load(path: Path) -> Settings:
    try:
        return _checked(tomllib.loads(_text(path)), path)
    except UnicodeDecodeError as error:
        raise PairjuryError(f"{path} is not valid TOML in UTF-8: {error}.") from None
    except tomllib.TOMLDecodeError as error:
        problem = f"{path} is not valid TOML: {error}."
        if "\\" in error.doc.split("\n")[error.lineno - 1]:
            problem += (
                " Between double quotes a backslash starts an escape. Put the text between single "
                r"quotes, as in 'C:\models', or write each backslash twice."
            )
        raise PairjuryError(problem) from None


def change(path: Path, changes: Mapping[str, Any]) -> None:
    """Set values, given by section as in the file, and keep the file's comments."""
    document = tomlkit.parse(_text(path))
    for name, value in changes.items():
        if isinstance(value, dict):
            document.setdefault(name, {}).update(value)
        else:
            text = value.strip().replace("\r\n", "\n").replace("\r", "\n") + "\n"
            literal = not _NEEDS_ESCAPES.search(text)
            document[name] = tomlkit.string(text, literal=literal, multiline=True)
    _checked(document.unwrap(), path)
    write_atomically(path, tomlkit.dumps(document).encode())


def defaults() -> dict[str, Any]:
    return tomllib.loads(TEMPLATE.read_text("utf-8"))


def _text(path: Path) -> str:
    return as_typed(path.read_text("utf-8-sig"))


def _checked(given: dict[str, Any], path: Path) -> Settings:
    values = defaults()
    for name, value in given.items():
        section = isinstance(value, dict) and isinstance(values.get(name), dict)
        values[name] = values[name] | value if section else value
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        problems = [
            ".".join(map(str, problem["loc"]))
            + (" is not a setting" if "extra" in problem["type"] else f": {problem['msg']}")
            for problem in error.errors()
        ]
        said = "; ".join(problems).replace("Value error, ", "")
        if ".api_key is not" in said:
            said += ". Keys stay out of this file: name their variable in api_key_env"
        raise PairjuryError(f"{path}: {said}.") from None
