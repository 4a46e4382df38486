"""Draws and picks, and the pairs that they ask for."""

from collections.abc import Sequence

import sqlalchemy as sa
lazy import pandas as pd

from annotate.model.vocabulary import VOTES, Purpose
from annotate.store import gold, labels, pairs
from annotate.store.conditions import Condition, any_row, in_use, live, lookup, published, stands
from annotate.store.database import ByIds, Record, Transaction
from annotate.store.tables import DEMAND, DRAW, GOLD, JUDGMENT, LABEL, PAIR, REQUEST, RESPONSE

ASKED = stands(REQUEST) & in_use(REQUEST.c.pair_id)
DRAWN = ASKED & (REQUEST.c.purpose == Purpose.SAMPLE)
_GOLD = sa.select(GOLD.c.pair_id).where(gold.HOLDS)
_ASKED_FOR = sa.select(REQUEST.c.pair_id).where(ASKED)
_LABELLED = sa.select(LABEL.c.pair_id).where(labels.KEPT)

_REQUESTS = ByIds(
    pairs.select(*REQUEST.c["pair_id", "purpose", "labels", "rank"])
    .join(REQUEST, REQUEST.c.pair_id == PAIR.c.id)
    .where(ASKED, pairs.TWO_SIDED)
    .where(~any_row(GOLD, GOLD.c.pair_id == REQUEST.c.pair_id, gold.LATEST_KEY))
    .order_by(REQUEST.c.action_id),
    REQUEST.c.pair_id,
)


def _among(*ids: sa.Select[int]) -> Condition:
    return PAIR.c.id.in_(sa.union_all(*ids))


def requests(db: Transaction, pair_ids: Sequence[int]) -> list[Record]:
    """Those that stand, oldest first. A gold pair has none."""
    return _REQUESTS.rows(db, pair_ids)


def any_drawn(db: Transaction) -> bool:
    return bool(db.value(sa.select(any_row(DRAW, stands(DRAW)))))


def draws(db: Transaction) -> list[Record]:
    """Every draw, undone ones too, with its `size` and how many of those pairs are `labelled`.

    Of an undone draw, pairs that another has taken say nothing about how far it had come.
    """
    other = REQUEST.alias()
    retaken = (other.c.pair_id == REQUEST.c.pair_id, other.c.purpose == Purpose.SAMPLE)
    own = (stands(REQUEST) | ~any_row(other, *retaken, stands(other)), in_use(REQUEST.c.pair_id))
    given = sa.select(LABEL.c.pair_id).where(
        LABEL.c.assignment_id.is_not(None), labels.PURPOSE == Purpose.SAMPLE, live(LABEL)
    )
    labelled = sa.func.count().filter(REQUEST.c.pair_id.in_(given))
    sizes = (
        sa.select(REQUEST.c.action_id, sa.func.count().label("size"), labelled.label("labelled"))
        .where(*own)
        .group_by(REQUEST.c.action_id)
        .subquery()
    )
    return db.rows(
        sa.select(DRAW, stands(DRAW).label("stands"))
        .add_columns(*(sa.func.coalesce(sizes.c[n], 0).label(n) for n in ("size", "labelled")))
        .outerjoin(sizes, sizes.c.action_id == DRAW.c.action_id)
        .where(published(DRAW))
        .order_by(DRAW.c.action_id)
    )


def drawn_texts(db: Transaction) -> pd.DataFrame:
    """The ids of the texts of each sampled pair, and of each gold pair that is not sampled."""
    sampled = any_row(REQUEST, REQUEST.c.pair_id == PAIR.c.id, DRAWN)
    texts = sa.select(*PAIR.c[*pairs.TEXT_IDS], sampled.label("sampled"))
    return db.frame(texts.where(_among(sa.select(REQUEST.c.pair_id).where(DRAWN), _GOLD)))


def drawn_answers(db: Transaction) -> list[int]:
    """The responses in pairs that are sampled, or were labelled as such."""
    given = _LABELLED.where(LABEL.c.assignment_id.is_not(None), labels.PURPOSE == Purpose.SAMPLE)
    drawn = _among(sa.select(REQUEST.c.pair_id).where(DRAWN), given)
    ends = (sa.select(end).where(drawn) for end in PAIR.c["first_id", "second_id"])
    return db.column(sa.union(*ends))


