"""Commands that move files into and out of a study."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from annotate.cli import options
from annotate.cli.options import HERE, Encoding, Folder, Json, Map
lazy from annotate.cli import output, screens
lazy from annotate.formats import reading
lazy from annotate.study import Study

Export = Literal[
    "consensus",
    "labels",
    "judgments",
    "joined",
    "layered",
    "preferences",
    "responses",
    "models",
    "annotators",
    "payments",
    "history",
    "decisions",
    "attempts",
]


app = typer.Typer()


@app.command("import")
def import_files(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    study: Folder = HERE,
    maps: Map = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check, and store nothing.")] = False,
    repeats: Annotated[
        Literal["same", "new"] | None,
        typer.Option(help="What anonymous votes are that equal stored ones or another file's."),
    ] = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Import responses, models, tags, labels, judgments or workbooks."""
    opened = Study.open(study)
    found = reading.read_files(files, options.mapping(maps), encoding)
    report = opened.import_files(*found, repeats=repeats, dry_run=dry_run)
    if json:
        return output.as_json({"files": report, "stored": not dry_run})
    report["file"] = [Path(name).name for name in report["file"]]
    counts = ["new", "present", "replaced", *(["older"] if report["older"].any() else [])]
    listed = report[["file", "format", "table", *counts]].assign(tags=report["tags"].map(", ".join))
    output.table(
        ["File", "Read as", *map(str.title, listed.columns[2:])], listed.to_numpy().tolist()
    )
    for table in found if dry_run else []:
        # On its side, since a terminal has more lines than columns.
        rows = (
            table.preview(18)
            .head(3)
            .reset_index(drop=True)
            .T.rename(columns=lambda n: f"Row {n + 1}")
        )
        output.frame(f"How {Path(table.name).name} was read", rows.reset_index(names="Column"))
    if masked := [answer for answers in report["masked"] for answer in answers]:
        output.heading(f"Answers that name their maker, masked for raters: {len(masked):,}")
        output.table(["Prompt", "Model", "As shown"], [list(answer.values()) for answer in masked])
    notes = [
        f"{file}: {note}" for file, said in report[["file", "notes"]].to_numpy() for note in said
    ]
    if dry_run:
        return output.notes([*notes, "This was a dry run: nothing was stored."])
    output.notes(notes)
    return screens.next_step(opened.progress())


@app.command()
def export(
    table: Export,
    file: Annotated[
        Path, typer.Option("--output", "-o", help="A .csv, .jsonl, .parquet, .xlsx or .json file.")
    ],
    study: Folder = HERE,
    texts: Annotated[
        bool, typer.Option("--texts", help="Add the prompt and both answers to each pair's row.")
    ] = False,
    pseudonymise: Annotated[
        bool, typer.Option("--pseudonymise", help="Number the people, and leave out their notes.")
    ] = False,
) -> None:
    """Write a table to a file."""
    written = Study.open(study).export(table, file, texts=texts, pseudonymise=pseudonymise)
    for sentence in (f"Wrote {written.rows:,} rows to {file}.", *written.notes):
        output.say(sentence)


@app.command()
def workbook(
    names: Annotated[list[str], typer.Argument(metavar="NAME...")],
    study: Folder = HERE,
    folder: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Where to write the workbooks.")
    ] = HERE,
    pairs: Annotated[int, typer.Option(min=1, max=2000, help="Pairs in each workbook.")] = 50,
    days: Annotated[int, typer.Option(min=1, max=365, help="How long they are reserved.")] = 14,
) -> None:
    """Write blinded Excel workbooks for people who label offline."""
    written = Study.open(study).workbook(*names, folder=folder, pairs=pairs, days=days)
    for name, count, path in written.to_numpy():
        output.say(f"Wrote {count:,} pairs for {name} to {path}.")
    output.say(f"They are reserved for {days} days. Read them back with `pairjury import FILE`.")
