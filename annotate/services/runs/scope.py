"""Which prompts and pairs a command works on, in a random order that a rerun repeats."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.wording import listed
from annotate.model.errors import Command, Option, PairjuryError
from annotate.services import pairing
from annotate.services.blinding import fixed_random
from annotate.services.sampling.pool import pool
from annotate.store import catalogue, identity, sample, staging
from annotate.store.database import Store, Transaction


@dataclass(frozen=True)
class Scope:
    sample: bool = False  # only what people label
    tags: Sequence[str] = ()  # NAME=VALUE; any of a tag's values, and all of the tags
    most_prompts: int | None = None

    def prompts(self, db: Transaction) -> list[int]:
        if self.most_prompts is not None and self.most_prompts < 1:
            raise PairjuryError(t"{Option('prompts')} must be 1 or more.")
        found = set(catalogue.prompts(db).dropna()["id"].tolist())
        if not found:
            raise PairjuryError("The study has no prompt texts. Import responses with them first.")
        if self.sample:
            found &= set(sample.with_people(db)["prompt_row"].tolist())
            if not found:
                raise PairjuryError(t"There is no human sample yet. Draw it: {Command('sample')}.")
        for tagged in self._tagged(db):
            found &= tagged
        if not found:
            raise PairjuryError(
                f"No prompt in reach has {' and '.join(self.tags)}. Use fewer tags."
            )
        return shuffled(db, found)[: self.most_prompts]

    def pairs(self, store: Store) -> list[int]:
        """Every pair that people could be shown or were, or only the latter."""
        with store.read() as db:
            prompts, ends = self.prompts(db), sample.with_people(db)
            ends = ends[ends["prompt_row"].isin(prompts)]
            if not self.sample:
                found = pool(db)
                _, gold = found.taken(db)
                within = np.isin(found.of_pairs("prompt_row")[0], prompts)
                ends = pd.concat([ends, found.ends(np.flatnonzero(within & ~gold))])
        if ends.empty:
            raise PairjuryError(
                "There are no pairs to judge. Import prompts that two models or more answered."
            )
        return stored_pairs(store, ends)

    def _tagged(self, db: Transaction) -> list[set[int]]:
        """For each tag that is named, the prompts with one of its values."""
        wanted: dict[str, set[int]] = {}
        stored = catalogue.tag_rows(db) if self.tags else pd.DataFrame()
        for name, _, value in (map(str.strip, tag.partition("=")) for tag in self.tags):
            if (rows := stored[stored["name"] == name]).empty:
                known = listed(stored["name"]) or "none"
                raise PairjuryError(f"There is no tag called {name!r}. This study's tags: {known}.")
            if not (prompts := rows["prompt_row"][rows["value"] == value].tolist()):
                raise PairjuryError(
                    t"Write {Option('tags', f'{name}=VALUE')}, with one of {listed(rows['value'])}."
                )
            wanted.setdefault(name, set()).update(prompts)
        return list(wanted.values())


def stored_pairs(store: Store, ends: pd.DataFrame) -> list[int]:
    """The ids of these pairs, shuffled. Those that are new are stored."""
    with store.read() as db:
        changes = staging.Changes(db, undoable=False)
        ids = pairing.Pairs(db, changes).of(ends.reset_index(drop=True), tied=True)["id"]
        found = shuffled(db, ids.unique().tolist())
    staging.in_turns(store, changes.steps())
    changes.analyse(store)
    return found


def shuffled(db: Transaction, subjects: Iterable[int]) -> list[int]:
    salt = identity.study_id(db)
    return sorted(subjects, key=lambda subject: fixed_random(salt, subject))
