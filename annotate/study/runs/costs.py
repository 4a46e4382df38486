"""Calls that were made while their model had no prices. A spending cap has to count them too."""

from sqlalchemy import Connection

from analysis.wording import counted, listed
from annotate.study.settings import Settings
from annotate.study.storage.database import run
from judging.endpoints import Endpoint

# As when a call is made, one that was answered is billed even if the server counted no tokens.
_UNPRICED = """attempt.cost IS NULL
    AND (input_tokens IS NOT NULL OR (status = 200 AND outcome NOT IN ('error', 'stopped')))"""
_RUNS = f"""SELECT run.id, name, provider, model, count(*) AS calls
            FROM attempt JOIN run ON run.id = run_id WHERE {_UNPRICED}
            GROUP BY run.id ORDER BY run.id"""
_PRICE = f"""UPDATE attempt SET cost = coalesce(input_tokens, length(request) / 4.0) * :input
                                     + coalesce(output_tokens, length(reply) / 4.0, 0) * :output
             WHERE run_id = :id AND {_UNPRICED}"""
_TOTAL = "UPDATE run SET cost = (SELECT sum(cost) FROM attempt WHERE run_id = :id) WHERE id = :id"


def priceable(db: Connection, settings: Settings) -> dict[int, Endpoint]:
    """The runs with such calls whose model now has prices. This reads every attempt."""
    found = {row.id: _priced(settings, row.name, row.provider, row.model) for row in run(db, _RUNS)}
    return {run_id: endpoint for run_id, endpoint in found.items() if endpoint}


def price(db: Connection, runs: dict[int, Endpoint]) -> None:
    """Give those calls the present prices, for good."""
    for run_id, endpoint in runs.items():
        run(db, _PRICE, id=run_id, input=endpoint.cost(1, 0), output=endpoint.cost(0, 1))
        run(db, _TOTAL, id=run_id)


def unpriced(db: Connection) -> str:
    """The calls that still have no cost, in words; empty if there are none."""
    return listed(
        f"{counted(row.calls, 'call')} of {row.name} (provider {row.provider}, model {row.model})"
        for row in run(db, _RUNS)
    )


def _priced(settings: Settings, name: str, provider: str, model: str) -> Endpoint | None:
    """The run's own section if it still has that model, or else the dearest one that has."""
    fitting = [
        (section == name, endpoint.cost(1, 1), endpoint)
        for section, endpoint in [*settings.judges.items(), *settings.generators.items()]
        if (endpoint.provider, endpoint.model) == (provider, model)
        and endpoint.input_price is not None
    ]
    return max(fitting, key=lambda found: found[:2])[2] if fitting else None
