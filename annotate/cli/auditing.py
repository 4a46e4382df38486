"""Commands that report on the judges, and act on what they show."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from annotate.cli import options
from annotate.cli.options import HERE, By, Encoding, Files, Folder, Json, Map, NoScreening
from annotate.errors import PairjuryError
lazy from annotate.cli import audit_screens, output
lazy from annotate.formats import exports, outputs
lazy from annotate.render import release
lazy from annotate.study.audits import comparing, gating, picking
lazy from annotate.study.audits.evidence import Asked, Evidence
lazy from annotate.study.audits.reports import Report
lazy from annotate.study.study import Study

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
    # `--html verdicts.csv labels.csv` would otherwise write over the verdicts.
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise PairjuryError(f"--html names the file to write, so end it in .html, not {html.name}.")
    evidence, opened = _evidence(files, study, maps, encoding)
    report = Report(evidence, Asked(tuple(by or ()), reconcile, not no_screening, thorough), opened)
    if html:
        _write(html, report.html(), files, evidence)
    if json:
        return output.as_json(report.record())
    if html and not details:
        audit_screens.show(report.sections(findings_only=True))
        return output.heading(f"The whole report is in {html}.")
    audit_screens.show(report.sections(), folded=details)
    if not details and len(evidence.judgments):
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
    evidence, opened = _evidence(files, study, maps, encoding)
    if opened and file:
        raise PairjuryError("-o is for files. A study's picked pairs go to its queue.")
    if opened:
        chosen = picking.pick(opened, evidence, pairs, labels_per_pair, dry_run=dry_run)
        said = picking.outcome(evidence, chosen, dry_run=dry_run)
    else:
        chosen = picking.listing(evidence, pairs)
        said = f"Contested pairs taken: {len(chosen):,}. -o FILE writes them with their texts."
        if file and not dry_run:
            _write(file, exports.encoded(chosen, file.suffix), files, evidence)
            said = f"Wrote {len(chosen):,} contested pairs to {file}."
    if json:
        return output.as_json({"pairs": chosen})
    output.say(said)
    listed = chosen[["prompt_id", "why"]].set_axis(["Prompt", "Why"], axis=1)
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
    evidence, opened = _evidence(files, study, maps, encoding)
    found = gating.gate(
        evidence, gating.rule(opened, smallest_effect, max_harmful_errors), judge or ()
    )
    if json:
        output.as_json(found)
    else:
        audit_screens.show(release.gate(found))
    raise typer.Exit(gating.EXIT_CODES[found.verdict])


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
    read = {
        name: options.tables([Path(name)], maps, encoding)
        for name in (old, new)
        if Path(name).is_file()
    }
    others = options.tables(files or [], maps, encoding)
    if others or (old in read and new in read and study == HERE):
        evidence = comparing.setting(others, [t for found in read.values() for t in found])
    elif len(read) == 1 and study == HERE and not Path("study.toml").is_file():
        missing = new if old in read else old
        raise PairjuryError(f"There is no file {missing}, and no study here with such a run.")
    else:
        evidence = options.opened(study).results().evidence
    before, after = (
        Evidence.of_files(read[name]).judgments
        if name in read
        else comparing.named(evidence.judgments, name)
        for name in (old, new)
    )
    found = comparing.compare(before, after, evidence, anchor, reconcile)
    if json:
        return output.as_json(found)
    return audit_screens.show(release.drift(found))


def _write(path: Path, content: bytes, files: list[Path] | None, evidence: Evidence) -> None:
    if files:
        outputs.write(path, content, [str(file.expanduser().resolve()) for file in files])
    else:
        outputs.write(path, content, evidence.sources["name"], set(evidence.sources["sha256"]))


def _evidence(
    files: list[Path] | None, study: Path, maps: list[str] | None, encoding: str | None
) -> tuple[Evidence, Study | None]:
    if files:
        return Evidence.of_files(options.tables(files, maps, encoding)), None
    opened = options.opened(study)
    return opened.results().evidence, opened
