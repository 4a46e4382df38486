"""All that an audit reads, whether it comes from a study or from files alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath
from typing import Any, NamedTuple, Self

import pandas as pd

import analysis
from analysis import tables
from analysis.families import check_spellings
from analysis.wording import listed
from annotate.formats import combining, reading

ANSWER = ["prompt_id", "model", "variant"]
_UNUSED = "Not used: it holds no judgments, labels, responses or models."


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

    @classmethod
    def of_files(cls, found: Sequence[reading.Table]) -> Self:
        combining.require(found, "judgments")
        kinds = ("judgments", "labels", "responses", "models")
        judgments, labels, responses, models = (combining.combined(found, kind) for kind in kinds)
        if len(models):
            with reading.about(listed(table.name for table in found if table.kind == "models")):
                check_spellings(dict(models[["model", "family"]].dropna().to_numpy().tolist()))
        if inline := [*answers_in(judgments), *answers_in(labels)]:
            # An answer's first text stands, and its other columns come from whichever row has them.
            responses = pd.concat([responses, *inline]).groupby(ANSWER, as_index=False).first()
        sources = pd.DataFrame([(t.name, t.sha256) for t in found], columns=["name", "sha256"])
        notes = [
            f"{PurePath(table.name).name}: {note}"
            for table in found
            for note in table.notes + [_UNUSED] * (table.kind not in (*kinds, "prompts"))
        ]
        return cls(judgments, labels, responses, models, sources, notes=tuple(notes))

    def audit(self, asked: Asked) -> analysis.Audit:
        if asked not in self._audits:
            options = {**asked._asdict(), **self.rules, **self.probes}
            with reading.about("--by" if asked.by else "The audit"):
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


def answers_in(pairs: pd.DataFrame) -> list[pd.DataFrame]:
    """The answers whose texts stand in the rows of a table of pairs, for each side."""
    found = []
    for side in "ab":
        names = {f"{name}_{side}": name for name in ("model", "variant", "response")}
        if f"response_{side}" in pairs:
            rows = pairs.filter(["prompt_id", "prompt", *names]).rename(columns=names)
            found.append(rows.dropna(subset="response").drop_duplicates(ANSWER))
    return found
