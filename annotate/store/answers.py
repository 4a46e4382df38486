"""Store the answers that pairjury has made. The caller holds the work lock."""

from collections.abc import Mapping

import sqlalchemy as sa

from annotate.store.conditions import any_row, live
from annotate.store.database import Transaction
from annotate.store.tables import (
    MODEL,
    NO_ACTION,
    PROMPT,
    PROMPT_TEXT,
    RESPONSE,
    RESPONSE_TEXT,
    REUSE,
    Assessment,
    Derivation,
    Response,
    ResponseText,
    Reuse,
    Row,
    table_of,
)


def add(
    db: Transaction,
    place: Mapping[str, object],
    text: Mapping[str, object],
    origin: Mapping[str, int | None],
    correct: bool | None,
) -> None:
    """`place` is a prompt_id, model and variant. An answer that is there already stays."""
    named = sa.select(RESPONSE.c.id).join(MODEL).where(MODEL.c.name == place["model"])
    named = named.where(RESPONSE.c.prompt_id == place["prompt_id"])
    named = named.where(RESPONSE.c.variant == place["variant"])
    with_text = sa.select(RESPONSE_TEXT.c.id).where(RESPONSE_TEXT.c.response_id.in_(named))
    if db.value(with_text.where(live(RESPONSE_TEXT))):
        return
    if (response := db.value(named)) is None:
        model = db.value(sa.select(sa.func.min(MODEL.c.id)).where(MODEL.c.name == place["model"]))
        row = {"prompt_id": place["prompt_id"], "model_id": model, "variant": place["variant"]}
        response = _added(db, Response, row)
    text_id = _added(db, ResponseText, {"response_id": response, **text})
    db.add(Derivation, {"response_id": response, **origin})
    if correct is not None:
        verified = {"response_id": response, "text_id": text_id}
        db.add(Assessment, verified | {"name": "correct", "value": int(correct)})
    keep_for_good(db, [response, *filter(None, [origin["source_id"]])])


def keep_for_good(db: Transaction, responses: list[int]) -> None:
    """What was made from these responses and their prompts must not come to stand for other texts,
    so no undo withdraws them any more."""
    prompts = sa.select(RESPONSE.c.prompt_id).where(RESPONSE.c.id.in_(responses))
    for table, which in (
        (PROMPT, PROMPT.c.id.in_(prompts)),
        (PROMPT_TEXT, PROMPT_TEXT.c.prompt_id.in_(prompts) & live(PROMPT_TEXT)),
        (RESPONSE, RESPONSE.c.id.in_(responses)),
        (RESPONSE_TEXT, RESPONSE_TEXT.c.response_id.in_(responses) & live(RESPONSE_TEXT)),
    ):
        kept = (REUSE.c.table_name == table.name, REUSE.c.row_id == table.c.id)
        loose = sa.select(table.c.id).where(which, table.c.action_id != NO_ACTION)
        loose = loose.where(~any_row(REUSE, *kept, REUSE.c.action_id == NO_ACTION))
        row = {"table_name": table.name, "action_id": NO_ACTION}
        db.add(Reuse, *(row | {"row_id": row_id} for row_id in db.column(loose)))


def _added(db: Transaction, table: type[Row], row: Mapping[str, object]) -> int:
    row_id = int(db.value(sa.select(sa.func.max(table_of(table).c.id))) or 0) + 1
    db.add(table, {"id": row_id, **row})
    return row_id
