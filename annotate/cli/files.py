"""Commands that move files into and out of a study."""

from operator import attrgetter
from pathlib import Path
from typing import Annotated, Literal

import typer

from annotate.cli import options
from annotate.cli.options import HERE, Encoding, Folder, Json, Map
lazy from annotate.cli import output, screens
lazy from annotate.errors import PairjuryError
lazy from annotate.formats import reading, writing
lazy from annotate.study import exporting, importing
lazy from annotate.study.labelling import workbooks
lazy from annotate.study.progress import progress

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
    """Import responses, models, labels, judgments or workbooks."""
    opened = options.opened(study)
    found = reading.read_files(files, reading.parse_mapping(maps or []), encoding)
    report = importing.store(opened, found, repeats=repeats, dry_run=dry_run)
    if json:
        return output.as_json({"files": report, "stored": not dry_run})
    counts = ["new", "present", "replaced"]
    if any(file.older for file in report):
        counts.append("older")
    output.table(
        ["File", "Read as", "Table", *map(str.title, counts), "Tags"],
        [
            (Path(r.file).name, r.format, r.table, *attrgetter(*counts)(r), ", ".join(r.tags))
            for r in report
        ],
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
    if masked := [answer for file in report for answer in file.masked]:
        output.heading(f"Answers that name their maker, masked for raters: {len(masked):,}")
        output.table(["Prompt", "Model", "As shown"], [list(answer.values()) for answer in masked])
    notes = [f"{Path(file.file).name}: {note}" for file in report for note in file.notes]
    output.notes(notes + ["This was a dry run: nothing was stored."] * dry_run)
    return None if dry_run else screens.next_step(progress(opened))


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
    results = options.opened(study).results()
    rows = exporting.write(results, table, file, texts=texts, pseudonymise=pseudonymise)
    output.say(f"Wrote {len(rows):,} rows to {file}.")
    if table == "preferences":
        output.say(exporting.left_out(results, rows))
        if file.suffix.lower() == ".csv":
            output.say(
                "Train on .jsonl or .parquet: CSV puts an apostrophe before text such as - item."
            )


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
    opened = options.opened(study)
    paths = {name: folder / workbooks.file_name(name) for name in names}
    if len({path.name.lower() for path in paths.values()}) < len(paths):
        raise PairjuryError("Two of these names give one file name. Write them to two folders.")
    if there := [path for path in paths.values() if path.exists()]:
        raise PairjuryError(f"{there[0]} exists and may hold answers. Import it, then move it.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, path in paths.items():
        count = workbooks.deal(opened, name, pairs, days)
        writing.write_atomically(path, workbooks.content(opened, name))
        output.say(f"Wrote {count:,} pairs for {name} to {path}.")
    output.say(f"They are reserved for {days} days. Read them back with `pairjury import FILE`.")
