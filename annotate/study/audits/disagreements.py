"""The worst disagreements, with their texts and each rater's verdict."""

from collections.abc import Hashable, Iterator
from itertools import islice
from typing import Any

import pandas as pd

from analysis import Audit, orientation, tables
from analysis.wording import counted
from annotate.render.blocks import Case
from annotate.study import browsing
from annotate.study.audits.evidence import Evidence
from annotate.study.blinding import turns
from annotate.study.labelling import adjudication
from annotate.study.storage.database import run
from annotate.study.storage.schema import turned
from annotate.study.study import Study

MOST = 8
MOST_CHARACTERS = 8000

Row = dict[Hashable, Any]
_WORDS = {"a": "A", "b": "B", "tie": "Tie"}
# An answer stands in several pairs, so naming one pair names half of each of those.
_AWAITED = f"""
SELECT 1 FROM pair WHERE (first_id IN :answers OR second_id IN :answers)
AND (wanted > 0 OR {adjudication.UNSETTLED}) LIMIT 1"""
_PAIR = f"""
SELECT pair.id, {adjudication.UNSETTLED}, first_id, second_id
FROM prompt JOIN response a ON a.prompt_id = prompt.id JOIN response b ON b.prompt_id = prompt.id
JOIN pair ON first_id = a.id AND second_id = b.id
WHERE key = :prompt_id AND a.model = :model_a AND a.variant = :variant_a
  AND b.model = :model_b AND b.variant = :variant_b"""


def of_files(evidence: Evidence, audit: Audit) -> list[Case]:
    cases = []
    for row in islice(_worst(evidence, audit), MOST):
        prompt = turns(row["prompt"]) if isinstance(row["prompt"], str) else []
        cases.append(_case(row, [*prompt, ("A", row["response_a"]), ("B", row["response_b"])]))
    return cases


def of_study(study: Study, evidence: Evidence, audit: Audit, *, blind: bool) -> dict[int, Case]:
    """By pair id, as the Pairs page shows them: masked, and on sides that name no model.

    A pair that awaits an adjudicator is left out, since even a partial judge's verdict hints at
    its models. An answer that stands in such a pair, or in one still to be labelled, is not named.
    """
    cases = {}
    for row in _worst(evidence, audit):
        with study.database.read() as db:
            pair, disputed, *answers = run(
                db, _PAIR, **{name: row[name] for name in tables.PAIR}
            ).one()
            named = not (blind or run(db, _AWAITED, answers=answers).scalar())
        if disputed:
            continue
        shown = browsing.texts(study, pair)
        texts = [(turn["role"], turn["raw"]) for turn in shown["prompt"] if turn["raw"]]
        texts += [("A", shown["a"]["raw"]), ("B", shown["b"]["raw"])]
        cases[pair] = _case(row, texts, browsing.swapped(study, pair), named=named)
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
