"""Commands that call models."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from annotate.cli import calling, options, probing
from annotate.cli.calling import DryRun, Judges, MaxCost, Prompts, Repeats, Sample, Tags
from annotate.cli.options import HERE, Folder, Json, Map
lazy from annotate.cli import output
lazy from annotate.study.runs import answers, inputs, jobs, panel, verifying
lazy from annotate.study.runs.scope import Scope
lazy from annotate.study.runs.summaries import Summary

app = typer.Typer()
app.add_typer(probing.app)


@app.command()
def judge(
    names: Judges = None,
    study: Folder = HERE,
    sample: Sample = False,
    tags: Tags = None,
    prompts: Prompts = None,
    repeats: Repeats = 1,
    one_order: Annotated[
        bool, typer.Option("--one-order", help="One random order of each pair, at half the cost.")
    ] = False,
    screen: Annotated[
        bool, typer.Option("--screen", help="A quick look for position bias: 20 pairs both ways.")
    ] = False,
    dry_run: DryRun = False,
    max_cost: MaxCost = None,
    json: Json = False,
) -> None:
    """Have LLM judges compare the pairs, blinded and in both orders."""
    if screen and one_order:
        raise typer.BadParameter("a screen needs both orders", param_hint="--one-order")
    opened = options.opened(study)
    judges = panel.seated(opened.settings, names or [], both_orders=not one_order, repeats=repeats)
    stages = panel.stages(judges, Scope(sample, tags or [], prompts), screen=screen)

    def position(summary: Summary) -> None:
        if sentences := panel.position(opened, summary.runs):
            output.heading("Position")
        for sentence in sentences:
            output.say(sentence)

    summary = calling.perform(opened, stages, dry_run, max_cost, json, position if screen else None)
    if summary and not json:
        output.say(
            "Next: `pairjury judge` for every pair." if screen else "Next: `pairjury audit`."
        )


@app.command()
def generate(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Prompts: prompt, and any prompt_id and tags.")
    ],
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME", help="Generators from study.toml. [default: all]"),
    ] = None,
    study: Folder = HERE,
    maps: Map = None,
    dry_run: DryRun = False,
    max_cost: MaxCost = None,
    json: Json = False,
) -> None:
    """Have models answer a file of prompts."""
    opened = options.opened(study)
    generators = jobs.writers(opened.settings, names or [])
    stages = answers.generating(generators, file, inputs.prompts(file, maps or []))
    if calling.perform(opened, stages, dry_run, max_cost, json) and not json:
        output.say("Next: `pairjury sample` for people, `pairjury judge` for the judges.")


@app.command()
def verify(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="References: prompt_id, reference, and any verifier and tolerance."
        ),
    ],
    study: Folder = HERE,
    maps: Map = None,
    verifier: Annotated[
        Literal["exact", "numeric", "regex", "json_schema"] | None,
        typer.Option(help="For the rows that name none."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and store nothing.")] = False,
    json: Json = False,
) -> None:
    """Mark answers correct or wrong against references."""
    counts = verifying.verify(options.opened(study), file, maps or [], verifier, dry_run=dry_run)
    if json:
        return output.as_json({"answers": counts})
    if counts.empty:
        return output.say("These prompts have no answers yet.")
    output.frame("Answers verified, and nothing stored" if dry_run else "Answers verified", counts)
    if unknown := counts["unknown"].sum():
        output.say(
            f"Answers with no clear final value, which count as neither correct nor wrong: "
            f"{unknown:,}. Prompts that ask for the value in \\boxed{{}} leave fewer."
        )
    return None
