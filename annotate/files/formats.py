"""Other tools' files. Each function turns one of their records into rows in our vocabulary."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from analysis.columns import refuse
from annotate.files import cells, conversations
from annotate.files.cells import Sheet

Item = dict[str, Any]
# A row, or in its place the words for what was left out.
Rows = Iterator[Item | str]

BASELINE = "baseline"
_PERSON = re.compile(r"(?:expert|author|arena_user)_.+")


def arena(item: Item) -> Rows:
    """Chatbot Arena's battles and MT-Bench's judgments, whose `judge` is mostly a person."""
    row = {k: v for k, v in item.items() if k not in ("judge", "conversation_a", "conversation_b")}
    judge = _judge(item.get("judge"))
    if isinstance(item.get("judge"), list) or (judge or "").endswith("_pair"):
        row |= {"judge": judge, "order_known": False}  # one verdict made of both orders
    elif judge:
        row["judge" if item.get("by_models") else "annotator"] = judge
    row.pop("by_models", None)
    if not {"question_id", "prompt_id"} & item.keys() and {"id", "tstamp"} & item.keys():
        row["prompt_id"] = row.pop("id", None) or item["tstamp"]
    for side in "ab" if "conversation_a" in item else "":
        said = conversations.messages(item[f"conversation_{side}"])
        turns = int(float(item.get("turn") or len(said)))
        asked, answers = (
            [m["content"] for m in said if m["role"] == role][:turns]
            for role in ("user", "assistant")
        )
        row["prompt"] = conversations.questions(asked)
        row[f"response_{side}"] = conversations.replies(answers)
    yield row


def arena_columns(item: Item) -> Rows:
    """Arena's preference sets, with a 1 in one of three columns and the turns as JSON lists."""
    marks = {side: float(item.pop(f"winner_{side}")) for side in ("model_a", "model_b", "tie")}
    [item["winner"]] = [side for side, mark in marks.items() if mark]
    for name in {"prompt", "response_a", "response_b"} & item.keys():
        joined = conversations.questions if name == "prompt" else conversations.replies
        # These sets hold emoji that were cut in half.
        turns = [str(turn or "").encode(errors="replace").decode() for turn in _list(item[name])]
        item[name] = joined(turns)
    yield {"prompt_id": item.pop("id", None)} | item


def fastchat_questions(item: Item) -> Rows:
    tags = {k: v for k, v in item.items() if k in ("category", "cluster")}
    for turn, asked in _turns(item["turns"]):
        prompt = conversations.questions(asked)
        yield {"prompt_id": item["question_id"], "turn": turn, "prompt": prompt} | tags


def fastchat_answers(item: Item) -> Rows:
    """Its judges read only the first choice; any further ones are variants."""
    for number, choice in enumerate(item["choices"]):
        for turn, answers in _turns(choice["turns"]):
            row = {"prompt_id": item["question_id"], "turn": turn, "model": item["model_id"]}
            yield row | {"variant": number or None, "response": conversations.replies(answers)}


def fastchat_judgments(item: Item) -> Rows:
    """The second game shows model_2 first. Both winners name the model, not the side."""
    row = {"prompt_id": item["question_id"], "turn": item.get("turn") or 1}
    row["judge"] = _judge(item["judge"])
    games = [("g1", "model_1", "model_2"), ("g2", "model_2", "model_1")]
    if item.get("m1_score") is not None:  # each answer was graded alone, so in no order
        row |= {"score_a": item["m1_score"], "score_b": item["m2_score"], "order_known": False}
        games.pop()
    for game, a, b in games:
        winner = {a: "a", b: "b"}.get(item[f"{game}_winner"], item[f"{game}_winner"])
        sides = {"model_a": item[a], "model_b": item[b], "winner": winner}
        yield row | sides | {"reason": item.get(f"{game}_judgment")}


