"""Which prompts and pairs a command works on, in a random order that a rerun repeats."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from analysis.wording import listed
from annotate.errors import PairjuryError
from annotate.study.design import sampling
from annotate.study.storage.database import run
from annotate.study.storage.identity import fixed_random, study_id
from annotate.study.storage.schema import REAL

_SAMPLED = f"""
SELECT pair.id, a.prompt_id FROM pair JOIN response a ON a.id = first_id
JOIN response b ON b.id = second_id JOIN prompt ON prompt.id = a.prompt_id
WHERE a.sha256 IS NOT NULL AND b.sha256 IS NOT NULL AND prompt.text IS NOT NULL
AND (planned + picked > 0 OR pair.id IN (SELECT pair_id FROM label WHERE purpose IN {REAL}))"""
_ANSWERED_TWICE = """
SELECT 1 FROM response JOIN prompt ON prompt.id = prompt_id
WHERE sha256 IS NOT NULL AND prompt.text IS NOT NULL GROUP BY prompt_id HAVING count(*) > 1
LIMIT 1"""


@dataclass(frozen=True)
class Scope:
    sample: bool = False  # only what people label
    tags: Sequence[str] = ()  # NAME=VALUE; any of a tag's values, and all of the tags
    most_prompts: int | None = None

    def prompts(self, db: Connection) -> list[int]:
        found = set(run(db, "SELECT id FROM prompt WHERE text IS NOT NULL").scalars())
        if not found:
            raise PairjuryError("The study has no prompt texts. Import responses with them first.")
        if self.sample:
            found &= {row.prompt_id for row in run(db, _SAMPLED)}
            if not found:
                raise PairjuryError("There is no human sample yet. Draw it: `pairjury sample`.")
        for name, values in self._wanted(db).items():
            sql = "SELECT prompt_id FROM tag WHERE name = :name AND value IN :values"
            found &= set(run(db, sql, name=name, values=values).scalars())
        if not found:
            raise PairjuryError(
                f"No prompt in reach has {' and '.join(self.tags)}. Use fewer tags."
            )
        return shuffled(db, found)[: self.most_prompts]

    def pairs(self, db: Connection) -> list[int]:
        """Every pair that people could be shown or were, or only the latter."""
        prompts = set(self.prompts(db))
        found = {row.id for row in run(db, _SAMPLED)}
        if not self.sample and run(db, _ANSWERED_TWICE).scalar():
            found.update(sampling.candidates(db, [])["id"].tolist())
        every = run(db, "SELECT pair.id, prompt_id FROM pair JOIN response a ON a.id = first_id")
        chosen = [row.id for row in every if row.id in found and row.prompt_id in prompts]
        if not chosen:
            raise PairjuryError(
                "There are no pairs to judge. Import prompts that two models or more answered."
            )
        return shuffled(db, chosen)

    def _wanted(self, db: Connection) -> dict[str, list[str]]:
        wanted: dict[str, list[str]] = {}
        for name, _, value in (map(str.strip, tag.partition("=")) for tag in self.tags):
            values = run(db, "SELECT DISTINCT value FROM tag WHERE name = :name", name=name)
            if not (known := set(values.scalars())):
                names = listed(run(db, "SELECT DISTINCT name FROM tag").scalars()) or "none"
                raise PairjuryError(f"There is no tag called {name!r}. This study's tags: {names}.")
            if value not in known:
                raise PairjuryError(f"Write --tag {name}=VALUE, with one of {listed(known)}.")
            wanted.setdefault(name, []).append(value)
        return wanted


def shuffled(db: Connection, subjects: Iterable[int]) -> list[int]:
    salt = study_id(db)
    return sorted(subjects, key=lambda subject: fixed_random(salt, subject))
