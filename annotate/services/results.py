"""A study's tables and statistics, each worked out when first asked for."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

import analysis
from analysis import families, orientation, tables
from annotate.model.audits import ANSWER, Evidence
from annotate.model.errors import Option, about
from annotate.model.results import Budget
from annotate.model.settings import Settings
from annotate.model.vocabulary import DecisionKind, Outcome, Purpose
from annotate.services import disclosing
from annotate.services.sampling import budget, chances
from annotate.store import catalogue, decisions, judgments, labels, models, runs, sample, sources
from annotate.store.database import Store

_SETTLED = ["winner", "status", "votes_a", "votes_tie", "votes_b", "mean_confidence"]


class Results:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.store, self.settings = store, settings
        self._options: dict[str, Any] = {
            "rules": analysis.ScreeningRules(**settings.screening.model_dump()),
            "method": settings.consensus.method,
        }
        self._agreements: dict[object, analysis.Agreement] = {}

    @cached_property
    def tags(self) -> pd.DataFrame:
        with self.store.read() as db:
            return catalogue.tags(db)

    @property
    def slicing_tags(self) -> list[str]:
        """The tags worth offering as a choice: not those that are ids or free text."""
        return list(self.tags.columns[self.tags.nunique().between(2, 50)])

    @cached_property
    def models(self) -> pd.DataFrame:
        """A stored study may spell one family in two ways, which are made one here."""
        with self.store.read() as db:
            found = models.table(db)
        return found.assign(family=families.unified(found["family"]))

    @cached_property
    def responses(self) -> pd.DataFrame:
        return self._answers("prompt", "model", "variant", "response", "shown", "sha256")

    @cached_property
    def stored_judgments(self) -> pd.DataFrame:
        """With each one's `pair_id` and `swapped`."""
        with self.store.read() as db:
            return judgments.table(db)

    @cached_property
    def judgments(self) -> pd.DataFrame:
        return self._tagged(self.stored_judgments.drop(columns=["pair_id", "swapped"]))

    @cached_property
    def stored_labels(self) -> pd.DataFrame:
        """The history, with each label's ids, `swapped` and `given_here`."""
        with self.store.read() as db:
            rows, drawn = labels.history(db), chances.probabilities(db)
            rulings = decisions.latest(db, DecisionKind.RULING)
        sampled = rows["given_here"] & (rows["purpose"] == Purpose.SAMPLE) & ~rows["withdrawn"]
        rows["probability"] = rows["probability"].mask(sampled, rows["pair_id"].map(drawn))
        ruling = rows["annotator"].map(rulings).astype("str")
        rows.insert(list(rows.columns).index("stands"), "ruling", ruling.mask(ruling == "rules"))
        return rows

    @property
    def history(self) -> pd.DataFrame:
        return self.stored_labels.drop(
            columns=["pair_id", "swapped", "id", "person_id", "given_here"]
        )

    @cached_property
    def labels(self) -> pd.DataFrame:
        standing = self.history[self.history["stands"]].drop(columns=["stands", "withdrawn"])
        return self._tagged(standing.reset_index(drop=True))

    def agreement(self, by: Sequence[str] = (), *, screen: bool = True) -> analysis.Agreement:
        if self.labels.empty:  # no label carries the study's tags yet, so they would seem unknown
            by = [tag for tag in by if tag not in self.tags]
        if (key := (*by, screen)) not in self._agreements:
            with self.store.read() as db:
                ongoing, disclosed = sample.still_coming(db), disclosing.disclosures(db)
            with about(Option("by")):
                found = analysis.agreement(
                    self.labels, screen, by=by, ongoing=ongoing, **self._options
                )
            self._agreements[key] = replace(found, notes=found.notes + disclosed)
        return self._agreements[key]

    @cached_property
    def evidence(self) -> Evidence:
        with self.store.read() as db:
            files = sources.standing(db)[["name", "sha256"]].drop_duplicates()
            draws = [row._asdict() for row in sample.draws(db) if row.stands or row.labelled]
            judged, disclosed = runs.of_judges(db), disclosing.disclosures(db)
            probes = {
                "recognitions": judgments.recognitions(db),
                "logprobs": judgments.logprobs(db),
                "rubrics": judged,
            }
        # All that an audit needs of `responses`, at a third of the text.
        answers = self._answers("model", "variant", "response")
        given = self.judgments, self.labels, answers, self.models
        seeds = pd.DataFrame(draws, columns=["seed", "pairs", "labels", "tags"])
        return Evidence(*given, files, judged, seeds, self._options, probes, disclosed)

    def plan(
        self, half_width: float, judges: Sequence[str] = (), **assumed: float | None
    ) -> Budget:
        """The labels so far are the pilot."""
        with self.store.read() as db:
            answers = catalogue.responses(db, "prompt_row", "model")
        generators, judged = answers["model"].unique().tolist(), self.judgments["judge"].unique()
        asked = budget.questions(self.settings, self.models, generators, [*judged, *judges])
        given: dict[str, Any] = {"labels": self.labels, "judgments": self.judgments}
        if len(generators) > 1:
            given |= {"models": len(generators), "prompts": answers["prompt_row"].nunique()}
        return budget.plan(half_width, asked, **given | budget.stated(assumed))

    def position(self, made: pd.DataFrame) -> list[str]:
        """The audit's word on the position bias of each of these runs."""
        verdicts = self.judgments.merge(made[["name", "run"]].rename(columns={"name": "judge"}))
        findings = analysis.audit(verdicts).findings
        return findings["sentence"][findings["question"] == "position"].tolist()

    def names_in_instructions(self) -> list[str]:
        """Models and families that the instructions give away. One letter or two is no name."""
        names, text = (
            {*self.models["model"], *self.models["family"].dropna()},
            self.settings.instructions,
        )
        return sorted(
            n for n in names if len(n) > 2 and re.search(rf"(?i)\b{re.escape(n)}\b", text)
        )

    def with_ruling(self, annotator: str, ruling: str) -> analysis.Agreement:
        """The results if this person were kept or excluded, and all others stayed as they are."""
        if (key := (annotator, ruling, "ruling")) not in self._agreements:
            people = self.annotators.set_index("annotator")["excluded"]
            rulings = people.map({True: "exclude", False: "keep"}).to_dict() | {annotator: ruling}
            labels = self.labels.assign(ruling=self.labels["annotator"].map(rulings))
            self._agreements[key] = analysis.agreement(labels, **self._options)
        return self._agreements[key]

    @property
    def annotators(self) -> pd.DataFrame:
        return self.agreement().annotators

    @cached_property
    def consensus(self) -> pd.DataFrame:
        """`simulated` marks the pairs that have a simulated label."""
        simulated = orientation.oriented(self.labels[self.labels["simulated"]])
        marks = simulated[[*tables.PAIR, "simulated"]].drop_duplicates()
        found = self.agreement().consensus.merge(marks, how="left", on=tables.PAIR)
        return self._tagged(found.assign(simulated=found["simulated"].notna()))

    @cached_property
    def joined(self) -> pd.DataFrame:
        return self._tagged(
            analysis.joined(self.judgments, self.consensus, self.models, labels=self._rulings)
        )

    @cached_property
    def layered(self) -> pd.DataFrame:
        """For each pair the verifier's verdict, else the humans', else the uninvolved judges'."""
        given = self.judgments, self.consensus, self.responses, self.models
        return self._tagged(analysis.layered(*given, labels=self._rulings))

    @property
    def _rulings(self) -> pd.DataFrame:
        return self.labels[self.labels["purpose"] == Purpose.ADJUDICATION]

    @property
    def decisions(self) -> pd.DataFrame:
        with self.store.read() as db:
            return disclosing.log(db)

    @cached_property
    def passes(self) -> pd.DataFrame:
        """Annotators' skips and flags, the latest first."""
        with self.store.read() as db:
            return labels.passes(db)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Every pair that is sampled, labelled or gold, by id, with where it stands."""
        with self.store.read() as db:
            pairs = sample.overview(db)
        by_name = orientation.oriented(pairs[tables.PAIR])
        settled = by_name.join(self.consensus.set_index(tables.PAIR)[_SETTLED], on=tables.PAIR)
        pairs = pairs.join(settled[_SETTLED])
        mirrored = pairs["winner"].replace({"a": "b", "b": "a"})
        pairs["winner"] = pairs["winner"].mask(by_name["swapped"], mirrored)
        history = self.stored_labels
        rulings = history[history["stands"] & (history["purpose"] == Purpose.ADJUDICATION)]
        last = rulings.groupby("pair_id")["winner"].last()
        discarded = pairs.index.isin(last.index[last == Outcome.DISCARD])
        pairs["status"] = pairs["status"].mask(discarded, "discarded").fillna("unlabelled")
        for name, flagged in (("flags", True), ("skips", False)):
            counts = self.passes.loc[self.passes["flagged"] == flagged, "pair_id"].value_counts()
            pairs[name] = counts.reindex(pairs.index, fill_value=0)
        pairs["promotable"] = (
            pairs["showable"]
            & (pairs["status"] == "unanimous")
            & (pairs["wanted"] + pairs["flags"] == 0)
            & pairs["gold"].isna()
        )
        return pairs

    def clearest(self, most: int = 20) -> list[int]:
        """The unanimous wins that their annotators were surest of. A tie makes a poor check."""
        wins = self.pairs[self.pairs["promotable"] & self.pairs["winner"].isin(["a", "b"])]
        surest = wins.sort_values("mean_confidence", ascending=False, kind="stable")
        return surest.index[:most].tolist()

    def _answers(self, *columns: str) -> pd.DataFrame:
        """Those of which more is known than their name. A merge can leave two rows for one."""
        with self.store.read() as db:
            rows = catalogue.responses(db, "prompt_id", *columns, "words", "correct")
        rows = rows[rows["words"].notna() | rows["correct"].notna()]
        if rows.duplicated(ANSWER).any():
            rows = rows.groupby(ANSWER, as_index=False, sort=False).first()[rows.columns]
        return self._tagged(rows.reset_index(drop=True))

    def _tagged(self, rows: pd.DataFrame) -> pd.DataFrame:
        tags = self.tags.rename(columns={c: f"tag_{c}" for c in rows.columns})
        return pd.concat([rows, tags.reindex(rows["prompt_id"]).set_axis(rows.index)], axis=1)
