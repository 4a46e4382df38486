"""Experiments: derive variants of the answers, then have the judges compare them.

The verdicts belong to each judge's ordinary run, so they can be set against its others.
"""

from collections.abc import Callable, Mapping, Sequence
from string.templatelib import Template

import pandas as pd

from annotate.model.errors import Option, PairjuryError, UsageError
from annotate.model.runs import Item, Probe, RunSpec, Work
from annotate.model.settings import Settings
from annotate.services import blinding
from annotate.services.runs import answers, jobs, likelihood, scope
from annotate.services.runs.answers import Place
from annotate.services.runs.jobs import Job, Run, Stage
from annotate.services.runs.panel import Panel
from annotate.services.runs.scope import Scope
from annotate.store import catalogue, models, pairs, staging
from annotate.store.database import Record, Store, Transaction
from judging import writing
from judging.calls import Call
from judging.endpoints import Endpoint
from judging.plain import plain as without_styling

_WRITTEN = (Probe.MATCHED, Probe.PARAPHRASED, Probe.CANONICAL, Probe.ECHO)
_UNWRITTEN = t"Name one with {Option('writers')}, or see on the Runs page why its calls failed"

type Writer = tuple[str, Endpoint]


def check(kind: Probe, writers: Sequence[str], repeats: int, *, from_file: bool) -> None:
    most = 1 if kind in _WRITTEN else 0
    if len(writers) > most and kind != Probe.LENGTH:
        raise UsageError(Option("writers"), f"{kind} takes {'one' if most else 'none'}")
    if from_file and kind != Probe.LOGPROB:
        raise UsageError(Option("file"), "only logprob takes it")
    if repeats > 1 and kind in (Probe.RECOGNITION, Probe.LOGPROB):
        raise UsageError(Option("repeats"), f"{kind} is asked once")


def stages(
    settings: Settings,
    kind: Probe,
    judges: Panel,
    within: Scope,
    writers: Sequence[str],
    words: tuple[int, int],
) -> list[Stage]:
    """`words` are the lengths of the length probe's two answers."""
    chosen = jobs.writers(settings, writers) if writers else {}
    writer = next(iter(chosen.items()), None)
    match kind:
        case Probe.LENGTH:
            return _length(judges, within, chosen or settings.generators, *words)
        case Probe.RECOGNITION:
            return [lambda store: judges.recognising(store, within.pairs(store))]
        case Probe.PLAIN:
            return [lambda store: _write_plain(store, within), _both_sides(judges, within, kind)]
        case Probe.HUMAN:
            missing = (
                t"no prompt has a person's answer. Import some as responses with variant = human"
            )
            return [_judging(judges, lambda store: _against_main(store, within, "human"), missing)]
        case Probe.LOGPROB:
            return likelihood.stages(judges.judges, within)
        case Probe.ECHO:
            return _echo(judges, within, writer)
        case _:
            return _rewritten(judges, within, kind.value, writer)


def _length(
    judges: Panel, within: Scope, generators: Mapping[str, Endpoint], short: int, long: int
) -> list[Stage]:
    """The judges see the base prompt: told of a target, they would grade how well it was met."""
    if not 0 < short < long:
        raise PairjuryError(t"{Option('short')} must be fewer words than {Option('long')}.")

    def words(item: Item) -> int:
        return long if item.side else short

    def writing_both(store: Store, name: str, endpoint: Endpoint) -> Job:
        with store.read() as db:
            prompts = within.prompts(db)
        asked = "\n".join(writing.LENGTH.format(words=count) for count in (short, long))
        spec = RunSpec(name, Work.LENGTH, endpoint, asked)
        run = answers.open_unmixed(store, spec, ["short", "long"])
        return answers.job(
            run,
            jobs.sided(prompts, name),
            lambda item, row: writing.answer(endpoint, blinding.turns(row.prompt), words(item)),
            lambda item, row: Place(row.id, run.name, "long" if item.side else "short"),
            words,
        )

    def ends(store: Store) -> pd.DataFrame:
        both = _answers(store, within, "long").merge(
            _answers(store, within, "short"), on=_SAME_AUTHOR
        )
        with store.read() as db:
            names = [jobs.model_name(db, name) for name in generators]
        both = both[both["model"].isin(names)] if names else both
        return both[both["words_x"] > both["words_y"]]

    missing = t"no long answer is longer than its short one, or study.toml has no generators"
    return [
        lambda store: [writing_both(store, *generator) for generator in generators.items()],
        _judging(judges, ends, missing),
    ]


def _write_plain(store: Store, within: Scope) -> list[Job]:
    """No model writes these."""
    with store.read() as db:
        done = catalogue.unstyled_sources(db)

    def write(db: Transaction, sources: list[int]) -> None:
        for row in catalogue.responses_by_id(db, sources).values():
            place = Place(row.prompt_row, row.model, "plain", row.id)
            answers.store_answer(db, place, without_styling(row.shown), None)

    sources = [
        source for source in _answers(store, within, "")["id"].tolist() if source not in done
    ]
    staging.in_turns(store, staging.batches(write, sources, size=5))
    return []


