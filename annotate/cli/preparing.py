"""Commands that get a study ready."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from annotate.cli.options import HERE, By, Folder, Json
lazy from annotate.cli import output, screens
lazy from annotate.files import Files
lazy from annotate.render import summaries
lazy from annotate.study import Study

Annotators = Annotated[int | None, typer.Option(min=1, help="How many people will label.")]


app = typer.Typer()


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Start a study in a folder."""
    found = (folder / "study.db").exists()
    study = Study.create(folder)
    settings = study.settings_path
    if found and study.progress().step != "import":
        return output.say(f"This folder has a study, which had lost {settings}. Wrote that again.")
    output.say(f"Started a study. Its settings and instructions are in {settings}.")
    return output.say(
        "Next, in that folder: `pairjury import FILE`, or `pairjury serve` for the browser."
    )


@app.command()
def sample(
    pairs: Annotated[int, typer.Option(min=1, help="How many pairs to add to the sample.")],
    study: Folder = HERE,
    by: By = None,
    labels_per_pair: Annotated[
        int | None, typer.Option(min=1, help="[default: as in study.toml, at first 3]")
    ] = None,
    design: Annotated[
        Literal["full", "economical"],
        typer.Option(help="Economical: one label a pair, and a second where screening needs it."),
    ] = "full",
    annotators: Annotators = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    json: Json = False,
) -> None:
    """Draw pairs to label, by family pair and any tags."""
    opened = Study.open(study)
    drawn = opened.sample(
        pairs,
        by or (),
        labels_per_pair=labels_per_pair,
        design=design,
        annotators=annotators,
        seed=seed,
    )
    if json:
        return output.as_json(drawn)
    output.frame(drawn.summary, summaries.strata(drawn.strata))
    output.notes(drawn.notes)
    return screens.next_step(opened.status())


@app.command()
def plan(
    half_width: Annotated[
        float, typer.Option(help="The wanted 95% interval on a win rate: 0.05 is ±5 points.")
    ] = 0.05,
    study: Folder = HERE,
    judge: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A judge you will run. May be repeated."),
    ] = None,
    annotators: Annotators = None,
    models: Annotated[int | None, typer.Option(help="How many models are compared.")] = None,
    prompts: Annotated[int | None, typer.Option(help="How many prompts you have.")] = None,
    seconds: Annotated[float | None, typer.Option(help="Time for one label.")] = None,
    tie_share: Annotated[float | None, typer.Option(help="Share of labels that are ties.")] = None,
    agreement: Annotated[float | None, typer.Option(help="Two people's correlation.")] = None,
    judge_correlation: Annotated[
        float | None, typer.Option(help="The judges' correlation with a person.")
    ] = None,
    json: Json = False,
) -> None:
    """Say what a wanted interval takes, and what cannot be answered."""
    alone = study == HERE and not (study / "study.toml").exists()
    found = (Files.plan if alone else Study.open(study).plan)(
        half_width,
        judge or [],
        annotators=annotators,
        models=models,
        prompts=prompts,
        seconds=seconds,
        tie_share=tie_share,
        agreement=agreement,
        judge_correlation=judge_correlation,
    )
    (output.as_json if json else screens.plan)(found)
