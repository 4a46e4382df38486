"""People, their links, and the crowds that they came with."""

from collections.abc import Mapping
from dataclasses import asdict

import sqlalchemy as sa
lazy import pandas as pd

from annotate.model.vocabulary import Member, Terms
from annotate.store.conditions import Column, any_row, count, live, lookup
from annotate.store.database import Record, Transaction
from annotate.store.tables import ASSIGNMENT, CROWD, LABEL, LINK, PERSON, Crowd, Link, Person

# Not someone whom only an unfinished or undone import names.
PRESENT = any_row(LINK, LINK.c.person_id == PERSON.c.id) | any_row(
    LABEL, LABEL.c.person_id == PERSON.c.id, live(LABEL)
)
PLACES_LEFT = CROWD.c.most_people - count(PERSON, PERSON.c.crowd_id == CROWD.c.id)

_SIGN_IN = (
    sa.select(PERSON.c.id, PERSON.c.name, LINK.c.lead)
    .join(LINK)
    .where(LINK.c.sha256 == sa.bindparam("hash"), ~LINK.c.revoked)
)
_STANDING = (
    sa.select(PERSON.c.excluded, CROWD.c.code, CROWD.c.most_labels)
    .select_from(PERSON.outerjoin(CROWD))
    .where(PERSON.c.id == sa.bindparam("me"))
)


def same_person(person_id: Column) -> sa.Select[int]:
    """The ids that were merged with this one, and itself."""
    one, other = PERSON.alias(), PERSON.alias()
    return lookup(other.c.id, one.join(other, one.c.name == other.c.name), one.c.id == person_id)


def names(db: Transaction) -> list[str]:
    return db.column(sa.select(PERSON.c.name).where(PRESENT).distinct())


def ids(db: Transaction, name: str) -> list[int]:
    return db.column(sa.select(PERSON.c.id).where(PERSON.c.name == name).order_by(PERSON.c.id))


def found_or_added(db: Transaction, simulated: Mapping[str, bool]) -> dict[str, int]:
    """Each name's id. Of merged rows, the latest is the one that was merged into, as a rule."""
    named = sa.select(PERSON.c.name, PERSON.c.id).where(PERSON.c.name.in_(list(simulated)))
    known = {row.name for row in db.rows(named)}
    db.add(Person, *({"name": n, "simulated": s} for n, s in simulated.items() if n not in known))
    return {row.name: row.id for row in db.rows(named.order_by(PERSON.c.id))}


def everyone(db: Transaction) -> pd.DataFrame:
    return db.frame(
        sa.select(PERSON.c.name, sa.func.min(PERSON.c.id).label("id"))
        .add_columns(sa.func.min(PERSON.c.consented).label("consented"))
        .group_by(PERSON.c.name)
    )


def standing(db: Transaction, person: int) -> Record:
    """Whether they are excluded, and their crowd's code and most_labels if they have one."""
    return db.run(_STANDING, me=person).one()


def set_excluded(db: Transaction, excluded: set[str]) -> list[int]:
    """Exclude just these people. Returns the ids for whom that is a change."""
    everybody = db.rows(sa.select(PERSON.c.id, PERSON.c.name, PERSON.c.excluded))
    changed = [person.id for person in everybody if person.excluded != (person.name in excluded)]
    db.run(PERSON.update().values(excluded=~PERSON.c.excluded).where(PERSON.c.id.in_(changed)))
    return changed


def add_link(db: Transaction, person: int, sha256: str, *, lead: bool) -> None:
    db.add(Link, {"sha256": sha256, "person_id": person, "lead": lead})


def has_link(db: Transaction, sha256: str) -> bool:
    return bool(db.value(sa.select(any_row(LINK, LINK.c.sha256 == sha256))))


def signed_in(db: Transaction, sha256: str) -> Member | None:
    return next((Member(*row) for row in db.rows(_SIGN_IN, hash=sha256)), None)


def revoke(db: Transaction, persons: list[int]) -> None:
    db.run(LINK.update().values(revoked=True).where(LINK.c.person_id.in_(persons)))
    release(db, persons)


def release(db: Transaction, persons: list[int]) -> None:
    """Return their pairs to the queue."""
    leased = (ASSIGNMENT.c.person_id.in_(persons), ASSIGNMENT.c.expires.is_not(None))
    db.run(ASSIGNMENT.update().values(expires=None).where(*leased))


def leads(db: Transaction) -> list[str]:
    return db.column(sa.select(PERSON.c.name).join(LINK).where(LINK.c.lead, ~LINK.c.revoked))


def open_crowd(db: Transaction, terms: Terms, sha256: str) -> None:
    db.add(Crowd, asdict(terms) | {"sha256": sha256})


def close_crowds(db: Transaction) -> int:
    return db.run(CROWD.update().values(revoked=True).where(~CROWD.c.revoked)).rowcount


def crowd(db: Transaction, sha256: str) -> Record | None:
    found = sa.select(CROWD.c.id, CROWD.c.consent, PLACES_LEFT.label("places"))
    return db.run(found.where(CROWD.c.sha256 == sha256, ~CROWD.c.revoked)).first()


def add_participant(db: Transaction, name: str, crowd_id: int, consented: float) -> int:
    db.add(Person, {"name": name, "crowd_id": crowd_id, "consented": consented})
    return ids(db, name)[-1]
