"""Find and read pairs as a lead, still blind to the models unless they ask."""

from collections.abc import Iterable

import pandas as pd

from analysis import orientation
from annotate.study import decisions, frames
from annotate.study.blinding import Blinded, blinded, turns
from annotate.study.labelling import queue
from annotate.study.results import Results
from annotate.study.storage.bulk import query
from annotate.study.storage.database import run
from annotate.study.storage.identity import fixed_random, study_id
from annotate.study.storage.schema import turned
from annotate.study.study import Study

_MENTIONS = """
WITH answers AS (
    SELECT response.id FROM response JOIN prompt ON prompt.id = prompt_id
    WHERE lower(coalesce(masked, response.text)) LIKE lower(:like) ESCAPE '!'
       OR prompt_id IN (SELECT id FROM prompt WHERE lower(key || ' ' || coalesce(text, ''))
                        LIKE lower(:like) ESCAPE '!'))
SELECT id FROM pair WHERE first_id IN (SELECT id FROM answers)
    OR second_id IN (SELECT id FROM answers)
    OR id IN (SELECT pair_id FROM label WHERE lower(note) LIKE lower(:like) ESCAPE '!')"""


def mentioning(study: Study, words: str) -> list[int]:
    """Pairs with these words in their prompt, its id, an answer as shown, or a note."""
    literal = words.replace("!", "!!").replace("%", "!%").replace("_", "!_")
    with study.database.read() as db:
        return list(run(db, _MENTIONS, like=f"%{literal}%").scalars())


def openings(study: Study, prompt_ids: Iterable[str]) -> dict[str, str]:
    """The first words of each prompt, or in a conversation, of the user's first turn."""
    sql = "SELECT key, text FROM prompt WHERE key IN :keys AND text IS NOT NULL"
    with study.database.read() as db:
        prompts = run(db, sql, keys=list(set(prompt_ids))).all()
    return {
        key: next((said[:70] for role, said in turns(text) if role in ("Prompt", "User")), "")
        for key, text in prompts
    }


def scramble(study: Study, pairs: list[int]) -> list[int]:
    """A fixed random number for each pair. Stored order is alphabetical by model, so reading
    pairs in that order, or on those sides, would name them."""
    with study.database.read() as db:
        salt = study_id(db)
    return [fixed_random(f"{salt} reader", pair) for pair in pairs]


def swapped(study: Study, pair: int) -> bool:
    return scramble(study, [pair])[0] % 2 == 1


def texts(study: Study, pair: int) -> Blinded:
    with study.database.read() as db:
        return blinded(db, pair, swapped(study, pair))


def votes(study: Study, results: Results, pair: int) -> pd.DataFrame:
    """Every label on the pair, with `winner` on the reader's sides. `turned` marks those whose
    maker saw the other order, which matters for reading their notes."""
    labels = results.stored_labels[results.stored_labels["pair_id"] == pair]
    turn = swapped(study, pair)
    winner = orientation.oriented(labels)["winner"]
    return labels.assign(
        winner=winner.map(lambda verdict: turned(verdict, turn)),
        turned=labels["swapped"] != turn,
    )


def passes(study: Study, pair: int) -> pd.DataFrame:
    """The pair's skips and flags, `turned` like its votes."""
    with study.database.read() as db:
        found = query(
            db,
            """SELECT name AS annotator, flagged, reason, swapped FROM skip
               JOIN assignment ON assignment.id = assignment_id JOIN person ON person.id = person_id
               WHERE pair_id = :pair ORDER BY skip.id""",
            pair=pair,
        )
    return found.assign(turned=found["swapped"].astype(bool) != swapped(study, pair))


def show_names(study: Study, pair: int, lead_id: int) -> tuple[str, str]:
    """The models on the reader's left and right. Asking is logged."""
    with study.database.write() as db:
        decisions.record(db, "names shown", str(pair), "shown", lead_id=lead_id)
        queue.unblinded(db, lead_id, pair)
        row = frames.pairs(db, f"pair.id = {pair:d}").iloc[0]
    a, b = (f"{row[f'model_{side}']} {row[f'variant_{side}']}".strip() for side in "ab")
    return (b, a) if swapped(study, pair) else (a, b)
