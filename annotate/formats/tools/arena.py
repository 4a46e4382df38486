"""People's votes from Chatbot Arena and MT-Bench."""

from collections.abc import Iterator

from annotate.formats import conversations
from annotate.formats.tools.records import Item, Rows, as_list, judge_name
from annotate.model.messages import Message, Role

_CONVERTED = ("judge", "by_models", "conversation_a", "conversation_b", "full_conversation")
_ROLES = ("user", "assistant")


def votes(item: Item) -> Rows:
    """Chatbot Arena's battles and MT-Bench's judgments, whose `judge` is mostly a person."""
    if str(item.get("anony")).lower() in ("false", "0", "0.0"):
        yield "votes that were cast with the models' names in view"
        return
    row = {k: v for k, v in item.items() if k not in _CONVERTED}
    judge = judge_name(item.get("judge"))
    if isinstance(item.get("judge"), list) or (judge or "").endswith("_pair"):
        row |= {"judge": judge, "order_known": False}  # one verdict made of both orders
    elif judge:
        row["judge" if item.get("by_models") else "annotator"] = judge
    if not {"question_id", "prompt_id"} & item.keys() and {"id", "tstamp"} & item.keys():
        row["prompt_id"] = row.pop("id", None) or item["tstamp"]
    if "conversation_a" in item:
        for side in "ab":
            said = conversations.messages(item[f"conversation_{side}"])
            turns = int(float(item.get("turn") or len(said)))
            asked, answers = ([m for m in said if m.role == role][:turns] for role in _ROLES)
            row[f"response_{side}"] = conversations.replies([m.text for m in answers])
        row["prompt"] = conversations.prompt([*_earlier(item, asked), *asked])
    yield row


def _earlier(item: Item, asked: list[Message]) -> Iterator[Message]:
    """A session's turns before this vote's, which other models answered. The file does not say
    which of their two answers the session went on from, so both are given."""
    turns = as_list(item.get("full_conversation") or [])
    users = conversations.messages([turn["user"] for turn in turns])
    start = max((n for n in range(len(users)) if users[n : n + len(asked)] == asked), default=0)
    for user, turn in zip(users[:start], turns, strict=False):
        a, b = (conversations.text(turn[f"model_side_{side}"]) for side in "ab")
        yield user
        both = f"**One earlier answer**\n\n{a}\n\n---\n\n**The other**\n\n{b}"
        yield conversations.spoken(Role.ASSISTANT, both)


def one_hot(item: Item) -> Rows:
    """Arena's preference sets, with a 1 in one of three columns and the turns as JSON lists."""
    marks = {side: float(item.pop(f"winner_{side}")) for side in ("model_a", "model_b", "tie")}
    [item["winner"]] = [side for side, mark in marks.items() if mark]
    for name in {"prompt", "response_a", "response_b"} & item.keys():
        joined = conversations.questions if name == "prompt" else conversations.replies
        # These sets hold emoji that were cut in half.
        turns = [str(turn or "").encode(errors="replace").decode() for turn in as_list(item[name])]
        item[name] = joined(turns)
    yield {"prompt_id": item.pop("id", None)} | item
