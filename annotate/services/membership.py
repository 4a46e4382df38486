"""Who may come in: personal links, and open links for people from a crowd platform."""

import hashlib
import re
import secrets
import time

from annotate.model.card import CROWD_PREFIX
from annotate.model.errors import Command, PairjuryError
from annotate.model.vocabulary import Member, Named, Terms
from annotate.store import names, people, queue
from annotate.store.database import Record, Store, Transaction
lazy from annotate.formats import identities

MAX_NAME = 200


def checked_name(name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise PairjuryError(f"A name needs 1 to {MAX_NAME} printable characters, on one line.")
    return name


def invite(store: Store, name: str, *, lead: bool = False) -> str:
    """A new token for this person's link. Their earlier links work until they are revoked."""
    name, token = checked_name(name), secrets.token_urlsafe(24)
    with store.write() as db:
        known = people.names(db)
        # Under two spellings, one annotator could give a pair two of its labels.
        alike = [other for other in known if other.casefold() == name.casefold()]
        if alike and name not in known and not lead:
            raise PairjuryError(
                f"{alike[0]} is in this study already. Spell it that way for another link, "
                "or give someone else a name that is easier to tell apart."
            )
        if name not in known and not lead and (now := names.former(db, Named.ANNOTATOR).get(name)):
            raise PairjuryError(
                f"{name} was renamed to {now}. Invite {now} for another link, or give someone else "
                "another name."
            )
        person = people.found_or_added(db, {name: False})[name]
        people.add_link(db, person, _hashed(token), lead=lead)
    return token


def revoke(store: Store, name: str) -> None:
    """End all of a person's links and return their pairs to the queue. Their labels stay."""
    with store.write() as db:
        people.revoke(db, ids(db, name))


def sign_in(store: Store, token: str | None) -> Member | None:
    with store.read() as db:
        return people.signed_in(db, _hashed(token or ""))


def ids(db: Transaction, name: str) -> list[int]:
    """Several, if people were merged."""
    if found := people.ids(db, name.strip()):
        return found
    if meant := identities.spellings([name], people.names(db), names.former(db, Named.ANNOTATOR)):
        raise PairjuryError(f"This study knows {name} as {meant[name]}. Use that name.")
    raise PairjuryError(t"Nobody in this study is called {name!r}. See {Command('status')}.")


def open_crowd(store: Store, terms: Terms) -> str:
    """The token of a new open link."""
    if not terms.consent.strip() or not terms.code.strip():
        raise PairjuryError("An open link needs a consent text and a completion code.")
    if not (1 <= terms.most_people <= 100_000 and 1 <= terms.most_labels <= 5000):
        raise PairjuryError("An open link takes 1 to 100,000 people, for 1 to 5,000 pairs each.")
    token = secrets.token_urlsafe(24)
    with store.write() as db:
        people.open_crowd(db, terms, _hashed(token))
    return token


def close_crowds(store: Store) -> int:
    """Admit nobody else. Those who have joined can finish."""
    with store.write() as db:
        return people.close_crowds(db)


def consent(store: Store, token: str, participant: str) -> str:
    """What a newcomer must agree to, if they may join."""
    with store.read() as db:
        return str(_admitting(db, token, participant).consent)


def personal_token(secret: str, token: str, participant: str) -> str:
    """It follows from a secret that the browser holds before it asks to join. So asking twice, by
    a double click or after a lost reply, leads to the same account."""
    return _hashed(f"{secret} {token} {participant}")


def join(store: Store, token: str, participant: str, secret: str) -> str:
    """Sign up someone who has consented, and return the token of their personal link."""
    personal = personal_token(secret, token, participant)
    with store.write() as db:
        if not people.has_link(db, _hashed(personal)):
            crowd = _admitting(db, token, participant)
            person = people.add_participant(db, CROWD_PREFIX + participant, crowd.id, time.time())
            people.add_link(db, person, _hashed(personal), lead=False)
    return personal


def _admitting(db: Transaction, token: str, participant: str) -> Record:
    if (crowd := people.crowd(db, _hashed(token))) is None:
        raise PairjuryError("This link is incomplete or has been closed.")
    if not re.fullmatch(r"[\w.@-]{1,100}", participant, re.ASCII):
        raise PairjuryError(
            "The link lacks your participant id. Open it from the platform that sent you."
        )
    if people.ids(db, CROWD_PREFIX + participant):
        raise PairjuryError(
            "This participant id has already started. Go on in the browser that you began in, or "
            "ask the researcher for a personal link."
        )
    if crowd.places <= 0 or not queue.any_wanted(db):
        raise PairjuryError("This study has all the people that it needs. Thank you for looking.")
    return crowd


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
