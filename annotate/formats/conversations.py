"""Lists of chat messages, as prompts and answers."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, takewhile
from typing import Any

from annotate.formats.json_text import as_json
from annotate.model.messages import Attachment, Message, Part, Role, Text, ToolCalls

_ROLES = {"human": "user", "gpt": "assistant", "bot": "assistant", "model": "assistant"}


def messages(given: Any) -> list[Message]:
    """From OpenAI's role and content, or ShareGPT's from and value; in a CSV cell, as JSON."""
    found = []
    for message in json.loads(given) if isinstance(given, str) else given:
        role = (message.get("role") or message["from"]).lower()
        if calls := message.get("tool_calls"):
            called = [c.get("function", c) if isinstance(c, dict) else c for c in calls]
            said = _parts(message["content"]) if text(message.get("content")) else ()
            parts = (*said, ToolCalls(as_json(called)))
        else:
            parts = tuple(_parts(message["content"] if "content" in message else message["value"]))
        found.append(Message(_ROLES.get(role, role), parts))
    return found


def spoken(role: Role, words: str) -> Message:
    return Message(role, (Text(words),))


def text(content: Any) -> str:
    return "\n\n".join(part.text for part in _parts(content))


def _parts(content: Any) -> Iterator[Part]:
    if content and isinstance(content, list):
        yield from chain.from_iterable(map(_parts, content))
    elif not isinstance(content, dict):
        yield Text(str(content or ""))
    elif found := [content[k] for k in ("text", "content", "answer") if content.get(k) is not None]:
        yield from _parts(found[0])
    else:
        yield Attachment(content["type"]) if "type" in content else Text(as_json(content))


def written(said: Sequence[Message]) -> list[dict[str, str]]:
    """In OpenAI's form."""
    return [{"role": str(message.role), "content": message.text} for message in said]


def prompt(said: Sequence[Message]) -> str:
    """A single question is plain text, so that it is the same prompt however it came."""
    if [message.role for message in said] == [Role.USER]:
        return said[0].text
    return json.dumps(written(said), ensure_ascii=False)


def in_prompt(stored: str) -> list[Message]:
    """The conversation that a stored prompt holds. Any other text holds none."""
    try:
        return messages(list(map(_whole, json.loads(stored))))
    except ValueError, TypeError, LookupError, AttributeError, RecursionError:
        return []


def _whole(message: dict[str, Any]) -> dict[str, Any]:
    """An assistant's turn without content is shown whole. Data with a `from` is no message."""
    if "role" not in message and message["from"] not in (*_ROLES, *_ROLES.values(), "system"):
        raise LookupError
    if message.get("role") == "assistant" and not {"content", "tool_calls"} & message.keys():
        return message | {"content": json.dumps(message, ensure_ascii=False)}
    return message


def questions(asked: Sequence[str]) -> str:
    return prompt([spoken(Role.USER, question) for question in asked])


def replies(answers: Sequence[str]) -> str:
    """A model's side of a conversation. A later turn means little without the earlier ones, and
    those differ between models, so they belong to the response and not to the prompt."""
    if len(answers) == 1:
        return answers[0]
    return "".join(_heading(turn) + answer for turn, answer in enumerate(answers, 1))


def alternating(said: list[Message], *responses: str) -> list[list[Message]]:
    """A prompt and each response as a chat template takes them. Where `replies` has joined several
    turns, the prompt ends at the first of them, and the later questions go between the answers."""
    count = len(list(takewhile(lambda message: message.role == Role.USER, reversed(said))))
    sides = [_turns(response, count) for response in responses]
    if not all(sides):
        sides, count = [[response] for response in responses], 1
    cut = len(said) - count + 1
    found = [said[:cut]]
    for answers in sides:
        first, *later = (spoken(Role.ASSISTANT, answer) for answer in answers)
        found.append([first, *chain.from_iterable(zip(said[cut:], later, strict=True))])
    return found


def _turns(response: str, count: int) -> list[str]:
    """The answers that `replies` joined; none, if it did not."""
    if count < 2 or not response.startswith(_heading(1)):
        return []
    parts = [response.removeprefix(_heading(1))]
    for turn in range(2, count + 1):
        parts[-1:] = parts[-1].split(_heading(turn), 1)
    return parts if len(parts) == count else []


def _heading(turn: int) -> str:
    return "\n\n---\n\n" * (turn > 1) + f"**Turn {turn}**\n\n"
