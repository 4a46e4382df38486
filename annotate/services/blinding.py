"""All that a person or a judge learns of a pair: its texts, masked, on the sides dealt."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from annotate.formats import conversations
from annotate.model.results import BlindedPair, RenderedText, RenderedTurn
from annotate.render.markup import render
from annotate.services.masking import mask
from annotate.store import pairs
from annotate.store.database import Transaction


class Shown(NamedTuple):
    turns: list[tuple[str, str]]
    a: str
    b: str


def shown(db: Transaction, sides: Sequence[tuple[int, bool]]) -> list[Shown]:
    """For each (pair, swapped): the prompt's turns and both answers, as any rater reads them."""
    found = {}
    for pair, prompt, first, second, *names in pairs.as_shown(db, [pair for pair, _ in sides]):
        said = shown_turns(prompt, names)
        found[pair] = Shown(said, first, second), Shown(said, second, first)
    return [found[pair][swapped] for pair, swapped in sides]


def blinded(db: Transaction, sides: Sequence[tuple[int, bool]]) -> list[BlindedPair]:
    """For a browser."""
    return [
        BlindedPair(
            prompt=[RenderedTurn(role=role, raw=raw, html=render(raw)) for role, raw in said],
            a=RenderedText(raw=a, html=render(a)),
            b=RenderedText(raw=b, html=render(b)),
        )
        for said, a, b in shown(db, sides)
    ]


def shown_turns(prompt: str, names: Iterable[str | None]) -> list[tuple[str, str]]:
    """A conversation's earlier answers can name their maker too."""
    known = [name for name in names if name]
    return [
        (role, mask(text, known) if role == "Assistant" else text) for role, text in turns(prompt)
    ]


def turns(prompt: str) -> list[tuple[str, str]]:
    """A prompt under its headings: a list of messages is a conversation, anything else one turn."""
    said = conversations.in_prompt(prompt)
    return [(message.heading, message.text) for message in said] or [("Prompt", prompt)]


def fixed_random(salt: str, subject: int) -> int:
    """For orders and sides that tell nothing, and are the same whenever they are asked for."""
    return int.from_bytes(hashlib.sha256(f"{salt}:{subject}".encode()).digest()[:7])
