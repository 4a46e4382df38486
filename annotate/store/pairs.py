"""Pairs: their names, their texts, and finding them."""

from collections.abc import Sequence

import sqlalchemy as sa
lazy import pandas as pd

from annotate.store import models
from annotate.store.conditions import Column, Condition, in_use, live, lookup
from annotate.store.database import Record, Transaction
from annotate.store.tables import LABEL, MODEL, PAIR, PROMPT, PROMPT_TEXT, RESPONSE, RESPONSE_TEXT

TEXT_IDS = ["prompt_text_id", "first_text_id", "second_text_id"]

_a, _b, _model_a, _model_b = RESPONSE.alias(), RESPONSE.alias(), MODEL.alias(), MODEL.alias()
_NAMED = (
    PAIR.join(_a, _a.c.id == PAIR.c.first_id)
    .join(_b, _b.c.id == PAIR.c.second_id)
    .join(_model_a, _model_a.c.id == _a.c.model_id)
    .join(_model_b, _model_b.c.id == _b.c.model_id)
)
_MODELS = (_model_a.c.name.label("model_a"), _model_b.c.name.label("model_b"))
_FAMILIES = (
    models.family(_model_a.c.name).label("family_a"),
    models.family(_model_b.c.name).label("family_b"),
)


def _text_id(owner: sa.Column[int], owner_id: Column) -> sa.ScalarSelect[int]:
    texts = owner.table.alias()
    return lookup(texts.c.id, texts, texts.c[owner.name] == owner_id, live(texts)).scalar_subquery()


# The texts that a pair is tied to, or else those that it would be tied to now.
_TEXTS = [
    sa.func.coalesce(PAIR.c[name], _text_id(owner, owner_id)).label(name)
    for name, owner, owner_id in zip(
        TEXT_IDS,
        (PROMPT_TEXT.c.prompt_id, RESPONSE_TEXT.c.response_id, RESPONSE_TEXT.c.response_id),
        (_a.c.prompt_id, _a.c.id, _b.c.id),
        strict=True,
    )
]
SHOWABLE = sa.and_(*(text.is_not(None) for text in _TEXTS), in_use(PAIR.c.id))
# Merging two models can leave a pair with the same answer on both sides.
TWO_SIDED = (_model_a.c.name != _model_b.c.name) | (_a.c.variant != _b.c.variant)

_first, _second = RESPONSE_TEXT.alias(), RESPONSE_TEXT.alias()
_AS_SHOWN = (
    sa.select(PAIR.c.id, sa.func.coalesce(PROMPT_TEXT.c.text, "").label("prompt"))
    .add_columns(sa.func.coalesce(_first.c.masked, _first.c.text, "").label("first"))
    .add_columns(sa.func.coalesce(_second.c.masked, _second.c.text, "").label("second"))
    .add_columns(*_MODELS, *_FAMILIES)
    .select_from(
        _NAMED.outerjoin(PROMPT_TEXT, PROMPT_TEXT.c.id == _TEXTS[0])
        .outerjoin(_first, _first.c.id == _TEXTS[1])
        .outerjoin(_second, _second.c.id == _TEXTS[2])
    )
    .where(PAIR.c.id.in_(sa.bindparam("pairs", expanding=True)))
)
_AUTHORS = sa.select(*_MODELS, *_FAMILIES).select_from(_NAMED)
_AUTHORS = _AUTHORS.where(PAIR.c.id == sa.bindparam("pair"))


def select(*columns: Column) -> sa.Select[*tuple[object, ...]]:
    """For conditions such as `SHOWABLE`, which need a pair's responses and models."""
    return sa.select(*columns).select_from(_NAMED)


def as_shown(db: Transaction, pairs: Sequence[int]) -> list[Record]:
    """The prompt and both masked answers, with the models and their families."""
    return db.rows(_AS_SHOWN, pairs=pairs)


def authors(db: Transaction, pair: int) -> Record:
    return db.run(_AUTHORS, pair=pair).one()


def named(db: Transaction, where: Condition, *more: Column) -> pd.DataFrame:
    """The pairs in stored order, indexed by id."""
    names = select(PAIR.c.id.label("pair_id"), PROMPT.c.key.label("prompt_id"), *_MODELS)
    names = names.add_columns(_a.c.variant.label("variant_a"), _b.c.variant.label("variant_b"))
    names = names.join(PROMPT, PROMPT.c.id == _a.c.prompt_id)
    return db.frame(names.add_columns(*more).where(where)).set_index("pair_id")


