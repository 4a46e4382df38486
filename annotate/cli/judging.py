"""Commands that call models."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from annotate.cli import calling, options, probing
from annotate.cli.calling import DryRun, Judges, MaxCost, Prompts, Repeats, Sample, Tags
from annotate.cli.options import HERE, Folder, Json, Map
lazy from annotate.cli import output
lazy from annotate.study import Study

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
    calling.perform(
        lambda watch: Study.open(study).judge(
            *names or (),
            sample=sample,
            tags=tags or (),
            prompts=prompts,
            repeats=repeats,
            one_order=one_order,
            screen=screen,
            max_cost=max_cost,
            dry_run=dry_run,
            watch=watch,
        ),
        json,
        "`pairjury judge` for every pair" if screen else "`pairjury audit`",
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
    calling.perform(
        lambda watch: Study.open(study).generate(
            file,
            *names or (),
            mapping=options.mapping(maps),
            max_cost=max_cost,
            dry_run=dry_run,
            watch=watch,
        ),
        json,
        "`pairjury sample` for people, `pairjury judge` for the judges",
    )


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
    counts = Study.open(study).verify(
        file, mapping=options.mapping(maps), verifier=verifier, dry_run=dry_run
    )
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
