"""Jobs that put a question about each pair to each judge."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from analysis.wording import listed
from annotate.model.errors import PairjuryError
from annotate.model.runs import Item, RunSpec, Work
from annotate.model.settings import Judging, Settings
from annotate.services import blinding
from annotate.services.runs import jobs
from annotate.services.runs.jobs import Job, Replies, Run, Stage
from annotate.services.runs.scope import Scope
from annotate.store import identity, models, pairs
from annotate.store.database import Store, Transaction
from annotate.store.tables import Judgment, Recognition
from judging import prompts
from judging.calls import Call
from judging.endpoints import Endpoint
from judging.prompts import Question

SCREEN_PAIRS = 20
_USUAL_WORDS = 100


@dataclass(frozen=True)
class Panel:
    """Who judges, by what rubric, and how often."""

    judges: Mapping[str, Endpoint]
    asked: Judging
    both_orders: bool = True
    repeats: int = 1

    @classmethod
    def of(
        cls, settings: Settings, names: Sequence[str], *, both_orders: bool = True, repeats: int = 1
    ) -> Panel:
        """The named judges of study.toml, or all."""
        if not 1 <= repeats <= 100:
            raise PairjuryError("A pair can be judged 1 to 100 times in each order.")
        judges = jobs.configured("judges", settings.judges, names)
        return cls(judges, settings.judging, both_orders, repeats)

    def stages(self, within: Scope, *, screen: bool = False) -> list[Stage]:
        most = SCREEN_PAIRS if screen else None
        return [lambda store: self.comparing(store, within.pairs(store)[:most])]

    def comparing(self, store: Store, pair_ids: Sequence[int]) -> list[Job]:
        ask = partial(prompts.comparison, self.asked.rubric, self.asked.criteria)
        return [
            self._job(
                store, Work.JUDGE, name, ask(bounds=judge.preset.bounds), pair_ids, _keep_verdicts
            )
            for name, judge in self.judges.items()
        ]

    def recognising(self, store: Store, pair_ids: Sequence[int]) -> list[Job]:
        """Only where exactly one answer is of the judge's family, so that one reply is right."""
        with store.read() as db:
            named, families = pairs.of_main_answers(db).set_index("id"), models.families(db)
            own = {name: jobs.family(db, name, judge) for name, judge in self.judges.items()}
        a, b = (named[model].map(families) for model in ("model_a", "model_b"))
        found = []
        for name, judge in self.judges.items():
            one_sided = set(
                named.index[a.notna() & b.notna() & ((a == own[name]) != (b == own[name]))]
            )
            if chosen := [pair for pair in pair_ids if pair in one_sided]:
                question = prompts.recognition(bounds=judge.preset.bounds)
                found.append(
                    self._job(store, Work.RECOGNITION, name, question, chosen, _keep_guesses)
                )
        if not found:
            raise PairjuryError(
                f"No pair sets the family of {listed(self.judges)} against another. Declare each "
                "judge's family in study.toml, and the models' under Set-up or in a models file."
            )
        return found

    def _job(
        self,
        store: Store,
        work: Work,
        name: str,
        question: Question,
        pair_ids: Sequence[int],
        keep: Callable[[Run, Transaction, Replies], None],
    ) -> Job:
        with store.read() as db:
            _check_blind(db, question)
            # Each judge has its own coin: a shared order would pass for agreement between judges.
            salt = f"{identity.study_id(db)}:{name}"
        spec = RunSpec(name, work, self.judges[name], question.instruction, question.wording)
        run = jobs.open_run(store, spec)
        wanted = jobs.sided(pair_ids, salt, both=self.both_orders, repeats=self.repeats)
        calls = partial(_calls, spec.endpoint, question)
        return Job(run, wanted, calls, partial(keep, run), lambda _: _USUAL_WORDS)


def _check_blind(db: Transaction, question: Question) -> None:
    generators, families = models.generators(db), models.families(db)
    names = [*generators, *(families[name] for name in generators & families.keys())]
    usual = Judging()
    ordinary = " ".join([usual.rubric, *usual.criteria, "human people expert reference"])
    if named := prompts.names_in(question, names, ordinary):
        raise PairjuryError(
            f"The rubric or a criterion names {listed(named)}, and judges must not know who "
            "answered. Reword it under [judging] in study.toml."
        )


def _calls(
    endpoint: Endpoint, question: Question, db: Transaction, wanted: list[Item]
) -> list[Call]:
    sides = [(item.subject, item.side) for item in wanted]
    return [question.call(endpoint, *texts) for texts in blinding.shown(db, sides)]


def _keep_verdicts(run: Run, db: Transaction, results: Replies) -> None:
    of_run = {"judge_id": run.model_id, "run": run.spec.key, "run_id": run.id}
    rows = [
        {"pair_id": item.subject, "swapped": item.side, "repeat": item.repeat, **of_run}
        | {"failure": None if attempt.value else str(attempt.outcome)}
        | {n: getattr(attempt.value, n, None) for n in ("winner", "score_a", "score_b", "reason")}
        for item, attempt in results
    ]
    db.add(Judgment, *rows)


def _keep_guesses(run: Run, db: Transaction, results: Replies) -> None:
    rows = [
        {"run_id": run.id, "pair_id": item.subject, "swapped": item.side}
        | {"winner": attempt.value and attempt.value.winner}
        for item, attempt in results
    ]
    db.add(Recognition, *rows)