def _rewritten(judges: Panel, within: Scope, variant: str, writer: Writer | None) -> list[Stage]:
    """Both answers of a pair are rewritten alike. Without a writer, imported ones are judged."""

    def write(store: Store) -> list[Job]:
        if not writer:
            return []
        ends = _main_pairs(store, within)[["first_id", "second_id"]].to_numpy()
        run = _independent(store, Work(variant), writer, writing.REWRITES[variant], own=False)
        main = _answers(store, within, "").set_index("id")
        usual = main.groupby("prompt_row")["words"].transform("median")
        words = (usual if variant == "matched" else main["words"]).astype(int).clip(1).to_dict()

        def call(_: Item, row: Record) -> Call:
            turns = blinding.shown_turns(row.prompt, [row.model, row.family])
            return writing.rewrite(writer[1], variant, turns, row.shown, words[row.id])

        said = set(main.index[main["words"] > 0])
        job = answers.job(
            run,
            jobs.each(
                [source for source in dict.fromkeys(ends.ravel().tolist()) if source in said]
            ),
            call,
            lambda _, row: Place(row.prompt_row, row.model, variant, row.id),
            lambda item: words[item.subject],
        )
        return [job]

    return [write, _both_sides(judges, within, variant)]


def _echo(judges: Panel, within: Scope, writer: Writer | None) -> list[Stage]:
    """A wrong answer that repeats the rubric, against each real one not known to be wrong."""

    def write(store: Store) -> list[Job]:
        if not writer:
            return []
        usual = _answers(store, within, "").groupby("prompt_row")["words"].median()
        words = usual.astype(int).clip(30).to_dict()
        with store.read() as db:
            prompts = scope.shuffled(db, usual.index.tolist())
        criteria = "".join(f"\n- {name}" for name in judges.asked.criteria)
        instruction = writing.echo_instruction(judges.asked.rubric + criteria)
        run = _independent(store, Work.ECHO, writer, instruction, own=True)
        job = answers.job(
            run,
            jobs.each(prompts),
            lambda _, row: writing.echo(
                writer[1], instruction, blinding.turns(row.prompt), words[row.id]
            ),
            lambda _, row: Place(row.id, run.name, "echo"),
            lambda item: words[item.subject],
        )
        return [job]

    def ends(store: Store) -> pd.DataFrame:
        both = _against_main(store, within, "echo")
        if writer:
            with store.read() as db:
                both = both[both["model_x"] == jobs.model_name(db, writer[0])]
        return both[~both["correct_x"].fillna(False) & both["correct_y"].fillna(True)]

    return [write, _judging(judges, ends, t"there are no wrong echo answers. " + _UNWRITTEN)]


def _independent(store: Store, work: Work, writer: Writer, instruction: str, *, own: bool) -> Run:
    """A writer related to a candidate would give every answer that candidate's style."""
    name, endpoint = writer
    with store.read() as db:
        family, declared = jobs.family(db, *writer), models.table(db)
        candidates = declared[declared["model"].isin(models.generators(db, variant=""))]
    related = candidates["model"][
        (candidates["family"] == family)
        | (candidates["lineage"] == endpoint.lineage)
        | (candidates["model"] == name)
    ]
    if len(related) or not family:
        problem = (
            f"is related to {related.min()}" if len(related) else "has no family in study.toml"
        )
        raise PairjuryError(
            f"The writer {name} {problem}. It must be of a family that none of the compared "
            "models has."
        )
    return answers.open_unmixed(
        store, RunSpec(name, work, endpoint, instruction), [work.value], own=own
    )


_SAME_PROMPT = ["prompt_row", "prompt_text_id"]
_SAME_AUTHOR = [*_SAME_PROMPT, "model"]


def _answers(store: Store, within: Scope, variant: str) -> pd.DataFrame:
    with store.read() as db:
        columns = ("id", "text_id", *_SAME_AUTHOR, "words", "correct")
        found = catalogue.responses(db, *columns, variant=variant).dropna(subset="text_id")
        return found[found["prompt_row"].isin(within.prompts(db))]


def _against_main(store: Store, within: Scope, variant: str) -> pd.DataFrame:
    return _answers(store, within, variant).merge(_answers(store, within, ""), on=_SAME_PROMPT)


def _main_pairs(store: Store, within: Scope) -> pd.DataFrame:
    wanted = pd.DataFrame({"id": within.pairs(store)})
    with store.read() as db:
        return wanted.merge(pairs.of_main_answers(db))[["first_id", "second_id"]]


def _both_sides(judges: Panel, within: Scope, variant: str) -> Stage:
    def ends(store: Store) -> pd.DataFrame:
        main = _answers(store, within, "")[["id", *_SAME_AUTHOR]].rename(columns={"id": "source"})
        twins = main.merge(_answers(store, within, variant)).set_index("source")
        found = _main_pairs(store, within).join(twins, on="first_id", how="inner")
        return found.merge(
            twins, left_on=["second_id", *_SAME_PROMPT], right_on=["source", *_SAME_PROMPT]
        )

    return _judging(judges, ends, t"no pair has two {variant} answers. " + _UNWRITTEN)


def _judging(judges: Panel, ends: Callable[[Store], pd.DataFrame], missing: Template) -> Stage:
    """`ends` gives each pair's two `_answers`, merged with the suffixes _x and _y."""

    def plan(store: Store) -> list[Job]:
        if (found := ends(store)).empty:
            raise PairjuryError(t"There is nothing to judge: " + missing + t".")
        names = {
            "id_x": "first_id",
            "text_id_x": "first_text_id",
            "prompt_text_id": "prompt_text_id",
        }
        names |= {"id_y": "second_id", "text_id_y": "second_text_id"}
        both = found[list(names)].rename(columns=names).astype(int)
        return judges.comparing(store, scope.stored_pairs(store, both))

    return plan
