"""Find and read pairs and calls as a lead, still blind to the models unless they ask."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from annotate.model.results import BlindedPair
from annotate.model.runs import Work
from annotate.model.vocabulary import DecisionKind, turned
from annotate.services import blinding
from annotate.services.results import Results
from annotate.store import catalogue, decisions, identity, labels, pairs, queue, runs
from annotate.store.database import Store
from judging.calls import Outcome


class Reader:
    """Stored order follows the models' names, so it has sides and an order of its own."""

    def __init__(self, store: Store) -> None:
        self._store = store
        with store.read() as db:
            self._salt = f"{identity.study_id(db)} reader"

    def scramble(self, ids: Iterable[int]) -> list[int]:
        """A fixed random number for each pair or call, to list them by."""
        return [blinding.fixed_random(self._salt, number) for number in ids]

    def swapped(self, pair: int) -> bool:
        """Whether the pair is shown the other way round from how it is stored."""
        return blinding.fixed_random(self._salt, pair) % 2 == 1

    def mentioning(self, words: str) -> list[int]:
        with self._store.read() as db:
            return pairs.mentioning(db, words)

    def openings(self, prompt_ids: Iterable[str]) -> dict[str, str]:
        """The first words of each prompt, or in a conversation, of the user's first turn."""
        with self._store.read() as db:
            texts = catalogue.prompt_texts(db, list(set(prompt_ids)))
        asked = ("Prompt", "User")
        return {
            key: next((said[:70] for role, said in blinding.turns(text) if role in asked), "")
            for key, text in texts.items()
        }

    def texts(self, pair: int) -> BlindedPair:
        with self._store.read() as db:
            return blinding.blinded(db, [(pair, self.swapped(pair))])[0]

    def votes(self, results: Results, pair: int) -> pd.DataFrame:
        """Every label on the pair, with `winner` on the reader's sides. `turned` marks those whose
        maker saw the other order, which matters for reading their notes."""
        rows = results.stored_labels[results.stored_labels["pair_id"] == pair]
        other = rows["swapped"] != self.swapped(pair)
        winners = pd.array(list(map(turned, rows["winner"], other, strict=True)), "str")
        return rows.assign(winner=winners, turned=other)

    def passes(self, pair: int) -> list[dict[str, Any]]:
        """The pair's skips and flags, `turned` like its votes."""
        with self._store.read() as db:
            found = labels.passes_on(db, pair)
        return [row._asdict() | {"turned": row.swapped != self.swapped(pair)} for row in found]

    def show_names(self, pair: int) -> tuple[str, str]:
        """The models on the reader's left and right. Asking is logged."""
        with self._store.write() as db:
            decisions.record(db, DecisionKind.NAMES_SHOWN, "shown", pair_id=pair)
            if db.lead_id:
                queue.release_pair(db, db.lead_id, pair)
            row = pairs.named_by_id(db, [pair]).iloc[0]
        a, b = (f"{row[f'model_{side}']} {row[f'variant_{side}']}".strip() for side in "ab")
        return (b, a) if self.swapped(pair) else (a, b)

    def runs(self) -> pd.DataFrame:
        with self._store.read() as db:
            return runs.listing(db)

    def totals(self, run_id: int) -> tuple[pd.DataFrame, list[str]]:
        """A run's attempts by outcome, and the models that the server says it served."""
        with self._store.read() as db:
            served = sorted(" ".join(filter(None, row)) for row in runs.served(db, run_id))
            return runs.totals(db, run_id), served

    def calls(self, run: Mapping[Any, Any], *, failures: bool, prompt: str) -> pd.DataFrame:
        """The calls of one of `runs`, on prompts whose id has `prompt` in it.

        Those about a pair have its `pair_id`, and a judge's have the verdict.
        """
        judge, parts = run["kind"] == Work.JUDGE, []
        with self._store.read() as db:
            if judge:
                parts.append(runs.verdicts(db, run["name"], run["run"]))
            if pd.notna(run["id"]):
                parts.append(runs.tasks(db, int(run["id"]), run["kind"], only_open=judge))
        found = pd.concat(parts, ignore_index=True)
        found = found[found["prompt_id"].str.contains(prompt, case=False, regex=False)]
        return found[found["outcome"] != Outcome.OK] if failures else found

    def attempts(self, run_id: int, item: int) -> list[dict[str, Any]]:
        with self._store.read() as db:
            found = runs.attempts_at(db, run_id, item)
        return [row | {"criteria": json.loads(row["criteria"] or "{}")} for row in found]
