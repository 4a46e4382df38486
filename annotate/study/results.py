"""A study's tables and statistics at one moment, each worked out when first asked for."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

import analysis
from analysis import families, orientation, tables
from annotate.study import decisions, frames
from annotate.study.audits.evidence import ANSWER, Asked, Evidence
from annotate.study.labelling import gold
from annotate.study.labelling.submissions import FIRST_LOOK
from annotate.study.runs import frames as run_frames
from annotate.study.settings import Settings
from annotate.study.storage.bulk import query
from annotate.study.storage.database import Database, run


class Results:
    def __init__(self, database: Database, settings: Settings) -> None:
        self.database, self.settings = database, settings
        self._options: dict[str, Any] = {
            "rules": analysis.ScreeningRules(**settings.screening.model_dump()),
            "method": settings.consensus.method,
        }
        self._agreements: dict[object, analysis.Agreement] = {}

    def query(self, sql: str, **values: object) -> pd.DataFrame:
        with self.database.read() as db:
            return query(db, sql, **values)

    @cached_property
    def tags(self) -> pd.DataFrame:
        with self.database.read() as db:
            return frames.tags(db)

    @property
    def slicing_tags(self) -> list[str]:
        """The tags worth offering as a choice: not those that are ids or free text."""
        return list(self.tags.columns[self.tags.nunique().between(2, 50)])

    @cached_property
    def models(self) -> pd.DataFrame:
        """A stored study may spell one family in two ways, which are made one here."""
        with self.database.read() as db:
            models = frames.models(db)
        return models.assign(family=families.unified(models["family"]))

    @cached_property
    def responses(self) -> pd.DataFrame:
        with self.database.read() as db:
            return self._tagged(frames.responses(db))

    @cached_property
    def judgments(self) -> pd.DataFrame:
        with self.database.read() as db:
            return self._tagged(frames.judgments(db).drop(columns=["pair_id", "swapped"]))

    @cached_property
    def stored_labels(self) -> pd.DataFrame:
        """The history, with each label's `pair_id` and `swapped`."""
        with self.database.read() as db:
            labels = frames.history(db)
        return labels.assign(
            stands=orientation.standing(labels) & (labels["purpose"] != FIRST_LOOK)
        )

    @property
    def history(self) -> pd.DataFrame:
        return self.stored_labels.drop(columns=["pair_id", "swapped"])

    @cached_property
    def labels(self) -> pd.DataFrame:
        standing = self.history[self.history["stands"]].drop(columns="stands")
        return self._tagged(standing.reset_index(drop=True))

    def agreement(self, by: Sequence[str] = (), *, screen: bool = True) -> analysis.Agreement:
        if self.labels.empty:  # no label carries the study's tags yet, so they would seem unknown
            by = [tag for tag in by if tag not in self.tags]
        if (key := (*by, screen)) not in self._agreements:
            found = analysis.agreement(
                self.labels, screen, by=by, ongoing=self._ongoing, **self._options
            )
            self._agreements[key] = replace(found, notes=found.notes + self._disclosures)
        return self._agreements[key]

    def audit(
        self,
        by: Sequence[str] = (),
        *,
        reconcile: str = "mean",
        screen: bool = True,
        thorough: bool = False,
    ) -> analysis.Audit:
        return self.evidence.audit(Asked(tuple(by), reconcile, screen, thorough))

    @cached_property
    def evidence(self) -> Evidence:
        with self.database.read() as db:
            sources = query(db, "SELECT name, sha256 FROM source ORDER BY id")
            draws = query(db, "SELECT seed, pairs, labels, tags FROM draw ORDER BY id")
            answers = query(db, _ANSWERS).astype(_ANSWER_TYPES)
            runs = run_frames.runs(db)
            probes = {
                "recognitions": run_frames.recognitions(db),
                "logprobs": run_frames.logprobs(db),
                "rubrics": runs,
            }
        given = self.judgments, self.labels, self._tagged(answers), self.models
        return Evidence(*given, sources, runs, draws, self._options, probes, self._disclosures)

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
        return self.labels[self.labels["purpose"] == "adjudication"]

    @property
    def decisions(self) -> pd.DataFrame:
        found = self.query(
            """SELECT time, name AS lead, kind, subject, value, reason
               FROM decision LEFT JOIN person ON person.id = lead_id ORDER BY decision.id"""
        )
        # A pair is logged by its id, which means nothing outside the database.
        of_pairs = found["kind"].isin(["gold", "names shown", "adjudication asked for"])
        with self.database.read() as db:
            pairs = frames.pairs(db, "CAST(pair.id AS TEXT) IN (SELECT subject FROM decision)")
        named = pairs["prompt_id"] + ": " + pairs["model_a"] + " vs " + pairs["model_b"]
        subject = found["subject"].astype("str")
        return found.assign(
            time=frames.times(found["time"]),
            subject=subject.mask(of_pairs, subject.map(named.rename(str)).astype("str")),
        )

    @cached_property
    def passes(self) -> pd.DataFrame:
        """Annotators' skips and flags, the latest first."""
        return self.query(
            """SELECT pair_id, prompt.key AS prompt_id, name AS annotator, flagged, reason
               FROM skip JOIN assignment ON assignment.id = assignment_id
               JOIN person ON person.id = person_id JOIN pair ON pair.id = pair_id
               JOIN response ON response.id = first_id JOIN prompt ON prompt.id = prompt_id
               WHERE assignment.purpose != 'adjudication' ORDER BY skip.id DESC"""
        ).astype({"flagged": bool})

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Every pair that is sampled, labelled or gold, by id, with where it stands."""
        known = """planned + picked > 0 OR pair.id IN (SELECT pair_id FROM label)
                   OR pair.id IN (SELECT pair_id FROM gold)"""
        with self.database.read() as db:
            pairs = frames.pairs(db, known)
            state = query(
                db,
                f"""SELECT id, planned, wanted, gold.purpose AS gold
                    FROM pair LEFT JOIN gold ON pair_id = id WHERE {known}""",
            )
            showable = run(db, f"{gold.SHOWABLE} AND ({known})").scalars().all()
        pairs = pairs.join(state.astype({"id": int}).set_index("id"))
        pairs = pairs.join(self.consensus.set_index(tables.PAIR)[_SETTLED], on=tables.PAIR)
        rulings = self.stored_labels[self.stored_labels["purpose"] == "adjudication"]
        discarded = rulings.groupby("pair_id")["winner"].last().eq(tables.DISCARD)
        pairs["status"] = pairs["status"].mask(
            pairs.index.isin(discarded.index[discarded]), "discarded"
        )
        pairs["status"] = pairs["status"].fillna("unlabelled")
        for name, flagged in (("flags", True), ("skips", False)):
            counts = self.passes.loc[self.passes["flagged"] == flagged, "pair_id"].value_counts()
            pairs[name] = counts.reindex(pairs.index, fill_value=0)
        pairs["showable"] = pairs.index.isin(showable)
        pairs["promotable"] = (
            pairs["showable"]
            & (pairs["status"] == "unanimous")
            & (pairs["wanted"] + pairs["flags"] == 0)
            & pairs["gold"].isna()
        )
        return pairs

    @cached_property
    def _ongoing(self) -> bool:
        """Labels have reached a planned end only if they are one finished draw or one file."""
        with self.database.read() as db:
            wanted, batches = run(db, _LABELS_TO_COME).one()
        return bool(wanted or batches > 1)

    @cached_property
    def _disclosures(self) -> tuple[str, ...]:
        with self.database.read() as db:
            return decisions.disclosures(db)

    def _tagged(self, rows: pd.DataFrame) -> pd.DataFrame:
        tags = self.tags.rename(columns={c: f"tag_{c}" for c in rows.columns})
        return pd.concat([rows, tags.reindex(rows["prompt_id"]).set_axis(rows.index)], axis=1)


_SETTLED = ["winner", "status", "votes_a", "votes_tie", "votes_b", "mean_confidence"]

# An imported label's key starts with its file's hash.
_LABELS_TO_COME = """
SELECT EXISTS (SELECT 1 FROM pair WHERE wanted > 0 AND purpose = 'sample'),
       (SELECT count(*) FROM draw) + (SELECT count(DISTINCT substr(key, 1, 24)) FROM label
                                      WHERE assignment_id IS NULL AND purpose = 'sample')"""

# All that an audit needs of `responses`, at a third of the text.
_ANSWERS = """
SELECT key AS prompt_id, model, variant, response.text AS response, words, correct
FROM response JOIN prompt ON prompt.id = prompt_id WHERE words IS NOT NULL OR correct IS NOT NULL"""
_ANSWER_TYPES = dict.fromkeys([*ANSWER, "response"], "str") | {
    "words": "Int64",
    "correct": "boolean",
}