def labelled_texts(db: Transaction) -> pd.DataFrame:
    """The same for each pair that was labelled here, by its id."""
    given = PAIR.c.id.in_(sa.select(LABEL.c.pair_id).where(LABEL.c.assignment_id.is_not(None)))
    return db.frame(sa.select(*PAIR.c["id", *pairs.TEXT_IDS]).where(given)).set_index("id")


def strata(db: Transaction) -> list[Record]:
    """The sample by its two models' ids and its tags: pairs, and labels planned and wanted."""
    asked = (
        sa.select(REQUEST.c.pair_id, sa.func.max(REQUEST.c.labels).label("planned"))
        .add_columns(sa.func.max(REQUEST.c.tags).label("tags"))
        .where(DRAWN)
        .group_by(REQUEST.c.pair_id)
        .subquery()
    )
    a, b = RESPONSE.alias(), RESPONSE.alias()
    stratum = (a.c.model_id.label("first"), b.c.model_id.label("second"), asked.c.tags)
    return db.rows(
        sa.select(*stratum, sa.func.count().label("pairs"))
        .add_columns(sa.func.sum(asked.c.planned).label("planned"))
        .add_columns(sa.func.coalesce(sa.func.sum(DEMAND.c.wanted), 0).label("wanted"))
        .select_from(asked.join(PAIR, PAIR.c.id == asked.c.pair_id).outerjoin(DEMAND))
        .join(a, a.c.id == PAIR.c.first_id)
        .join(b, b.c.id == PAIR.c.second_id)
        .group_by(*stratum)
    )


def shared_labels(db: Transaction) -> int:
    """The labels planned on pairs that get more than one."""
    total = sa.select(sa.func.sum(REQUEST.c.labels)).where(DRAWN, REQUEST.c.labels > 1)
    return int(db.value(total) or 0)


def with_people(db: Transaction) -> pd.DataFrame:
    """`pairs.ends` of those that people are to label, or have."""
    return pairs.ends(db, _among(_ASKED_FOR, _LABELLED.where(LABEL.c.purpose.in_(VOTES))))


def untouched(db: Transaction) -> pd.DataFrame:
    """The judged pairs that can be shown, and that nobody has labelled or been asked for."""
    free = sa.except_(sa.select(JUDGMENT.c.pair_id), _ASKED_FOR, _GOLD, _LABELLED)
    return pairs.named(db, PAIR.c.id.in_(free) & pairs.SHOWABLE)


def overview(db: Transaction) -> pd.DataFrame:
    """Every pair that is sampled, picked, labelled or gold, with where it stands."""
    planned = lookup(sa.func.max(REQUEST.c.labels), REQUEST, REQUEST.c.pair_id == PAIR.c.id, DRAWN)
    wanted = lookup(DEMAND.c.wanted, DEMAND, DEMAND.c.pair_id == PAIR.c.id)
    return pairs.named(
        db,
        _among(_ASKED_FOR, _GOLD, _LABELLED) & pairs.TWO_SIDED,
        sa.func.coalesce(planned.scalar_subquery(), 0).label("planned"),
        sa.func.coalesce(wanted.scalar_subquery(), 0).label("wanted"),
        gold.of_pair("purpose", PAIR.c.id).label("gold"),
        pairs.SHOWABLE.label("showable"),
    )


def still_coming(db: Transaction) -> bool:
    """Labels have reached a planned end only if they are one finished draw or one file."""
    imported = (LABEL.c.assignment_id.is_(None), LABEL.c.purpose == Purpose.SAMPLE, live(LABEL))
    file = sa.func.substr(LABEL.c.key, 1, 24)  # an imported label's key starts with a file's hash
    files = db.value(sa.select(sa.func.count(file.distinct())).where(*imported))
    found = draws(db)
    cut_short = any(draw.labelled and not draw.stands for draw in found)
    wanted = db.value(sa.select(any_row(DEMAND, DEMAND.c.purpose == Purpose.SAMPLE)))
    return bool(wanted or cut_short or files + sum(draw.stands for draw in found) > 1)
