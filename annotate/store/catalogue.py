"""Prompts and responses, with their texts and tags."""

from collections.abc import Sequence

import sqlalchemy as sa
lazy import pandas as pd

from annotate.store import models
from annotate.store.conditions import Condition, any_row, live, lookup
from annotate.store.database import Record, Transaction
from annotate.store.tables import (
    ASSESSMENT,
    DERIVATION,
    JUDGMENT,
    LABEL,
    LISTING,
    MODEL,
    PAIR,
    PROMPT,
    PROMPT_TEXT,
    REFERENCE,
    RESPONSE,
    RESPONSE_TEXT,
    TAG,
)

_HAS_PROMPT = (PROMPT_TEXT.c.prompt_id == PROMPT.c.id) & live(PROMPT_TEXT)
_WORDED = PROMPT.join(PROMPT_TEXT, _HAS_PROMPT)
_HAS_TEXT = (RESPONSE_TEXT.c.response_id == RESPONSE.c.id) & live(RESPONSE_TEXT)
_ANSWERS = (
    RESPONSE.join(PROMPT)
    .join(MODEL)
    .outerjoin(PROMPT_TEXT, _HAS_PROMPT)
    .outerjoin(RESPONSE_TEXT, _HAS_TEXT)
)


def _assessed(name: str) -> sa.ScalarSelect[int]:
    holds = ASSESSMENT.c.text_id.is_(None) | (ASSESSMENT.c.text_id == RESPONSE_TEXT.c.id)
    about = (ASSESSMENT.c.response_id == RESPONSE.c.id, ASSESSMENT.c.name == name)
    latest = lookup(ASSESSMENT.c.value, ASSESSMENT, *about, holds, live(ASSESSMENT))
    return latest.order_by(ASSESSMENT.c.id.desc()).limit(1).scalar_subquery()


_COLUMNS: dict[str, sa.ColumnElement[object]] = {
    "id": RESPONSE.c.id,
    "prompt_row": RESPONSE.c.prompt_id,
    "prompt_id": PROMPT.c.key,
    "prompt": PROMPT_TEXT.c.text,
    "prompt_text_id": PROMPT_TEXT.c.id,
    "model": MODEL.c.name,
    "family": models.family(MODEL.c.name),
    "variant": RESPONSE.c.variant,
    "text_id": RESPONSE_TEXT.c.id,
    "response": RESPONSE_TEXT.c.text,
    "shown": sa.func.coalesce(RESPONSE_TEXT.c.masked, RESPONSE_TEXT.c.text),
    "sha256": RESPONSE_TEXT.c.sha256,
    "words": sa.func.coalesce(_assessed("words"), RESPONSE_TEXT.c.words),
    "correct": _assessed("correct"),
}


def _responses(columns: Sequence[str]) -> sa.Select[*tuple[object, ...]]:
    chosen = sa.select(*(_COLUMNS[name].label(name) for name in columns))
    return chosen.select_from(_ANSWERS).where(live(RESPONSE)).order_by(RESPONSE.c.id)


def responses(db: Transaction, *columns: str, **equal: object) -> pd.DataFrame:
    """These columns of the responses that count. `equal` gives values that columns must have."""
    return _frame(db, columns, *(_COLUMNS[name] == value for name, value in equal.items()))


def compared(db: Transaction, *columns: str) -> pd.DataFrame:
    """The same for the responses of prompts that have a label or a judgment."""
    rated = sa.union(sa.select(LABEL.c.pair_id), sa.select(JUDGMENT.c.pair_id))
    first = RESPONSE.alias()
    prompts = sa.select(first.c.prompt_id).join(PAIR, PAIR.c.first_id == first.c.id)
    return _frame(db, columns, RESPONSE.c.prompt_id.in_(prompts.where(PAIR.c.id.in_(rated))))


def _frame(db: Transaction, columns: Sequence[str], *conditions: Condition) -> pd.DataFrame:
    query = _responses(columns).where(*conditions)
    types = {"words": "Int64", "correct": "boolean"}
    return db.frame(query).astype({name: types[name] for name in columns if name in types})


def responses_by_id(db: Transaction, ids: Sequence[int]) -> dict[int, Record]:
    columns = ("id", "prompt_row", "prompt", "model", "family", "shown")
    return {row.id: row for row in db.rows(_responses(columns).where(RESPONSE.c.id.in_(ids)))}


def shown_texts(db: Transaction, model: str) -> pd.DataFrame:
    """Withdrawn ones too, since they can come back."""
    rows = sa.select(RESPONSE_TEXT.c.id, PROMPT.c.key, MODEL.c.name.label("model"))
    rows = rows.add_columns(_COLUMNS["shown"].label("shown"))
    rows = rows.select_from(RESPONSE.join(PROMPT).join(MODEL).join(RESPONSE_TEXT))
    return db.frame(rows.where(MODEL.c.name == model))


