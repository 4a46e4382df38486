"""All that a rater's browser learns of a pair: its texts, masked, on the sides dealt."""

import json
from collections.abc import Sequence
from typing import TypedDict

from sqlalchemy import Connection

from annotate.report.markup import render
from annotate.study.masking import mask
from annotate.study.storage.database import run

# A role can be anything, a model's name included, so only these words are ever shown.
_ROLES = {"user": "User", "human": "User", "system": "System", "developer": "System"}


class Text(TypedDict):
    raw: str
    html: str


class Turn(Text):
    role: str


class Blinded(TypedDict):
    prompt: list[Turn]
    a: Text
    b: Text


def blinded(db: Connection, pair: int, swapped: bool) -> Blinded:
    row = run(
        db,
        """SELECT prompt.text AS prompt, coalesce(a.masked, a.text, '') AS first,
                  coalesce(b.masked, b.text, '') AS second, a.model, b.model, fa.family, fb.family
           FROM pair JOIN response a ON a.id = first_id JOIN response b ON b.id = second_id
           JOIN prompt ON prompt.id = a.prompt_id
           LEFT JOIN model fa ON fa.name = a.model LEFT JOIN model fb ON fb.name = b.model
           WHERE pair.id = :pair""",
        pair=pair,
    ).one()
    shown = shown_turns(row.prompt or "", row[3:])
    prompt = [Turn(role=role, raw=raw, html=render(raw)) for role, raw in shown]
    a, b = (row.second, row.first) if swapped else (row.first, row.second)
    return Blinded(prompt=prompt, a=Text(raw=a, html=render(a)), b=Text(raw=b, html=render(b)))


def shown_turns(prompt: str, names: Sequence[str | None]) -> list[tuple[str, str]]:
    """A conversation's earlier answers can name their maker too."""
    return [
        (role, mask(text, filter(None, names)) if role == "Assistant" else text)
        for role, text in turns(prompt)
    ]


def turns(prompt: str) -> list[tuple[str, str]]:
    """A prompt as (role, text): a list of messages is a conversation, anything else one turn."""
    try:
        found = [
            (_ROLES.get(message["role"].lower(), "Assistant"), _content(message["content"]))
            for message in json.loads(prompt)
        ]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        found = []
    return found or [("Prompt", prompt)]


def _content(content: str | list[dict[str, str]] | None) -> str:
    if isinstance(content, list):
        return "\n\n".join(part.get("text", f"[{part.get('type')}]") for part in content)
    return str(content or "")
