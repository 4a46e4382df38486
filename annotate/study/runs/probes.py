"""Experiments: derive variants of the answers, then have the judges compare them.

The verdicts belong to each judge's ordinary run, so they can be set against its others.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from sqlalchemy import Connection

from annotate.errors import PairjuryError
from annotate.study import blinding
from annotate.study.importing.catalogue import pair_ids_of
from annotate.study.runs import answers, items, jobs, panel, scope
from annotate.study.runs.answers import Place, Subject
from annotate.study.runs.items import Item
from annotate.study.runs.jobs import Job, Run, Stage
from annotate.study.runs.panel import Panel
from annotate.study.runs.scope import Scope
from annotate.study.storage.bulk import query
from annotate.study.storage.database import run
from annotate.study.study import Study
from judging import writing
from judging.calls import Call
from judging.endpoints import Endpoint
from judging.plain import plain as without_styling

_STORED_AT_ONCE = 100
_UNWRITTEN = "Name a --writer, or see on the Runs page why its calls failed"

Writer = tuple[str, Endpoint]


def length(
    judges: Panel, within: Scope, generators: Mapping[str, Endpoint], short: int, long: int
) -> list[Stage]:
    """The judges see the base prompt: told of a target, they would grade how well it was met."""
    if short >= long:
        raise PairjuryError("--short must be fewer words than --long.")

    def writing_both(db: Connection, name: str, endpoint: Endpoint) -> Job:
        asked = "\n".join(writing.LENGTH.format(words=words) for words in (short, long))
        opened = jobs.open_run(db, "length", name, endpoint, asked)
        answers.check_unmixed(db, opened, ["short", "long"])

        def words(item: Item) -> int:
            return long if item.side else short

        return answers.job(
            opened,
            items.sided(within.prompts(db), name),
            answers.PROMPTS,
            lambda item, row: writing.answer(endpoint, blinding.turns(row.prompt), words(item)),
            lambda item, row: Place(row.id, name, "long" if item.side else "short"),
            words,
        )

    def ends(db: Connection) -> pd.DataFrame:
        both = _answers(db, within, "long").merge(
            _answers(db, within, "short"), on=["prompt_id", "model"]
        )
        both = both[both["model"].isin(generators)] if generators else both
        return both[both["words_x"] > both["words_y"]]

    missing = "no long answer is longer than its short one, or study.toml has no generators"
    return [
        lambda db: [writing_both(db, *generator) for generator in generators.items()],
        _judging(judges, ends, missing),
    ]


def plain(study: Study, judges: Panel, within: Scope) -> list[Stage]:
    """No model writes these. They are made first, and stored a few at a time."""
    made = []
    with study.database.read() as db:
        done = set(run(db, "SELECT source_id FROM derivation WHERE run_id IS NULL").scalars())
        for source in set(_answers(db, within, "")["id"].tolist()) - done:
            row = run(db, panel.ANSWERS, ids=[source]).one()
            made.append(
                (Place(row.prompt_id, row.model, "plain", source), without_styling(row.shown))
            )

    def write(start: int, db: Connection) -> list[Job]:
        for place, text in made[start : start + _STORED_AT_ONCE]:
            answers.store(db, place, text, None)
        return []

    writes = [partial(write, start) for start in range(0, len(made), _STORED_AT_ONCE)]
    return [*writes, _judging_both_sides(judges, within, "plain")]


def rewritten(judges: Panel, within: Scope, variant: str, writer: Writer | None) -> list[Stage]:
    """Both answers of a pair are rewritten alike. Without a writer, imported ones are judged."""

    def write(db: Connection) -> list[Job]:
        if not writer:
            return []
        opened = _independent(db, variant, writer, writing.REWRITES[variant])
        answers.check_unmixed(db, opened, [variant], own=False)
        main = _answers(db, within, "").set_index("id")
        usual = main.groupby("prompt_id")["words"].transform("median")
        words = (usual if variant == "matched" else main["words"]).astype(int).clip(1).to_dict()

        def call(_: Item, row: Subject) -> Call:
            turns = blinding.shown_turns(row.prompt, [row.model, row.family])
            return writing.rewrite(opened.endpoint, variant, turns, row.shown, words[row.id])

        said = set(main.index[main["words"] > 0])
        job = answers.job(
            opened,
            items.each([source for source in _sources(db, within) if source in said]),
            panel.ANSWERS,
            call,
            lambda _, row: Place(row.prompt_id, row.model, variant, row.id),
            lambda item: words[item.subject],
        )
        return [job]

    return [write, _judging_both_sides(judges, within, variant)]


def echo(judges: Panel, within: Scope, writer: Writer | None) -> list[Stage]:
    """A wrong answer that repeats the rubric, against each real one not known to be wrong."""

    def write(db: Connection) -> list[Job]:
        if not writer:
            return []
        criteria = "".join(f"\n- {name}" for name in judges.asked.criteria)
        instruction = writing.echo_instruction(judges.asked.rubric + criteria)
        opened = _independent(db, "echo", writer, instruction)
        answers.check_unmixed(db, opened, ["echo"])
        usual = _answers(db, within, "").groupby("prompt_id")["words"].median()
        words = usual.astype(int).clip(30).to_dict()
        job = answers.job(
            opened,
            items.each(scope.shuffled(db, usual.index.tolist())),
            answers.PROMPTS,
            lambda _, row: writing.echo(
                opened.endpoint, instruction, blinding.turns(row.prompt), words[row.id]
            ),
            lambda _, row: Place(row.id, opened.name, "echo"),
            lambda item: words[item.subject],
        )
        return [job]

    def ends(db: Connection) -> pd.DataFrame:
        both = _against_main(db, within, "echo")
        both = both[both["model_x"] == writer[0]] if writer else both
        return both[(both["correct_x"] != 1) & (both["correct_y"] != 0)]

    return [write, _judging(judges, ends, f"there are no wrong echo answers. {_UNWRITTEN}")]


def human(judges: Panel, within: Scope) -> list[Stage]:
    missing = "no prompt has a person's answer. Import some as responses with variant = human"
    return [_judging(judges, lambda db: _against_main(db, within, "human"), missing)]


def recognition(judges: Panel, within: Scope) -> list[Stage]:
    return [lambda db: judges.recognising(db, within.pairs(db))]


def _independent(db: Connection, kind: str, writer: Writer, instruction: str) -> Run:
    """A writer related to a candidate would give every answer that candidate's style."""
    family = jobs.family(db, *writer)
    related = run(
        db,
        """SELECT min(model) FROM response LEFT JOIN model ON name = response.model
           WHERE variant = '' AND (family = :family OR lineage = :lineage OR name = :name)""",
        name=writer[0],
        family=family,
        lineage=writer[1].lineage,
    ).scalar()
    if related or not family:
        problem = f"is related to {related}" if related else "has no family in study.toml"
        raise PairjuryError(
            f"The writer {writer[0]} {problem}. It must be of a family that none of the compared "
            "models has."
        )
    return jobs.open_run(db, kind, *writer, instruction)


