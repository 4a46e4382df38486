"""All that a person or a judge learns of a pair: its texts, masked, on the sides dealt."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from sqlalchemy import Connection

from annotate.formats import conversations
from annotate.render.markup import render
from annotate.study.masking import mask
from annotate.study.storage.database import run

# A role can be anything, a model's name included, so only these words are ever shown.
_HEADINGS = {"user": "User", "system": "System", "developer": "System"}


class Shown(NamedTuple):
    turns: list[tuple[str, str]]
    a: str
    b: str

    def turned(self) -> Shown:
        return Shown(self.turns, self.b, self.a)


class Text(TypedDict):
    raw: str
    html: str


class Turn(Text):
    role: str


class Blinded(TypedDict):
    prompt: list[Turn]
    a: Text
    b: Text


def shown(db: Connection, sides: Sequence[tuple[int, bool]]) -> list[Shown]:
    """For each (pair, swapped): the prompt's turns and both answers, as any rater reads them."""
    rows = run(
        db,
        """SELECT pair.id, prompt.text AS prompt, coalesce(a.masked, a.text, '') AS first,
                  coalesce(b.masked, b.text, '') AS second, a.model, b.model, fa.family, fb.family
           FROM pair JOIN response a ON a.id = first_id JOIN response b ON b.id = second_id
           JOIN prompt ON prompt.id = a.prompt_id
           LEFT JOIN model fa ON fa.name = a.model LEFT JOIN model fb ON fb.name = b.model
           WHERE pair.id IN :pairs""",
        pairs=[pair for pair, _ in sides],
    )
    found = {row.id: Shown(shown_turns(row.prompt or "", row[4:]), *row[2:4]) for row in rows}
    return [found[pair].turned() if swapped else found[pair] for pair, swapped in sides]


def blinded(db: Connection, pair: int, swapped: bool) -> Blinded:
    """For a browser."""
    [(said, a, b)] = shown(db, [(pair, swapped)])
    prompt = [Turn(role=role, raw=raw, html=render(raw)) for role, raw in said]
    return Blinded(prompt=prompt, a=Text(raw=a, html=render(a)), b=Text(raw=b, html=render(b)))


def shown_turns(prompt: str, names: Sequence[str | None]) -> list[tuple[str, str]]:
    """A conversation's earlier answers can name their maker too."""
    return [
        (role, mask(text, filter(None, names)) if role == "Assistant" else text)
        for role, text in turns(prompt)
    ]


def turns(prompt: str) -> list[tuple[str, str]]:
    """A prompt as (role, text): a list of messages is a conversation, anything else one turn."""
    if said := conversations.in_prompt(prompt):
        return [(_HEADINGS.get(m["role"], "Assistant"), m["content"]) for m in said]
    return [("Prompt", prompt)]