def named_by_id(db: Transaction, pairs: Sequence[int]) -> pd.DataFrame:
    return named(db, PAIR.c.id.in_(pairs))


def on_sides(db: Transaction, rows: pd.DataFrame, stored_in: sa.Select[int]) -> pd.DataFrame:
    """The rows with the names for their `pair_id`, on the sides that `swapped` says."""
    names = named(db, PAIR.c.id.in_(stored_in)).loc[rows["pair_id"]].set_axis(rows.index)
    shown = names.copy()
    for a, b in (("model_a", "model_b"), ("variant_a", "variant_b")):
        shown[a] = names[a].mask(rows["swapped"], names[b])
        shown[b] = names[b].mask(rows["swapped"], names[a])
    return shown.join(rows)


def verdicts_on_sides(db: Transaction, rows: pd.DataFrame, table: sa.Table) -> pd.DataFrame:
    """`on_sides`, with `winner` and the `winner_model` after the names."""
    shown = on_sides(db, rows, sa.select(table.c.pair_id))
    winner, place = shown.pop("winner"), len(shown.columns) - len(rows.columns) + 1
    shown.insert(place, "winner", winner)
    won = shown["model_a"].where(winner == "a", shown["model_b"].where(winner == "b"))
    shown.insert(place + 1, "winner_model", won)
    return shown


def two_sided(rows: pd.DataFrame) -> pd.Series[bool]:
    return (rows["model_a"] != rows["model_b"]) | (rows["variant_a"] != rows["variant_b"])


def every_pair(db: Transaction) -> pd.DataFrame:
    """By ids alone. Those of the texts are 0 until the pair is tied to them."""
    texts = [sa.func.coalesce(PAIR.c[name], 0).label(name) for name in TEXT_IDS]
    return db.frame(sa.select(PAIR.c.id, PAIR.c.first_id, PAIR.c.second_id, *texts))


def ends(db: Transaction, where: Condition) -> pd.DataFrame:
    """Of the pairs that can be shown: their responses, their prompt, and the texts of those."""
    ids = select(PAIR.c.id, PAIR.c.first_id, PAIR.c.second_id, _a.c.prompt_id.label("prompt_row"))
    return db.frame(ids.add_columns(*_TEXTS).where(where, SHOWABLE, TWO_SIDED))


def ends_by_id(db: Transaction, pairs: Sequence[int]) -> pd.DataFrame:
    return ends(db, PAIR.c.id.in_(pairs))


def tie(db: Transaction, pair: int) -> None:
    """Tie it to the texts that count now, unless it is tied."""
    texts = db.run(select(*_TEXTS).where(PAIR.c.id == pair)).one()
    db.run(PAIR.update().values(texts._asdict()).where(PAIR.c.id == pair))


def of_main_answers(db: Transaction) -> pd.DataFrame:
    """The pairs without a variant, with their responses and models."""
    rows = select(PAIR.c.id, PAIR.c.first_id, PAIR.c.second_id, *_MODELS)
    return db.frame(rows.where(_a.c.variant == "", _b.c.variant == ""))


def mentioning(db: Transaction, words: str) -> list[int]:
    """Pairs with these words in their prompt, its id, an answer as shown, or a note."""

    def has(text: Column) -> Condition:
        return text.icontains(words, autoescape=True)

    shown = sa.func.coalesce(RESPONSE_TEXT.c.masked, RESPONSE_TEXT.c.text)
    answers = sa.select(RESPONSE_TEXT.c.response_id).where(has(shown), live(RESPONSE_TEXT))
    prompts = sa.union(
        sa.select(PROMPT.c.id).where(has(PROMPT.c.key)),
        sa.select(PROMPT_TEXT.c.prompt_id).where(has(PROMPT_TEXT.c.text), live(PROMPT_TEXT)),
    )
    found = sa.union(answers, sa.select(RESPONSE.c.id).where(RESPONSE.c.prompt_id.in_(prompts)))
    ids = sa.select(found.cte())
    noted = PAIR.c.id.in_(sa.select(LABEL.c.pair_id).where(has(LABEL.c.note)))
    fits = PAIR.c.first_id.in_(ids) | PAIR.c.second_id.in_(ids) | noted
    return db.column(sa.select(PAIR.c.id).where(fits))
