"""People and their personal links."""

import hashlib
import secrets
from dataclasses import dataclass

from sqlalchemy import Connection

from annotate.errors import PairjuryError
from annotate.study import decisions
from annotate.study.storage.database import add, run
from annotate.study.storage.schema import Link, Person
from annotate.study.study import Study

MAX_NAME = 200


@dataclass(frozen=True)
class Member:
    """Someone signed in. The role comes with the link that they used."""

    id: int
    name: str
    lead: bool


def invite(study: Study, name: str, *, lead: bool = False) -> str:
    """A new token for this person's link. Their earlier links work until they are revoked."""
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise PairjuryError(f"A name needs 1 to {MAX_NAME} printable characters, on one line.")
    with study.database.write() as db:
        if not find(db, name):
            # Under two spellings, one annotator could give a pair two of its labels.
            for other in [] if lead else run(db, "SELECT name FROM person").scalars().all():
                if other.casefold() == name.casefold():
                    raise PairjuryError(
                        f"{other} is in this study already. Spell it that way for another link, "
                        "or give someone else a name that is easier to tell apart."
                    )
            add(db, Person, [{"name": name}])
        add_link(db, person_id(db, name), token := new_token(), lead=lead)
    return token


def add_link(db: Connection, person: int, token: str, *, lead: bool) -> None:
    add(db, Link, [{"sha256": hashed(token), "person_id": person, "lead": lead}])


def revoke(study: Study, name: str) -> None:
    """End all of a person's links and return their pairs to the queue. Their labels stay."""
    with study.database.write() as db:
        _revoke(db, person_id(db, name.strip()))


def erase(study: Study, name: str, lead_id: int | None = None) -> str:
    """Replace a person's name for good, end their links, and return the name that they now have.

    Their labels stay. Their notes and reasons go, as people sign those or tell of themselves.
    """
    with study.database.write() as db:
        person, alias = person_id(db, name), f"erased-{secrets.token_hex(4)}"
        _revoke(db, person)
        for sql in (
            "UPDATE person SET name = :alias WHERE id = :person",
            "UPDATE label SET note = NULL WHERE person_id = :person",
            """UPDATE skip SET reason = '(erased)'
               WHERE assignment_id IN (SELECT id FROM assignment WHERE person_id = :person)""",
            """UPDATE decision SET subject = :alias, reason = '(erased)'
               WHERE kind IN ('ruling', 'practice waived') AND subject = :name""",
        ):
            run(db, sql, person=person, name=name, alias=alias)
        decisions.record(db, "erased", alias, "erased", lead_id=lead_id)
    study.database.scrub()
    return alias


def _revoke(db: Connection, person: int) -> None:
    run(db, "UPDATE link SET revoked = TRUE WHERE person_id = :person", person=person)
    release(db, person)


def release(db: Connection, person: int) -> None:
    run(
        db,
        "UPDATE assignment SET expires = NULL WHERE person_id = :person AND expires IS NOT NULL",
        person=person,
    )


def sign_in(study: Study, token: str | None) -> Member | None:
    with study.database.read() as db:
        row = run(
            db,
            """SELECT person.id, name, lead FROM link JOIN person ON person.id = person_id
               WHERE sha256 = :hash AND NOT revoked""",
            hash=hashed(token or ""),
        ).first()
    return Member(row.id, row.name, bool(row.lead)) if row else None


def find(db: Connection, name: str) -> int | None:
    return run(db, "SELECT id FROM person WHERE name = :name", name=name).scalar()


def person_id(db: Connection, name: str) -> int:
    if (found := find(db, name)) is None:
        raise PairjuryError(f"Nobody in this study is called {name!r}. See `pairjury status`.")
    return found


def link(base_url: str, token: str) -> str:
    return f"{base_url.rstrip('/')}/join/{token}"


def new_token() -> str:
    return secrets.token_urlsafe(24)


def hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
