"""Make planned changes count, all at once, and bring the queue up to date with them."""

from collections.abc import Callable, Iterator
from itertools import chain

from annotate.model.settings import Settings
from annotate.model.vocabulary import ActionKind
from annotate.services import demand
from annotate.store import actions, queue, staging
from annotate.store.database import Store, Transaction
from annotate.store.staging import Changes


def publish(
    store: Store,
    settings: Settings,
    changes: Changes,
    kind: ActionKind,
    summary: str,
    *,
    target: int | None = None,
    finish: Callable[[Transaction], None] | None = None,
) -> None:
    """The caller has held the work lock since planning. `finish` is part of the last write."""

    def begin(db: Transaction) -> None:
        actions.begin(db, changes.action, kind, summary, target)

    def end(db: Transaction) -> None:
        actions.set_standing(db, changes.action, True)
        if finish:
            finish(db)

    staging.in_turns(store, chain([begin], changes.steps(), [end]))
    changes.analyse(store)
    update_queue(store, settings)


def update_queue(store: Store, settings: Settings) -> None:
    """Follow the actions that have come to stand or been undone. After a kill, this finishes it."""
    with store.read() as db:
        if not actions.unqueued(db):
            return
    with store.work_lock(wait=False) as ours:
        if ours:
            staging.in_turns(store, _steps(store, settings))


def _steps(store: Store, settings: Settings) -> Iterator[staging.Step]:
    with store.read() as db:
        changed = actions.unqueued(db)
        pairs = sorted({pair for action in changed for pair in actions.pairs_affected(db, action)})
        answered = [found for action in changed for found in actions.assignments(db, action)]
    yield queue.release_unusable
    yield from staging.batches(queue.follow_answers, answered)
    yield from staging.batches(lambda db, some: demand.recount(db, settings, some), pairs)
    yield queue.release_unusable
    yield lambda db: actions.mark_queued(db, changed)
