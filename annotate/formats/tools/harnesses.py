"""What evaluation harnesses write: FastChat, Arena-Hard, AlpacaEval and PandaLM."""

from collections.abc import Iterator
from typing import Any

from annotate.formats import conversations
from annotate.formats.tools.records import Item, Rows, as_list, judge_name

BASELINE = "baseline"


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
    row["judge"] = judge_name(item["judge"])
    games = [("g1", "model_1", "model_2"), ("g2", "model_2", "model_1")]
    if item.get("m1_score") is not None:  # each answer was graded alone, so in no order
        row |= {"score_a": item["m1_score"], "score_b": item["m2_score"], "order_known": False}
        games.pop()
        if -1 in (float(item["m1_score"]), float(item["m2_score"])):  # no grade was found
            row |= {"score_a": None, "score_b": None}
            item["g1_winner"] = "error"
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


def arena_hard_answers(item: Item) -> Rows:
    """A model may have a system prompt of its own, which the judges never see."""
    *_, asked, answer = conversations.messages(item["messages"])
    row = {"prompt_id": item["uid"], "model": item["model"]}
    yield row | {"prompt": asked.text, "response": answer.text}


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


def pandalm(item: Item) -> Rows:
    a, b = item.pop("cmp_key").split("_")
    yield {"prompt_id": item.pop("idx"), "model_a": a, "model_b": b} | item


def _turns(turns: Any) -> Iterator[tuple[int | None, list[str]]]:
    """Each turn with all up to it. Arena-Hard's are objects, and its judgments have no `turn`."""
    turns = as_list(turns)
    texts = [conversations.text(turn) for turn in turns]
    if isinstance(turns[0], dict):
        yield None, texts
    else:
        yield from ((turn, texts[:turn]) for turn in range(1, len(texts) + 1))
