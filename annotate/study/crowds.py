"""Open links, through which people from a crowd platform sign themselves up."""

import re
import time
from dataclasses import dataclass

from sqlalchemy import Connection

from annotate.errors import PairjuryError
from annotate.study import people
from annotate.study.storage.database import add, run
from annotate.study.storage.schema import Crowd, Person
from annotate.study.study import Study

# Participants are named apart from invited people, so that no id can claim an invited account.
PREFIX = "crowd:"


@dataclass(frozen=True)
class Terms:
    consent: str
    code: str
    most_people: int
    most_labels: int


def open_link(study: Study, terms: Terms) -> str:
    """The token of a new open link."""
    if not terms.consent.strip() or not terms.code.strip():
        raise PairjuryError("An open link needs a consent text and a completion code.")
    token = people.new_token()
    with study.database.write() as db:
        add(db, Crowd, [vars(terms) | {"sha256": people.hashed(token)}])
    return token


def close_links(study: Study) -> int:
    """Admit nobody else. Those who have joined can finish."""
    with study.database.write() as db:
        return run(db, "UPDATE crowd SET revoked = TRUE WHERE NOT revoked").rowcount


def link(base_url: str, token: str) -> str:
    return f"{base_url.rstrip('/')}/crowd/{token}"


def consent(study: Study, token: str, participant: str) -> str:
    """What a newcomer must agree to, if they may join."""
    with study.database.read() as db:
        return _admitting(db, token, participant)[1]


def personal_token(secret: str, token: str, participant: str) -> str:
    """It follows from a secret that the browser holds before it asks to join. So asking twice, by
    a double click or after a lost reply, leads to the same account."""
    return people.hashed(f"{secret} {token} {participant}")


def join(study: Study, token: str, participant: str, secret: str) -> str:
    """Sign up someone who has consented, and return the token of their personal link."""
    personal = personal_token(secret, token, participant)
    with study.database.write() as db:
        if run(
            db, "SELECT 1 FROM link WHERE sha256 = :hash", hash=people.hashed(personal)
        ).scalar():
            return personal
        crowd, _ = _admitting(db, token, participant)
        name = PREFIX + participant
        add(db, Person, [{"name": name, "crowd_id": crowd, "consented": time.time()}])
        people.add_link(db, people.person_id(db, name), personal, lead=False)
    return personal


def _admitting(db: Connection, token: str, participant: str) -> tuple[int, str]:
    crowd = run(
        db,
        """SELECT id, consent, most_people - (SELECT count(*) FROM person WHERE crowd_id = crowd.id)
           AS places FROM crowd WHERE sha256 = :hash AND NOT revoked""",
        hash=people.hashed(token),
    ).first()
    if crowd is None:
        raise PairjuryError("This link is incomplete or has been closed.")
    if not re.fullmatch(r"[\w.@-]{1,100}", participant, re.ASCII):
        raise PairjuryError(
            "The link lacks your participant id. Open it from the platform that sent you."
        )
    if people.find(db, PREFIX + participant):
        raise PairjuryError(
            "This participant id has already started. Go on in the browser that you began in, or "
            "ask the researcher for a personal link."
        )
    if crowd.places <= 0 or not run(db, "SELECT 1 FROM pair WHERE wanted > 0 LIMIT 1").scalar():
        raise PairjuryError("This study has all the people that it needs. Thank you for looking.")
    return crowd.id, crowd.consent