def answered(db: Transaction) -> pd.DataFrame:
    """The responses that have their text, by ids alone, which is quickest."""
    ids = sa.select(RESPONSE.c.id, RESPONSE.c.prompt_id.label("prompt_row"), RESPONSE.c.model_id)
    ids = ids.add_columns(RESPONSE.c.variant, RESPONSE_TEXT.c.id.label("text_id"))
    return db.frame(ids.select_from(RESPONSE.join(RESPONSE_TEXT, _HAS_TEXT)))


def every_response(db: Transaction) -> pd.DataFrame:
    """Withdrawn ones too, which an import brings back."""
    names = sa.select(RESPONSE.c.id, RESPONSE.c.prompt_id.label("prompt_row"))
    return db.frame(names.add_columns(MODEL.c.name.label("model"), RESPONSE.c.variant).join(MODEL))


def every_response_text(db: Transaction) -> pd.DataFrame:
    texts = sa.select(*RESPONSE_TEXT.c["id", "response_id", "sha256", "words"])
    return db.frame(texts.add_columns(live(RESPONSE_TEXT).label("live")))


def assessments(db: Transaction) -> pd.DataFrame:
    rows = sa.select(*ASSESSMENT.c["id", "response_id", "text_id", "name", "value"])
    return db.frame(rows.where(live(ASSESSMENT)).order_by(ASSESSMENT.c.id))


def prompts(db: Transaction, *, texts: bool = False) -> pd.DataFrame:
    """Those that count. `text_id` is null where there is no text."""
    rows = sa.select(PROMPT.c.id, PROMPT.c.key, PROMPT_TEXT.c.id.label("text_id"))
    rows = rows.select_from(PROMPT.outerjoin(PROMPT_TEXT, _HAS_PROMPT)).where(live(PROMPT))
    return db.frame(rows.add_columns(PROMPT_TEXT.c.text) if texts else rows)


def prompts_by_id(db: Transaction, ids: Sequence[int]) -> dict[int, Record]:
    rows = sa.select(PROMPT.c.id, PROMPT_TEXT.c.text.label("prompt")).select_from(_WORDED)
    return {row.id: row for row in db.rows(rows.where(PROMPT.c.id.in_(ids)))}


def prompt_texts(db: Transaction, keys: Sequence[str]) -> dict[str, str]:
    rows = sa.select(PROMPT.c.key, PROMPT_TEXT.c.text).select_from(_WORDED)
    return {row.key: row.text for row in db.rows(rows.where(PROMPT.c.key.in_(keys)))}


def withdrawn_prompts(db: Transaction) -> pd.DataFrame:
    return db.frame(sa.select(PROMPT.c.id, PROMPT.c.key).where(~live(PROMPT)))


def withdrawn_prompt_texts(db: Transaction) -> pd.DataFrame:
    return db.frame(sa.select(*PROMPT_TEXT.c["id", "prompt_id", "text"]).where(~live(PROMPT_TEXT)))


def tag_rows(db: Transaction) -> pd.DataFrame:
    """The value that holds for each prompt and tag."""
    rows = sa.select(TAG.c.id, TAG.c.prompt_id.label("prompt_row"), PROMPT.c.key.label("prompt_id"))
    rows = rows.add_columns(TAG.c.name, TAG.c.value).select_from(TAG.join(PROMPT))
    rows = rows.where(live(TAG))
    return db.frame(rows.order_by(TAG.c.id)).drop_duplicates(["prompt_row", "name"], keep="last")


def tags(db: Transaction) -> pd.DataFrame:
    """A column for each tag, indexed by prompt_id."""
    wide = tag_rows(db).pivot(index="prompt_id", columns="name", values="value")
    return wide.rename_axis(columns=None)


def listings(db: Transaction) -> pd.DataFrame:
    return db.frame(sa.select(*LISTING.c["id", "first_id", "second_id"]).where(live(LISTING)))


def reference(db: Transaction, prompt_id: int) -> Record | None:
    rows = sa.select(*REFERENCE.c["verifier", "reference", "tolerance"])
    rows = rows.where(REFERENCE.c.prompt_id == prompt_id, live(REFERENCE))
    return db.run(rows.order_by(REFERENCE.c.id.desc()).limit(1)).first()


def unstyled_sources(db: Transaction) -> set[int]:
    """The responses from which a variant was made without a model."""
    return set(db.column(sa.select(DERIVATION.c.source_id).where(DERIVATION.c.run_id.is_(None))))


def written_otherwise(
    db: Transaction, variants: Sequence[str], model: str | None, run_id: int | None
) -> bool:
    """Whether there are such answers, of this model or of any, that this run did not write."""
    by_run = any_row(
        DERIVATION, DERIVATION.c.response_id == RESPONSE.c.id, DERIVATION.c.run_id == (run_id or 0)
    )
    rows = _responses(["id"]).where(RESPONSE.c.variant.in_(variants), ~by_run)
    rows = rows.where(_COLUMNS["words"].is_not(None))
    return bool(db.value((rows.where(MODEL.c.name == model) if model else rows).limit(1)))
