"""How much of everything a study holds."""

import sqlalchemy as sa

from annotate.model.vocabulary import VOTES, Purpose
from annotate.store import disputes, gold, labels, models, people, queue, sample
from annotate.store.conditions import JUDGMENT_COUNTS, any_row, count, live, lookup
from annotate.store.database import Record, Transaction
from annotate.store.tables import (
    ASSESSMENT,
    ASSIGNMENT,
    CROWD,
    DEMAND,
    GOLD,
    JUDGMENT,
    LABEL,
    LINK,
    PAIR,
    PERSON,
    PROMPT,
    REQUEST,
    RESPONSE_TEXT,
    SKIP,
    TAG,
)


def totals(db: Transaction) -> dict[str, int]:
    skips, wanted = SKIP.join(ASSIGNMENT), sa.func.coalesce(sa.func.sum(DEMAND.c.wanted), 0)
    counts = {
        "prompts": count(PROMPT, live(PROMPT)),
        "responses": count(RESPONSE_TEXT, live(RESPONSE_TEXT)),
        "judgments": count(JUDGMENT, JUDGMENT_COUNTS),
        "labels_wanted": sa.select(wanted).scalar_subquery(),
        "open_pairs": count(DEMAND),
        "stuck_pairs": count(queue.stuck().subquery()),
        "anonymous_labels": count(LABEL, LABEL.c.person_id.is_(None), labels.KEPT),
        "gold_pairs": count(GOLD, GOLD.c.purpose == Purpose.GOLD, gold.HOLDS),
        "practice_pairs": count(GOLD, GOLD.c.purpose == Purpose.PRACTICE, gold.HOLDS),
        "open_links": count(CROWD, ~CROWD.c.revoked),
        "flagged": count(skips, SKIP.c.flagged, labels.SKIP_COUNTS),
        "skipped": count(skips, ~SKIP.c.flagged, labels.SKIP_COUNTS),
        "to_adjudicate": count(PAIR, disputes.UNSETTLED),
    }
    found = dict(zip(counts, db.run(sa.select(*counts.values())).one(), strict=True))
    return found | {"models": len(models.generators(db)), "judges": len(models.judges(db))}


def undoable(db: Transaction) -> dict[str, int]:
    """What an undo can change, by the words for it."""
    found = totals(db)
    asked = sa.select(sa.func.count(REQUEST.c.pair_id.distinct())).where(sample.ASKED)
    correct = (ASSESSMENT.c.name == "correct", live(ASSESSMENT))
    tags = sa.select(TAG.c.prompt_id, TAG.c.name).where(live(TAG)).distinct().subquery()
    return {
        "Prompts": found["prompts"],
        "Answers": found["responses"],
        "Models": found["models"],
        "Declared families": len(models.families(db)),
        "Tags on prompts": db.value(sa.select(count(tags))),
        "Marks of right or wrong": db.value(sa.select(count(ASSESSMENT, *correct))),
        "Sampled pairs": db.value(asked.where(REQUEST.c.purpose == Purpose.SAMPLE)),
        "Picked pairs": db.value(asked.where(REQUEST.c.purpose == Purpose.PICKED)),
        "Gold and practice pairs": found["gold_pairs"] + found["practice_pairs"],
        "Labels": db.value(sa.select(count(labels.WITH_PEOPLE, labels.STANDS))),
        "Judgments": found["judgments"],
    }


def by_person(db: Transaction) -> list[Record]:
    """Each name with the pairs that it has voted on, and its marks. `lead` is null without a
    working link."""
    voted = (
        sa.select(PERSON.c.name, sa.func.count(LABEL.c.pair_id.distinct()).label("labels"))
        .join(LABEL)
        .where(LABEL.c.purpose.in_(VOTES), labels.KEPT)
        .group_by(PERSON.c.name)
        .subquery()
    )
    theirs = LINK.c.person_id == PERSON.c.id
    lead = lookup(sa.func.max(sa.cast(LINK.c.lead, sa.Integer)), LINK, theirs, ~LINK.c.revoked)
    marks = {
        "simulated": PERSON.c.simulated,
        "excluded": PERSON.c.excluded,
        "invited": any_row(LINK, theirs),
        "lead": lead.scalar_subquery(),
        "labels": sa.func.coalesce(voted.c.labels, 0),
    }
    return db.rows(
        sa.select(PERSON.c.name)
        .add_columns(*(sa.func.max(sa.cast(m, sa.Integer)).label(n) for n, m in marks.items()))
        .outerjoin(voted, voted.c.name == PERSON.c.name)
        .where(people.PRESENT)
        .group_by(PERSON.c.name)
        .order_by(PERSON.c.name)
    )


def recent_seconds(db: Transaction, most: int) -> list[float]:
    timed = sa.select(LABEL.c.seconds).where(LABEL.c.assignment_id > "", LABEL.c.seconds >= 0)
    return db.column(timed.order_by(LABEL.c.id.desc()).limit(most))


def labels_since(db: Transaction, since: float) -> Record:
    """How many were given here, and when the first of them was."""
    given = sa.select(sa.func.count(), sa.func.min(LABEL.c.time))
    return db.run(given.where(LABEL.c.assignment_id > "", LABEL.c.time > since)).one()


def simulated(db: Transaction) -> bool:
    made_up = any_row(PERSON, PERSON.c.simulated, people.PRESENT) | any_row(
        JUDGMENT, JUDGMENT.c.simulated, JUDGMENT_COUNTS
    )
    return bool(db.value(sa.select(made_up)))
