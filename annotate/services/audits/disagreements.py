"""The worst disagreements, with their texts and each rater's verdict."""

from collections.abc import Hashable, Iterator
from itertools import islice
from typing import Any

import pandas as pd

from analysis import Audit, orientation, tables
from analysis.wording import counted
from annotate.model.audits import Evidence
from annotate.model.vocabulary import turned
from annotate.render.blocks import Case
from annotate.services.blinding import turns
from annotate.services.reader import Reader
from annotate.services.results import Results
from annotate.store import disputes

MOST = 8
MOST_CHARACTERS = 8000

Row = dict[Hashable, Any]
_WORDS = {"a": "A", "b": "B", "tie": "Tie"}


def of_files(evidence: Evidence, audit: Audit) -> list[Case]:
    cases = []
    for row in islice(_worst(evidence, audit), MOST):
        prompt = turns(row["prompt"]) if isinstance(row["prompt"], str) else []
        cases.append(_case(row, [*prompt, ("A", row["response_a"]), ("B", row["response_b"])]))
    return cases


def of_study(results: Results, audit: Audit, *, blind: bool) -> dict[int, Case]:
    """By pair id, as the Pairs page shows them: masked, and on sides that name no model.

    A pair that awaits an adjudicator is left out, since even a partial judge's verdict hints at
    its models. An answer that stands in such a pair, or in one still to be labelled, is not named.
    """
    cases, reader, stored = {}, Reader(results.store), results.stored_judgments
    for row in _worst(results.evidence, audit):
        call = row["calls"].iloc[-1]
        pair, swapped = stored.loc[call.name, ["pair_id", "swapped"]].tolist()
        with results.store.read() as db:
            if pair in disputes.waiting(db):
                continue
            # An answer stands in several pairs, so naming one pair names half of each of those.
            named = not (blind or disputes.shares_an_awaited_answer(db, int(pair)))
        shown = reader.texts(pair := int(pair))
        stored_unsorted = swapped != call["swapped"]
        texts = [(turn["role"], turn["raw"]) for turn in shown["prompt"] if turn["raw"]]
        texts += [("A", shown["a"]["raw"]), ("B", shown["b"]["raw"])]
        cases[pair] = _case(row, texts, reader.swapped(pair) != stored_unsorted, named=named)
        if len(cases) == MOST:
            break
    return cases


def _worst(evidence: Evidence, audit: Audit) -> Iterator[Row]:
    """Each judge's worst with people, in turn; without any, the most contested pairs."""
    if len(audit.disagreements):
        turn = audit.disagreements.groupby("judge").cumcount().sort_values(kind="stable")
        found = audit.disagreements.loc[turn.index].drop_duplicates(tables.PAIR)
    else:
        found = evidence.contested.drop_duplicates("prompt_id").head(100 * MOST)
    found = evidence.with_texts(found)
    found["readable"] = found["response_a"].notna() & found["response_b"].notna()
    found = found.sort_values("readable", ascending=False, kind="stable").head(5 * MOST)
    judgments = evidence.judgments[evidence.judgments["prompt_id"].isin(found["prompt_id"])]
    calls = orientation.oriented(judgments).groupby(tables.PAIR)
    for row in found.to_dict("records"):
        yield row | {"calls": calls.get_group(tuple(row[name] for name in tables.PAIR))}


def _case(
    row: Row, texts: list[tuple[str, str]], turn: bool = False, *, named: bool = True
) -> Case:
    """`texts` are on the sides shown, and `turn` says that those are not the sorted ones."""
    names = [f"{row[f'model_{side}']} {row[f'variant_{side}']}".strip() for side in "ab"]
    names = names[::-1] if turn else names
    title = f"Prompt {row['prompt_id']}: " + (
        f"A is {names[0]}, B is {names[1]}" if named else "its models are still hidden"
    )
    why = row.get("why")
    if why is None:
        chosen = _WORDS[turned(row["human_winner"], turn)]
        why = (
            f"People chose {chosen} ({counted(row['human_labels'], 'label')}); "
            f"{row['judge']} chose the other."
        )
    texts = [(heading, _clipped(text)) for heading, text in texts] if row["readable"] else []
    return Case(title, why, _verdicts(row["calls"], turn, reasons=named), texts)


def _verdicts(calls: pd.DataFrame, turn: bool, *, reasons: bool) -> pd.DataFrame:
    """A reason may name a model, so it comes only with the names."""
    found: dict[str, dict[str, str]] = {}
    several = calls.groupby("judge")["run"].transform("nunique") > 1
    for call, apart in zip(calls.to_dict("records"), several, strict=True):
        said = found.setdefault(call["judge"] + f" ({call['run']})" * apart, {})
        a_first = call["swapped"] == turn
        order = f"With {'A' if a_first else 'B'} first" if call["order_known"] else "Order unknown"
        word = "failed" if pd.isna(call["winner"]) else _WORDS[turned(call["winner"], turn)]
        said[order] = f"{said[order]}, {word}" if order in said else word
        if reasons and pd.notna(call["reason"]) and (a_first or "Reason" not in said):
            said["Reason"] = "(Saw B first.) " * (not a_first) + _clipped(call["reason"], 400)
    columns = ["With A first", "With B first", "Order unknown", "Reason"]
    table = pd.DataFrame.from_dict(found, orient="index").filter(columns).sort_index()
    return table.fillna("-").rename_axis("Judge").reset_index()


def _clipped(text: str, most: int = MOST_CHARACTERS) -> str:
    more = len(text) - most
    return f"{text[:most]} [... and {counted(more, 'more character')}]" if more > 0 else text
