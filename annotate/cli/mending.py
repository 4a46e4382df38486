"""Commands that mend a mistake."""

from typing import Annotated, Literal

import typer

from annotate.cli.options import HERE, Folder, Json
from annotate.model.vocabulary import Named
lazy from annotate.cli import output
lazy from annotate.model.results import Change
lazy from annotate.render import summaries
lazy from annotate.study import Study

DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what it would affect, and stop.")]

app = typer.Typer()


@app.command()
def undo(
    action: Annotated[str | None, typer.Argument(metavar="[ID | last]")] = None,
    study: Folder = HERE,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Take back an import, draw, pick or renaming. Alone, it lists them."""
    if action is not None:
        return _show(Study.open(study).undo(_chosen(action), dry_run=dry_run), json)
    actions = Study.open(study).undo()
    if json:
        return output.as_json({"actions": actions})
    if actions.empty:
        return output.say("There is nothing to undo.")
    output.frame("What can be taken back, the newest first", summaries.actions(actions))
    return output.say(
        "Take one back with `pairjury undo ID`. --dry-run shows what that would affect."
    )


def _chosen(action: str) -> int | Literal["last"]:
    if action.lower() == "last":
        return "last"
    if not action.isdecimal():
        raise typer.BadParameter("give a number from `pairjury undo`, or last", param_hint="ID")
    return int(action)


@app.command()
def rename(
    kind: Annotated[Named, typer.Argument(metavar="model|family|annotator")],
    old: Annotated[str, typer.Argument(metavar="OLD")],
    new: Annotated[str, typer.Argument(metavar="NEW")],
    study: Folder = HERE,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Rename a model, family or annotator, or merge it into another."""
    _show(Study.open(study).rename(kind, old, new, dry_run=dry_run), json)


def _show(change: Change, json: bool) -> None:
    if json:
        return output.as_json(change)
    output.say(change.summary)
    output.frame("What changes", summaries.affected(change.affected))
    dry_run = [] if change.stored else ["This was a dry run: nothing was changed."]
    return output.notes(change.notes + dry_run)
