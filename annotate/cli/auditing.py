"""Commands that report on the judges, and act on what they show."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated, Literal

import typer

from annotate.cli import options
from annotate.cli.options import HERE, By, Encoding, Files, Folder, Json, Map, NoScreening
from annotate.model.errors import PairjuryError
lazy from annotate.cli import audit_screens, output
lazy from annotate.files import Files as ReadFiles
lazy from annotate.render import release
lazy from annotate.study import Study

GATE_CODES = {"pass": 0, "investigate": 3, "block": 4}
Reconcile = Annotated[
    Literal["mean", "strict"],
    typer.Option(help="Average the two orders, or count a win only when both agree."),
]
_RUN = "A file of judgments, or JUDGE, RUN or JUDGE@RUN."

app = typer.Typer()


@app.command()
def audit(
    files: Files = None,
    study: Folder = HERE,
    by: By = None,
    reconcile: Reconcile = "mean",
    no_screening: NoScreening = False,
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Add the regressions and the specification curve.")
    ] = False,
    details: Annotated[
        bool, typer.Option("--details", help="Also print what the report keeps folded.")
    ] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the report as one file.")
    ] = None,
    maps: Map = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Check the judges for bias, and against the humans."""
    with _source(files, study, maps, encoding) as source:
        report = source.report(
            by or (), reconcile=reconcile, screen=not no_screening, thorough=thorough, html=html
        )
    if json:
        return output.as_json(report.record())
    if html and not details:
        audit_screens.show(report.sections(findings_only=True))
        return output.heading(f"The whole report is in {html}.")
    audit_screens.show(report.sections(), folded=details)
    if not details and len(report.evidence.judgments):
        # By now the findings have scrolled out of sight.
        output.heading(report.summary)
        output.say("For more: --html FILE, --details, --by TAG, --thorough.")
    return None


@app.command()
def pick(
    files: Files = None,
    study: Folder = HERE,
    pairs: Annotated[int, typer.Option(min=1, help="The most pairs to take.")] = 50,
    labels_per_pair: Annotated[
        int | None, typer.Option(min=1, max=1000, help="Default: the study's setting.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List them, and send none.")] = False,
    file: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="With files and no study: where to write the pairs."),
    ] = None,
    maps: Map = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Send people the pairs that judges contest.

    Those are the pairs on which judges flip, split or contradict a verifier.
    """
    if files:
        with options.read(files, maps, encoding) as found:
            picked = found.pick(pairs, file=None if dry_run else file)
    elif file:
        raise PairjuryError("-o is for files. A study's picked pairs go to its queue.")
    else:
        picked = Study.open(study).pick(pairs, labels_per_pair=labels_per_pair, dry_run=dry_run)
    if json:
        return output.as_json({"pairs": picked.pairs})
    output.say(picked.summary)
    if files and not file:
        output.say("-o FILE writes them with their texts.")
    listed = picked.pairs[["prompt_id", "why"]].set_axis(["Prompt", "Why"], axis=1)
    return output.frame("The worst first", listed)


@app.command()
def gate(
    files: Files = None,
    study: Folder = HERE,
    judge: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Gate only this one. May be repeated.")
    ] = None,
    smallest_effect: Annotated[
        float | None, typer.Option(help="With files: the family lift to rule out, such as 0.05.")
    ] = None,
    max_harmful_errors: Annotated[
        int | None, typer.Option(min=0, help="With files: block past this many harmful verdicts.")
    ] = None,
    maps: Map = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Apply the declared rule. Exits 0 to pass, 3 to investigate and 4 to block."""
    if files:
        with options.read(files, maps, encoding) as read:
            found = read.gate(
                judge or (), smallest_effect=smallest_effect, max_harmful_errors=max_harmful_errors
            )
    elif smallest_effect is None and max_harmful_errors is None:
        found = Study.open(study).gate(judge or ())
    else:
        raise PairjuryError(
            f"A study's rule is the one under [gate] in {Study.open(study).settings_path}. Change "
            "it there, where a late change is put on record."
        )
    if json:
        output.as_json(found)
    else:
        audit_screens.show(release.gate(found))
    raise typer.Exit(GATE_CODES[found.verdict])


@app.command()
def compare(
    old: Annotated[str, typer.Argument(metavar="OLD", help=_RUN)],
    new: Annotated[str, typer.Argument(metavar="NEW", help=_RUN)],
    files: Files = None,
    study: Folder = HERE,
    anchor: Annotated[
        str | None, typer.Option(metavar="TAG[=VALUE]", help="Only the prompts with this tag.")
    ] = None,
    reconcile: Reconcile = "mean",
    maps: Map = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Set two judge runs side by side, on the pairs that both judged."""
    missing = [name for name in (old, new) if not Path(name).is_file()]
    if files or (not missing and study == HERE):
        with options.read(files or [], maps, encoding) as read:
            found = read.compare(old, new, anchor=anchor, reconcile=reconcile)
    elif len(missing) == 1 and study == HERE and not Path("study.toml").is_file():
        raise PairjuryError(f"There is no file {missing[0]}, and no study here with such a run.")
    else:
        found = Study.open(study).compare(
            old,
            new,
            anchor=anchor,
            reconcile=reconcile,
            mapping=options.mapping(maps),
            encoding=encoding,
        )
    if json:
        return output.as_json(found)
    return audit_screens.show(release.drift(found))


def _source(
    files: list[Path] | None, study: Path, maps: list[str] | None, encoding: str | None
) -> AbstractContextManager[ReadFiles | Study]:
    return options.read(files, maps, encoding) if files else nullcontext(Study.open(study))
