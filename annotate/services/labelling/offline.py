"""Deal pairs to someone who labels offline, in a blinded workbook."""

import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from annotate.formats import workbook
from annotate.formats.writing import write_atomically
from annotate.model.errors import Command, PairjuryError
from annotate.model.results import MOST_WORKBOOK_PAIRS
from annotate.model.settings import Settings
from annotate.model.vocabulary import Purpose
from annotate.services import blinding, membership
from annotate.services.labelling import dealing
from annotate.services.labelling.leases import Visit
from annotate.store import people, queue, sample, staging
from annotate.store.database import Record, Store, Transaction

_LEASED_AT_ONCE = 10


def write(
    store: Store, settings: Settings, names: Sequence[str], folder: Path, pairs: int, days: int
) -> Iterator[tuple[str, int, Path]]:
    """For each person, how many pairs their workbook has, and where it is."""
    paths = {name: folder / file_name(name) for name in names}
    if len({path.name.lower() for path in paths.values()}) < len(paths):
        raise PairjuryError("Two of these names give one file name. Write them to two folders.")
    if there := [path for path in paths.values() if path.exists()]:
        raise PairjuryError(f"{there[0]} exists and may hold answers. Import it, then move it.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, path in paths.items():
        count = reserve(store, settings, name, pairs, days)
        write_atomically(path, content(store, settings, name))
        yield name, count, path


def reserve(store: Store, settings: Settings, name: str, pairs: int, days: int) -> int:
    """Lease up to `pairs` to the person, hidden checks included, for `days`."""
    if not (1 <= pairs <= MOST_WORKBOOK_PAIRS and 1 <= days <= 365):
        raise PairjuryError(
            f"A workbook has 1 to {MOST_WORKBOOK_PAIRS:,} pairs, for 1 to 365 days."
        )
    with store.read() as db:
        known = name.strip() in people.names(db)
        if not sample.any_drawn(db):
            raise PairjuryError(t"There are no pairs to label yet. Use {Command('sample')} first.")
    if not known:
        membership.invite(store, name)
    design = settings.design.model_copy(update={"lease_minutes": days * 24 * 60})
    settings = settings.model_copy(update={"design": design})
    with store.write() as db:
        person = membership.ids(db, name)[-1]
        if people.standing(db, person).excluded:
            raise PairjuryError(f"{name} is excluded, so their labels would not count.")
        held = _held(db, person)
        queue.extend(db, [row.id for row in held], Visit(db, settings, person, time.time()).until)

    def top_up(db: Transaction) -> None:
        nonlocal held
        visit, places = Visit(db, settings, person, time.time()), pairs - len(held)
        dealing.top_up(
            visit, dealing.free_pairs(visit, dealing.WINDOW), min(places, _LEASED_AT_ONCE)
        )
        held = _held(db, person)

    def steps() -> Iterator[staging.Step]:
        before = -1
        while before < len(held) < pairs:
            before = len(held)
            yield top_up

    staging.in_turns(store, steps())
    if not held:
        raise PairjuryError(
            f"No pair is free for {name}: each has its labels, or is leased to someone."
        )
    return len(held)


def content(store: Store, settings: Settings, name: str) -> bytes:
    """The workbook of the pairs that the person holds."""
    with store.read() as db:
        held = _held(db, membership.ids(db, name)[-1])
        texts = blinding.shown(db, [(row.pair_id, row.swapped) for row in held])
    pairs = [
        workbook.Pair(row.id, _prompt(turns), a, b)
        for row, (turns, a, b) in zip(held, texts, strict=True)
    ]
    return workbook.written(settings.instructions, pairs)


def file_name(name: str) -> str:
    return "workbook-" + re.sub(r"[^\w@-]+", "_", name.strip())[:60] + ".xlsx"


def _held(db: Transaction, person: int) -> list[Record]:
    """Practice needs the card, which shows the right answer at once."""
    return [row for row in queue.leases(db, person, time.time()) if row.purpose != Purpose.PRACTICE]


def _prompt(turns: list[tuple[str, str]]) -> str:
    if len(turns) == 1:
        return turns[0][1]
    return "\n\n".join(f"{role}:\n{text}" for role, text in turns)
