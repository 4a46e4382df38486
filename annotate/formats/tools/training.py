"""Data as trainers read it: chosen and rejected answers, and whole chats."""

import re
from itertools import takewhile
from typing import Any

import pandas as pd

from annotate.formats import conversations
from annotate.formats.tools.records import Item, Rows
from annotate.model.messages import Message, Role

_ASSISTANT = re.compile("\n\nAssistant:")  # in a transcript, as HH-RLHF has them


def preferences(item: Item) -> Rows:
    """TRL's layout. As conversations, the two may start with the prompt and may differ in several
    turns. The prompt is then all that they share."""
    a, b = item.pop("chosen"), item.pop("rejected")
    if isinstance(a, list) and isinstance(b, list):
        first, second = (_whole(item.get("prompt"), answer) for answer in (a, b))
        both = zip(first[:-1], second[:-1], strict=False)
        shared = [x for x, _ in takewhile(lambda two: two[0] == two[1], both)]
        ends = first[len(shared) :], second[len(shared) :]
        asked, other = ([m for m in end if m.role != "assistant"] for end in ends)
        if asked != other or any(m.role != "user" for m in asked):
            yield "pairs that differ in more than the assistant's messages, or use tools there"
            return
        item["prompt"] = conversations.prompt(shared + asked)
        a, b = (
            conversations.replies([m.text for m in end if m.role == "assistant"]) for end in ends
        )
    elif not item.get("prompt") and a and b:
        openings = [a[: turn.end()] for turn in _ASSISTANT.finditer(a)]
        if common := next(filter(b.startswith, reversed(openings)), None):
            item["prompt"], a, b = common, a.removeprefix(common), b.removeprefix(common)
    for side, name in (("a", "chosen"), ("b", "rejected")):
        if model := item.pop(f"{name}_model", None):
            item[f"model_{side}"] = model
    yield item | {"response_a": a, "response_b": b, "winner": "a", "order_known": False}


def chats(item: Item) -> Rows:
    """The last message is the answer, and those before it are the prompt."""
    name = next(name for name in ("messages", "conversation", "conversations") if name in item)
    said = conversations.messages(item.pop(name))
    if said[-1].role == "assistant":
        item["response"] = said.pop().text
    yield item | {"prompt": conversations.prompt(said)}


def with_lists(rows: pd.DataFrame) -> pd.DataFrame:
    """CSV and xlsx hold conversations as JSON. Unless all are, these are answers written so."""
    said = rows[["chosen", "rejected"]].map(conversations.in_prompt)
    ends = said.map(lambda messages: bool(messages) and messages[-1].role == "assistant")
    return rows.assign(**dict(said.map(conversations.written))) if ends.all(axis=None) else rows


def _whole(prompt: Any, answer: list[Any]) -> list[Message]:
    said = conversations.messages(answer)
    asked = (conversations.messages if isinstance(prompt, list) else conversations.in_prompt)(
        prompt
    )
    if said[0].role == "assistant":
        return (asked or [conversations.spoken(Role.USER, prompt or "")]) + said
    return [m for m in asked if m.role == "system" != said[0].role] + said
