"""Other tools' files. Each format is a function from one record to rows in our vocabulary."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

import pandas as pd

from analysis.columns import refuse
from annotate.formats import cells
from annotate.formats.cells import Sheet
from annotate.formats.tools import arena, label_studio
from annotate.formats.tools.harnesses import (
    BASELINE,
    alpaca_eval,
    arena_hard,
    arena_hard_answers,
    fastchat_answers,
    fastchat_judgments,
    fastchat_questions,
    pandalm,
)
from annotate.formats.tools.records import Item, Rows, is_list, judge_name
from annotate.formats.tools.training import chats, preferences, with_lists
from annotate.formats.values import LISTS

_PERSON = re.compile(r"(?:expert|author|arena_user)_.+")
_FORMATS: list[tuple[str, str, Callable[[Item], Rows]]] = [
    ("FastChat judgments", "question_id model_1 model_2 g1_winner g2_winner", fastchat_judgments),
    ("FastChat answers", "question_id model_id choices", fastchat_answers),
    ("FastChat questions", "question_id turns", fastchat_questions),
    ("Arena-Hard judgments", "model judge games", arena_hard),
    ("Arena-Hard answers", "uid ans_id model messages", arena_hard_answers),
    (
        "AlpacaEval annotations",
        "generator_1 generator_2 output_1 preference annotator",
        alpaca_eval,
    ),
    ("Label Studio export", "data annotations", label_studio.task),
    ("Label Studio export", "annotation_id annotator lead_time", label_studio.flat),
    ("Arena battles", "winner_model_a winner_model_b winner_tie", arena.one_hot),
    ("Arena or MT-Bench votes", "model_a model_b conversation_a conversation_b", arena.votes),
    ("PandaLM test set", "idx cmp_key response1 response2", pandalm),
    ("chosen and rejected answers", "chosen rejected", preferences),
    ("conversations", "messages", chats),
    ("conversations", "conversation", chats),
    ("conversations", "conversations", chats),
]


def convert(sheet: Sheet, baseline: str | None, *, plain: bool) -> bool:
    """Rewrite the sheet if it is another tool's. `plain` rules out that chosen is side a."""
    rows = sheet.rows
    found = [(name, f) for name, marks, f in _FORMATS if set(marks.split()) <= set(rows.columns)]
    found = [(name, f) for name, f in found if not (plain and f in (preferences, chats))]
    judges = rows["judge"].map(judge_name) if "judge" in rows and "model_a" in rows else pd.Series()
    people = [bool(_PERSON.fullmatch(judge)) for judge in judges.dropna().unique()]
    if any(people) or (len(judges) and ("anony" in rows or rows["judge"].dtype == object)):
        found.append(("Arena or MT-Bench votes", arena.votes))
    if not found:
        return False
    name, rewrite = found[0]
    if rewrite is chats and not is_list(rows.filter(regex="^(messages|conversations?)$").iat[0, 0]):
        return False
    if rewrite is arena.votes and not any(people) and "anony" not in rows:
        rows = rows.assign(by_models="true")
    if rewrite is arena_hard and BASELINE not in rows:
        rows = rows.assign(baseline=baseline or BASELINE)
        if not baseline:
            sheet.notes.append("The file does not name its baseline: --map baseline=MODEL does.")
    flat = sheet.format not in ("JSON", "JSON Lines", "Parquet")
    if rewrite is preferences and flat:
        rows = with_lists(rows)
    sheet.format = name
    left_out: Counter[str] = Counter()
    fault = f"the file looks like {name}, but a field is missing or malformed here. "
    fault += "Mend or remove it." + f" {LISTS}" * flat
    sheet.rows = cells.gathered(_rewritten(rows, rewrite, fault, left_out), str(rows.index.name))
    sheet.notes += [f"Left out {what}: {count:,}." for what, count in left_out.items()]
    sheet.require_rows()
    if rewrite in (label_studio.task, label_studio.flat):
        sheet.rows = label_studio.with_winner(sheet.rows)
    return True


def _rewritten(
    rows: pd.DataFrame, rewrite: Callable[[Item], Rows], fault: str, left_out: Counter[str]
) -> Iterator[tuple[str, Item]]:
    bad = []
    for place, *values in rows.itertuples(name=None):
        item = {k: v if v == v else None for k, v in zip(rows.columns, values, strict=True)}
        try:
            made = list(rewrite(item))
        except LookupError, TypeError, ValueError, AttributeError, RecursionError, OverflowError:
            bad.append(place)
            continue
        if not made:
            left_out["records that hold nothing"] += 1
        for number, row in enumerate(made, 1):
            if isinstance(row, str):
                left_out[row] += 1
            else:
                yield f"{place}, part {number}" if len(made) > 1 else str(place), row
    refuse(pd.Series("", rows.index), pd.Series(rows.index.isin(bad)), fault)