def arena_hard(item: Item) -> Rows:
    """The baseline is A in the first game and B in the second."""
    row = {"prompt_id": item.get("uid") or item["question_id"], "judge": item["judge"]}
    row |= {"category": item["category"]} if "category" in item else {}
    a, b = item[BASELINE], item["model"]
    for game in item["games"]:
        game = game or {"score": "error"}
        reason = conversations.text(game.get("judgment"))
        yield row | {"model_a": a, "model_b": b, "winner": game["score"], "reason": reason}
        a, b = b, a


def alpaca_eval(item: Item) -> Rows:
    """A preference runs from 1 (output_1) to 2 (output_2); 1.5 is a tie, as 0 once was."""
    lean = float(item["preference"] or "nan")
    winner = "a" if 1 <= lean < 1.5 else "b" if 1.5 < lean <= 2 else "error"
    kept = ("instruction", "input", "dataset", "generator_1", "generator_2", "output_1", "output_2")
    yield {k: item[k] for k in kept if k in item} | {
        "winner": "tie" if lean in (0, 1.5) else winner,
        "judge": item["annotator"],
        "order_known": False,
    }


def label_studio(item: Item) -> Rows:
    """The task's data, and a column for each control that its annotator used."""
    data = item["data"] if "id" in item["data"] else item["data"] | {"id": item.get("id")}
    if not item["annotations"]:
        yield "tasks that have no annotation"
    for annotation in item["annotations"] or []:
        if annotation.get("was_cancelled") or not annotation["result"]:
            yield "annotations that were skipped or are empty"
            continue
        person = annotation["completed_by"]
        row = data | {
            "annotator": person.get("email") or person["id"] if type(person) is dict else person,
            "seconds": annotation.get("lead_time"),
            "time": annotation.get("updated_at") or annotation.get("created_at"),
        }
        for result in annotation["result"]:
            kind, value = result["type"], result.get("value", {})
            if kind == "pairwise":
                row["winner"] = value["selected"]
            elif kind in ("choices", "textarea", "rating", "number"):
                given = value["text" if kind == "textarea" else kind]
                row[result["from_name"].strip()] = (
                    "\n".join(given) if type(given) is list else given
                )
        yield row


def pandalm(item: Item) -> Rows:
    a, b = item.pop("cmp_key").split("_")
    yield {"prompt_id": item.pop("idx"), "model_a": a, "model_b": b} | item


def preferences(item: Item) -> Rows:
    """TRL's layout. Where there is no prompt, it is the start of both conversations."""
    for side, name in (("a", "chosen"), ("b", "rejected")):
        answer = item.pop(name)
        if isinstance(answer, list) or str(answer).startswith('[{"role"'):
            *said, last = conversations.messages(answer)
            answer = last["content"]
            item["prompt"] = _prompt(said or item["prompt"])
        item[f"response_{side}"] = answer
        if model := item.pop(f"{name}_model", None):
            item[f"model_{side}"] = model
    yield item | {"winner": "a", "order_known": False}


def chats(item: Item) -> Rows:
    """The last message is the answer, and those before it are the prompt."""
    name = next(name for name in ("messages", "conversation", "conversations") if name in item)
    said = conversations.messages(item.pop(name))
    if said[-1]["role"] == "assistant":
        item["response"] = said.pop()["content"]
    yield item | {"prompt": conversations.prompt(said)}


_FORMATS: list[tuple[str, str, Callable[[Item], Rows]]] = [
    ("FastChat judgments", "question_id model_1 model_2 g1_winner g2_winner", fastchat_judgments),
    ("FastChat answers", "question_id model_id choices", fastchat_answers),
    ("FastChat questions", "question_id turns", fastchat_questions),
    ("Arena-Hard judgments", "model judge games", arena_hard),
    (
        "AlpacaEval annotations",
        "generator_1 generator_2 output_1 preference annotator",
        alpaca_eval,
    ),
    ("Label Studio export", "data annotations", label_studio),
    ("Arena battles", "winner_model_a winner_model_b winner_tie", arena_columns),
    ("Arena or MT-Bench votes", "model_a model_b conversation_a conversation_b", arena),
    ("PandaLM test set", "idx cmp_key response1 response2", pandalm),
    ("chosen and rejected answers", "chosen rejected", preferences),
    ("conversations", "messages", chats),
    ("conversations", "conversation", chats),
    ("conversations", "conversations", chats),
]


