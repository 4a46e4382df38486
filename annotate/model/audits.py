"""All that an audit reads, from a study or from files alone, and what is made from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

import analysis
from analysis import tables
from annotate.model.errors import Option, about

ANSWER = ["prompt_id", "model", "variant"]


class Asked(NamedTuple):
    """The choices that one audit is made with."""

    by: tuple[str, ...] = ()
    reconcile: str = "mean"
    screen: bool = True
    thorough: bool = False


@dataclass(frozen=True, eq=False)
class Evidence:
    """`rules` and `probes` are keyword arguments for the statistics; the rest is provenance."""

    judgments: pd.DataFrame
    labels: pd.DataFrame
    responses: pd.DataFrame
    models: pd.DataFrame
    sources: pd.DataFrame
    runs: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["judge", "run"]))
    draws: pd.DataFrame = field(default_factory=pd.DataFrame)
    rules: Mapping[str, Any] = field(default_factory=dict)
    probes: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    _audits: dict[Asked, analysis.Audit] = field(default_factory=dict, init=False, repr=False)

    def audit(self, asked: Asked) -> analysis.Audit:
        if asked not in self._audits:
            options = {**asked._asdict(), **self.rules, **self.probes}
            with about(Option("by") if asked.by else "The audit"):
                found = analysis.audit(
                    self.judgments, self.labels, self.responses, self.models, **options
                )
            self._audits[asked] = replace(found, notes=found.notes + self.notes)
        return self._audits[asked]

    @cached_property
    def contested(self) -> pd.DataFrame:
        """Pairs on which judges flip, split or contradict a verifier, the worst first."""
        return analysis.contested(self.judgments, self.responses)

    @cached_property
    def simulated(self) -> list[str]:
        """The tables that hold rows made by a program."""
        named = {"labels": self.labels, "verdicts": self.judgments}
        return [name for name, rows in named.items() if len(rows) and rows["simulated"].any()]

    def with_texts(self, pairs: pd.DataFrame, text: str = "response") -> pd.DataFrame:
        """Adds `prompt`, `response_a` and `response_b`, which are null where there is no text."""
        answers = self.responses.reindex(columns=[*ANSWER, "prompt", text]).astype("str")
        answers = answers.drop_duplicates(ANSWER)
        prompts = answers.groupby("prompt_id")["prompt"].first()
        texts = answers.set_index(ANSWER)[text]
        pairs = pairs.astype(dict.fromkeys(tables.PAIR, "str"))
        pairs = pairs.assign(prompt=pairs["prompt_id"].map(prompts))
        for side in "ab":
            key = ["prompt_id", f"model_{side}", f"variant_{side}"]
            pairs = pairs.join(texts.rename(f"response_{side}"), on=key)
        return pairs


@dataclass(frozen=True)
class Provenance:
    """`tables` has the rows and hash of each table; `sources` the hash of each file's rows."""

    version: str
    family_table: str | None
    seed: object
    tables: pd.DataFrame
    sources: pd.DataFrame
    models: pd.DataFrame
    runs: pd.DataFrame
    draws: pd.DataFrame
    excluded: pd.DataFrame


@dataclass(frozen=True)
class Gated:
    """The verdict, with the rule that it came from and all that bears on it."""

    verdict: str
    reasons: Sequence[str]
    unchecked: Sequence[str]
    checks: pd.DataFrame
    harmful: pd.DataFrame
    smallest_effect: float
    max_harmful_errors: int | None
    notes: Sequence[str]


@dataclass(frozen=True)
class Drift:
    """Each table's `comparison` is one of the names in `comparisons`."""

    comparisons: pd.DataFrame
    shifts: pd.DataFrame
    estimates: pd.DataFrame
    fingerprints: pd.DataFrame
    changed: pd.DataFrame
    notes: tuple[str, ...]