def _answers(db: Connection, within: Scope, variant: str) -> pd.DataFrame:
    found = query(
        db,
        """SELECT id, prompt_id, model, words, CAST(correct AS INTEGER) AS correct FROM response
           WHERE variant = :variant AND sha256 IS NOT NULL""",
        variant=variant,
    ).astype({"id": int, "prompt_id": int, "model": "str", "words": int, "correct": float})
    return found[found["prompt_id"].isin(within.prompts(db))]


def _against_main(db: Connection, within: Scope, variant: str) -> pd.DataFrame:
    return _answers(db, within, variant).merge(_answers(db, within, ""), on="prompt_id")


def _main_pairs(db: Connection, within: Scope) -> pd.DataFrame:
    wanted = within.pairs(db)
    found = query(
        db,
        """SELECT pair.id, first_id, second_id FROM pair JOIN response a ON a.id = first_id
           JOIN response b ON b.id = second_id WHERE a.variant = '' AND b.variant = ''""",
    )
    return pd.DataFrame({"id": wanted}).merge(found.astype(int))


def _sources(db: Connection, within: Scope) -> list[int]:
    ends = _main_pairs(db, within)[["first_id", "second_id"]].to_numpy()
    return list(dict.fromkeys(ends.ravel().tolist()))


def _judging_both_sides(judges: Panel, within: Scope, variant: str) -> Stage:
    def ends(db: Connection) -> pd.DataFrame:
        twins = _answers(db, within, "").merge(
            _answers(db, within, variant), on=["prompt_id", "model"]
        )
        twin, pairs = twins.set_index("id_x")["id_y"], _main_pairs(db, within)
        both = {"id_x": pairs["first_id"].map(twin), "id_y": pairs["second_id"].map(twin)}
        return pd.DataFrame(both).dropna()

    return _judging(judges, ends, f"no pair has two {variant} answers. {_UNWRITTEN}")


def _judging(judges: Panel, ends: Callable[[Connection], pd.DataFrame], missing: str) -> Stage:
    """`ends` gives the two answers of each pair, as `id_x` and `id_y` in any order."""

    def plan(db: Connection) -> list[Job]:
        found = ends(db)[["id_x", "id_y"]].astype(int).to_numpy().tolist()
        if not found:
            raise PairjuryError(f"There is nothing to judge: {missing}.")
        return judges.comparing(db, scope.shuffled(db, _pair_ids(db, found)))

    return plan


def _pair_ids(db: Connection, ends: Sequence[list[int]]) -> list[int]:
    names = {row.id: row[1:] for row in run(db, "SELECT id, model, variant FROM response")}
    ordered = np.array([sorted(pair, key=names.__getitem__) for pair in ends])
    return pair_ids_of(db, pd.DataFrame(ordered, columns=["first_id", "second_id"])).tolist()