def convert(sheet: Sheet, baseline: str | None, *, sided: bool) -> None:
    """Rewrite the sheet if it is another tool's. `sided` rules out that chosen is side a."""
    rows = sheet.rows
    found = [(name, f) for name, marks, f in _FORMATS if set(marks.split()) <= set(rows.columns)]
    found = [(name, f) for name, f in found if not (sided and f in (preferences, chats))]
    judges = rows["judge"].map(_judge) if "judge" in rows and "model_a" in rows else pd.Series()
    people = [bool(_PERSON.fullmatch(judge)) for judge in judges.dropna().unique()]
    if any(people) or (len(judges) and ("anony" in rows or rows["judge"].dtype == object)):
        found.append(("Arena or MT-Bench votes", arena))
    if not found:
        return
    name, rewrite = found[0]
    if rewrite is chats and not _lists(rows.filter(regex="^(messages|conversations?)$").iloc[0, 0]):
        return
    if rewrite is arena and not any(people) and "anony" not in rows:
        rows = rows.assign(by_models="true")
    if rewrite is arena_hard and BASELINE not in rows:
        rows = rows.assign(baseline=baseline or BASELINE)
        if not baseline:
            sheet.notes.append("The file does not name its baseline: --map baseline=MODEL does.")
    sheet.format = name
    left_out: Counter[str] = Counter()
    sheet.rows = cells.gathered(_rewritten(rows, rewrite, name, left_out), str(rows.index.name))
    sheet.notes += [f"Left out {what}: {count:,}." for what, count in left_out.items()]


def _rewritten(
    rows: pd.DataFrame, rewrite: Callable[[Item], Rows], name: str, left_out: Counter[str]
) -> Iterator[tuple[str, Item]]:
    bad = []
    for place, *values in rows.itertuples(name=None):
        item = {k: v if v == v else None for k, v in zip(rows.columns, values, strict=True)}
        try:
            made = list(rewrite(item))
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError, OverflowError):
            bad.append(place)
            continue
        if not made:
            left_out["records that hold nothing"] += 1
        for number, row in enumerate(made, 1):
            if isinstance(row, str):
                left_out[row] += 1
            else:
                yield f"{place}, part {number}" if len(made) > 1 else str(place), row
    refuse(
        pd.Series("", rows.index),
        pd.Series(rows.index.isin(bad)),
        f"the file looks like {name}, but a field is missing or malformed here. Mend or remove it.",
    )


def _judge(judge: Any) -> str | None:
    """FastChat writes the model together with the name of its prompt."""
    if isinstance(judge, list) and judge:
        return str(judge[0])
    return judge if type(judge) is str else None


def _prompt(asked: Any) -> Any:
    listed = isinstance(asked, list) or asked.startswith('[{"role"')
    return conversations.prompt(conversations.messages(asked)) if listed else asked


def _lists(cell: Any) -> bool:
    return isinstance(cell, list) or (isinstance(cell, str) and cell.startswith("["))


def _list(cell: Any) -> list[Any]:
    return list(json.loads(cell) if isinstance(cell, str) else cell) if _lists(cell) else [cell]


def _turns(turns: Any) -> Iterator[tuple[int | None, list[str]]]:
    """Each turn with all up to it. Arena-Hard's are objects, and its judgments have no `turn`."""
    turns = _list(turns)
    texts = [conversations.text(turn) for turn in turns]
    if isinstance(turns[0], dict):
        yield None, texts
    else:
        yield from ((turn, texts[:turn]) for turn in range(1, len(texts) + 1))
