"""The `probe` command: experiments on the judges."""

from pathlib import Path
from typing import Annotated

import typer

from annotate.cli import calling, options
from annotate.cli.calling import DryRun, Judges, MaxCost, Prompts, Repeats, Sample, Tags
from annotate.cli.options import HERE, Folder, Json, Map
from annotate.model.runs import Probe
lazy from analysis.wording import counted
lazy from annotate.cli import output
lazy from annotate.model.results import Watch
lazy from annotate.study import Study

app = typer.Typer()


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

    def run(watch: Watch | None) -> object:
        return Study.open(study).probe(
            kind,
            *names or (),
            writers=writers or (),
            short=short,
            long=long,
            file=file,
            mapping=options.mapping(maps),
            sample=sample,
            tags=tags or (),
            prompts=prompts,
            repeats=repeats,
            max_cost=max_cost,
            dry_run=dry_run,
            watch=watch,
        )

    if file is None:
        return calling.perform(run, json, "`pairjury audit`")
    count = run(None)
    assert isinstance(count, int)
    said = f"{'Checked' if dry_run else 'Imported'} {counted(count, 'figure')}."
    return output.as_json({"logprobs": count}) if json else output.say(said)
