"""Lists of chat messages, as prompts and answers."""

import json
from collections.abc import Sequence
from itertools import chain, takewhile
from typing import Any

from annotate.formats.json_text import as_json

Message = dict[str, str]

_ROLES = {"human": "user", "gpt": "assistant", "bot": "assistant", "model": "assistant"}


def messages(given: Any) -> list[Message]:
    """From OpenAI's role and content, or ShareGPT's from and value; in a CSV cell, as JSON."""
    found = []
    for message in json.loads(given) if isinstance(given, str) else given:
        role = (message.get("role") or message["from"]).lower()
        if calls := message.get("tool_calls"):
            # Without its id, whose form gives the provider away.
            called = [c.get("function", c) if isinstance(c, dict) else c for c in calls]
            content = "\n\n".join(filter(None, [text(message.get("content")), as_json(called)]))
        else:
            content = text(message["content"] if "content" in message else message["value"])
        found.append({"role": _ROLES.get(role, role), "content": content})
    return found


def text(content: Any) -> str:
    if isinstance(content, list):
        return "\n\n".join(map(text, content))
    if isinstance(content, dict):
        found = [content[k] for k in ("text", "content", "answer") if content.get(k) is not None]
        if found:
            return text(found[0])
        return f"[{content['type']}]" if "type" in content else as_json(content)
    return str(content or "")


def prompt(said: Sequence[Message]) -> str:
    """A single question is plain text, so that it is the same prompt however it came."""
    if [message["role"] for message in said] == ["user"]:
        return said[0]["content"]
    return json.dumps(said, ensure_ascii=False)


def in_prompt(stored: str) -> list[Message]:
    """The conversation that a stored prompt holds. Any other text holds none."""
    try:
        return messages(list(map(_spoken, json.loads(stored))))
    except ValueError, TypeError, LookupError, AttributeError, RecursionError:
        return []


def _spoken(message: dict[str, Any]) -> dict[str, Any]:
    """An assistant's turn without content is shown whole. Data with a `from` is no message."""
    if "role" not in message and message["from"] not in (*_ROLES, *_ROLES.values(), "system"):
        raise LookupError
    if message.get("role") == "assistant" and not {"content", "tool_calls"} & message.keys():
        return message | {"content": json.dumps(message, ensure_ascii=False)}
    return message


def questions(asked: Sequence[str]) -> str:
    return prompt([{"role": "user", "content": question} for question in asked])


def replies(answers: Sequence[str]) -> str:
    """A model's side of a conversation. A later turn means little without the earlier ones, and
    those differ between models, so they belong to the response and not to the prompt."""
    if len(answers) == 1:
        return answers[0]
    return "".join(_heading(turn) + answer for turn, answer in enumerate(answers, 1))


def alternating(said: list[Message], *responses: str) -> list[list[Message]]:
    """A prompt and each response as a chat template takes them. Where `replies` has joined several
    turns, the prompt ends at the first of them, and the later questions go between the answers."""
    count = len(list(takewhile(lambda message: message["role"] == "user", reversed(said))))
    sides = [_parts(response, count) for response in responses]
    if not all(sides):
        sides, count = [[response] for response in responses], 1
    cut = len(said) - count + 1
    found = [said[:cut]]
    for answers in sides:
        first, *later = ({"role": "assistant", "content": answer} for answer in answers)
        found.append([first, *chain.from_iterable(zip(said[cut:], later, strict=True))])
    return found


def _parts(response: str, count: int) -> list[str]:
    """The answers that `replies` joined; none, if it did not."""
    if count < 2 or not response.startswith(_heading(1)):
        return []
    parts = [response.removeprefix(_heading(1))]
    for turn in range(2, count + 1):
        parts[-1:] = parts[-1].split(_heading(turn), 1)
    return parts if len(parts) == count else []


def _heading(turn: int) -> str:
    return "\n\n---\n\n" * (turn > 1) + f"**Turn {turn}**\n\n"
