"""The `probe` command: experiments on the judges."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from annotate.cli import calling, options
from annotate.cli.calling import DryRun, Judges, MaxCost, Prompts, Repeats, Sample, Tags
from annotate.cli.options import HERE, Folder, Json, Map
lazy from analysis.wording import counted
lazy from annotate.cli import output
lazy from annotate.study.runs import jobs, likelihood, panel, probes
lazy from annotate.study.runs.scope import Scope

app = typer.Typer()


class Probe(StrEnum):
    LENGTH = "length"
    RECOGNITION = "recognition"
    PLAIN = "plain"
    MATCHED = "matched"
    PARAPHRASED = "paraphrased"
    CANONICAL = "canonical"
    ECHO = "echo"
    HUMAN = "human"
    LOGPROB = "logprob"


_WRITTEN = (Probe.MATCHED, Probe.PARAPHRASED, Probe.CANONICAL, Probe.ECHO)


@app.command()
def probe(
    kind: Annotated[Probe, typer.Argument(metavar="PROBE")],
    names: Judges = None,
    study: Folder = HERE,
    writers: Annotated[
        list[str] | None,
        typer.Option(
            "--writer",
            metavar="NAME",
            help="The generator that writes the variants. length takes several, by default all.",
        ),
    ] = None,
    short: Annotated[int, typer.Option(min=1, help="length: the short answer's words.")] = 50,
    long: Annotated[int, typer.Option(min=1, help="length: the long answer's words.")] = 200,
    file: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="logprob: import these, and call no judge."),
    ] = None,
    maps: Map = None,
    sample: Sample = False,
    tags: Tags = None,
    prompts: Prompts = None,
    repeats: Repeats = 1,
    dry_run: DryRun = False,
    max_cost: MaxCost = None,
    json: Json = False,
) -> None:
    """Run an experiment on the judges, outside the main figures.

    \b
    length       one model's short and long answer to the same prompt
    recognition  can a judge tell which answer is its family's?
    plain        the pairs again, without Markdown styling
    matched      the pairs again, rewritten to one length
    paraphrased  the pairs again, in an independent model's words
    canonical    the pairs again, in one fixed structure
    echo         a wrong answer that repeats the rubric, against real ones
    human        people's answers (variant = human), against the models'
    logprob      how likely a judge finds the start of each answer
    """
    if len(writers or []) > (kind in _WRITTEN) and kind != Probe.LENGTH:
        allowed = "one" if kind in _WRITTEN else "none"
        raise typer.BadParameter(f"{kind} takes {allowed}", param_hint="--writer")
    if file and kind != Probe.LOGPROB:
        raise typer.BadParameter("only logprob takes it", param_hint="--from")
    if repeats > 1 and kind in (Probe.RECOGNITION, Probe.LOGPROB):
        raise typer.BadParameter(f"{kind} is asked once", param_hint="--repeats")
    opened = options.opened(study)
    if file:
        count = likelihood.store_file(opened, file, maps or [], dry_run=dry_run)
        said = f"{'Checked' if dry_run else 'Imported'} {counted(count, 'figure')}."
        return output.as_json({"logprobs": count}) if json else output.say(said)
    judges = panel.seated(opened.settings, names or [], repeats=repeats)
    within = Scope(sample, tags or [], prompts)
    chosen = jobs.writers(opened.settings, writers) if writers else {}
    match kind:
        case Probe.LENGTH:
            generators = chosen or opened.settings.generators
            stages = probes.length(judges, within, generators, short, long)
        case Probe.RECOGNITION:
            stages = probes.recognition(judges, within)
        case Probe.PLAIN:
            stages = probes.plain(opened, judges, within)
        case Probe.HUMAN:
            stages = probes.human(judges, within)
        case Probe.LOGPROB:
            stages = likelihood.stages(judges.judges, within)
        case Probe.ECHO:
            stages = probes.echo(judges, within, next(iter(chosen.items()), None))
        case _:
            stages = probes.rewritten(judges, within, kind.value, next(iter(chosen.items()), None))
    if calling.perform(opened, stages, dry_run, max_cost, json) and not json:
        output.say("Next: `pairjury audit`.")
    return None
