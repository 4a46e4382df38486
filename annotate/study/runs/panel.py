"""Jobs that put a question about each pair to each judge."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd
from sqlalchemy import Connection

import analysis
from analysis.wording import listed
from annotate.errors import PairjuryError
from annotate.study import blinding, settings
from annotate.study.runs import items, jobs
from annotate.study.runs.items import Item
from annotate.study.runs.jobs import Job, Replies, Run, Stage
from annotate.study.runs.schema import Recognition
from annotate.study.runs.scope import Scope
from annotate.study.storage.database import add, run, run_many
from annotate.study.storage.identity import study_id
from annotate.study.study import Study
from judging import prompts
from judging.calls import Call
from judging.endpoints import Endpoint
from judging.prompts import Question

SCREEN_PAIRS = 20

ANSWERS = """
SELECT response.id, prompt_id, prompt.text AS prompt, model, family,
       coalesce(masked, response.text) AS shown
FROM response JOIN prompt ON prompt.id = prompt_id LEFT JOIN model ON name = response.model
WHERE response.id IN :ids"""
_ONE_SIDE_OF_FAMILY = """
SELECT pair.id FROM pair JOIN response a ON a.id = first_id JOIN response b ON b.id = second_id
JOIN model fa ON fa.name = a.model JOIN model fb ON fb.name = b.model
WHERE a.variant = '' AND b.variant = '' AND (fa.family = :family) != (fb.family = :family)"""


@dataclass(frozen=True)
class Panel:
    """Who judges, by what rubric, and how often."""

    judges: Mapping[str, Endpoint]
    asked: settings.Judging
    both_orders: bool = True
    repeats: int = 1

    def comparing(self, db: Connection, pairs: Sequence[int]) -> list[Job]:
        found = []
        for name, endpoint in self.judges.items():
            asked = self.asked
            question = prompts.comparison(
                asked.rubric, asked.criteria, bounds=endpoint.preset.bounds
            )
            job = self._job(db, "judge", name, question, pairs, _keep_verdicts)
            # Verdicts of this very run may have come in a file, exported from another study.
            run(
                db,
                f"""INSERT INTO task (run_id, item, outcome, expires, reserved)
                    SELECT :id, {items.OF_JUDGMENT}, coalesce(failure, 'ok'), 0, 0 FROM judgment
                    WHERE judge = :name AND run = :key AND repeat < {items.MOST_REPEATS}
                    ON CONFLICT (run_id, item) DO NOTHING""",
                id=job.run.id,
                name=name,
                key=job.run.key,
            )
            found.append(job)
        return found

    def recognising(self, db: Connection, pairs: Sequence[int]) -> list[Job]:
        """Only where exactly one answer is of the judge's family, so that one reply is right."""
        found = []
        for name, endpoint in self.judges.items():
            family = jobs.family(db, name, endpoint)
            own = set(run(db, _ONE_SIDE_OF_FAMILY, family=family).scalars())
            if chosen := [pair for pair in pairs if pair in own]:
                question = prompts.recognition(bounds=endpoint.preset.bounds)
                found.append(self._job(db, "recognition", name, question, chosen, _keep_guesses))
        if not found:
            raise PairjuryError(
                f"No pair sets the family of {listed(self.judges)} against another. Declare each "
                "judge's family in study.toml, and the models' under Set-up or in a models file."
            )
        return found

    def _job(
        self,
        db: Connection,
        kind: str,
        name: str,
        question: Question,
        pairs: Sequence[int],
        keep: Callable[[Run, Connection, Replies], None],
    ) -> Job:
        _check_blind(db, question)
        opened = jobs.open_run(
            db, kind, name, self.judges[name], question.instruction, question.wording
        )
        # Each judge has its own coin: a shared order would pass for agreement between judges.
        salt = f"{study_id(db)}:{name}"
        wanted = items.sided(pairs, salt, both=self.both_orders, repeats=self.repeats)
        calls = partial(_calls, opened.endpoint, question)
        return Job(opened, wanted, calls, partial(keep, opened), lambda _: 100)


def seated(
    given: settings.Settings, names: Sequence[str], *, both_orders: bool = True, repeats: int = 1
) -> Panel:
    """The named judges of study.toml, or all."""
    if not 1 <= repeats <= 100:
        raise PairjuryError("A pair can be judged 1 to 100 times in each order.")
    return Panel(
        jobs.configured("judges", given.judges, names), given.judging, both_orders, repeats
    )


def stages(panel: Panel, within: Scope, *, screen: bool = False) -> list[Stage]:
    return [lambda db: panel.comparing(db, within.pairs(db)[: SCREEN_PAIRS if screen else None])]


def position(study: Study, runs: pd.DataFrame) -> list[str]:
    """The audit's word on the position bias of each of these runs."""
    judgments = study.judgments().merge(runs[["name", "run"]].rename(columns={"name": "judge"}))
    findings = analysis.audit(judgments).findings.query("question == 'position'")
    return findings["sentence"].tolist()


def _check_blind(db: Connection, question: Question) -> None:
    found = run(
        db,
        "SELECT DISTINCT model, family FROM response LEFT JOIN model ON name = response.model",
    )
    names = [name for row in found for name in row if name]
    usual = settings.defaults()["judging"]
    ordinary = " ".join([usual["rubric"], *usual["criteria"], "human people expert reference"])
    if named := prompts.names_in(question, names, ordinary):
        raise PairjuryError(
            f"The rubric or a criterion names {listed(named)}, and judges must not know who "
            "answered. Reword it under [judging] in study.toml."
        )


def _calls(
    endpoint: Endpoint, question: Question, db: Connection, wanted: list[Item]
) -> list[Call]:
    sides = [(item.subject, item.side) for item in wanted]
    return [question.call(endpoint, *texts) for texts in blinding.shown(db, sides)]


def _keep_verdicts(opened: Run, db: Connection, results: Replies) -> None:
    rows = [
        {"pair": item.subject, "swapped": item.side, "repeat": item.repeat}
        | {"judge": opened.name, "run": opened.key}
        | {"failure": None if attempt.value else str(attempt.outcome)}
        | {n: getattr(attempt.value, n, None) for n in ("winner", "score_a", "score_b", "reason")}
        for item, attempt in results
    ]
    run_many(
        db,
        """INSERT INTO judgment (pair_id, judge, run, swapped, repeat, winner, failure, score_a,
                                 score_b, reason, order_known, simulated)
           VALUES (:pair, :judge, :run, :swapped, :repeat, :winner, :failure, :score_a, :score_b,
                   :reason, TRUE, FALSE)
           ON CONFLICT (pair_id, judge, run, swapped, repeat) DO NOTHING""",
        rows,
    )


def _keep_guesses(opened: Run, db: Connection, results: Replies) -> None:
    rows = [
        {"run_id": opened.id, "pair_id": item.subject, "swapped": item.side}
        | {"winner": attempt.value and attempt.value.winner}
        for item, attempt in results
    ]
    add(db, Recognition, rows)
