"""Calls that were made while their model had no prices. A spending cap has to count them too."""

from functools import partial

from analysis.wording import counted, listed
from annotate.model.settings import Settings
from annotate.store import staging, tasks
from annotate.store.database import Record, Store, Transaction
from judging.endpoints import Endpoint


def price_earlier_calls(store: Store, settings: Settings) -> None:
    """Give them the present prices, for good."""
    steps: list[staging.Step] = []
    with store.read() as db:
        for run in tasks.unpriced_runs(db):
            if endpoint := _priced(settings, run):
                prices = (endpoint.cost(1, 0) or 0.0, endpoint.cost(0, 1) or 0.0)
                attempts = tasks.unpriced_attempts(db, run.id)
                steps += staging.batches(partial(tasks.price, run.id, prices), attempts)
    staging.in_turns(store, steps)


def unpriced(db: Transaction) -> str:
    """The calls that still have no cost, in words; empty if there are none."""
    return listed(
        f"{counted(row.calls, 'call')} of {row.name} (provider {row.provider}, model {row.model})"
        for row in tasks.unpriced_runs(db)
    )


def _priced(settings: Settings, run: Record) -> Endpoint | None:
    """The run's own section if it still has that model, or else the dearest one that has."""
    fitting = [
        (section == run.name, endpoint.cost(1, 1), endpoint)
        for section, endpoint in [*settings.judges.items(), *settings.generators.items()]
        if (endpoint.provider, endpoint.model) == (run.provider, run.model)
        and endpoint.input_price is not None
    ]
    return max(fitting, key=lambda found: found[:2])[2] if fitting else None
