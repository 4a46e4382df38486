"""Label Studio's exports. A vote is what an annotator did with a control, never a task's data."""

import json
from functools import cache
from typing import Any

import pandas as pd

from annotate.formats import names
from annotate.formats.tools.records import Item, Rows

_PAIRWISE = "\0"  # marks a Pairwise control's column, until all of them are known
_TIE = "\1"
_WRAPPED = ('[{"selected":', '[{"rating":', '[{"number":')


def task(item: Item) -> Rows:
    """The task's data, and a column for each control that its annotator used."""
    taken = _spellings(*names.OF_VOTES, *names.OF_LABELS)
    data = {f"task_{k}" if names.squashed(k) in taken else k: v for k, v in item["data"].items()}
    data.setdefault("id", item.get("id"))
    if not item["annotations"]:
        yield "tasks that have no annotation"
    for annotation in item["annotations"] or []:
        if annotation.get("was_cancelled") or not annotation["result"]:
            yield "annotations that were skipped or are empty"
            continue
        person = annotation["completed_by"]
        row = data | {
            "annotator": person.get("email") or person["id"] if type(person) is dict else person,
            "seconds": annotation.get("lead_time"),
            "time": annotation.get("updated_at") or annotation.get("created_at"),
        }
        for result in annotation["result"]:
            kind, value = result["type"], result.get("value", {})
            if kind == "pairwise":
                row[_PAIRWISE + result["from_name"].strip()] = value["selected"]
            elif kind in ("choices", "textarea", "rating", "number"):
                given = value["text" if kind == "textarea" else kind]
                given = "\n".join(given) if type(given) is list else given
                row[result["from_name"].strip()] = given
                if kind == "choices" and given.lower() == "tie":
                    row[_TIE] = "tie"
        yield row


def flat(item: Item) -> Rows:
    """A row of the CSV or JSON-MIN export, where controls stand among the task's data."""
    row = {}
    for name, cell in item.items():
        if len(value := _control(cell)) == 1:
            [(kind, cell)] = value.items()
            row[_PAIRWISE + name if kind == "selected" else name] = cell
        else:
            # Whether a `winner` is the task's or the annotator's, its name must not settle.
            doubtful = names.squashed(name) in _spellings("winner", "judge")
            row[f"field_{name}" if doubtful else name] = cell
    if str(item.get("tie")).lower() == "tie":
        row[_TIE] = "tie"
    yield row


def with_winner(rows: pd.DataFrame) -> pd.DataFrame:
    """A project's only Pairwise control is the winner. Several keep their names, to choose from."""
    controls = [name for name in rows.columns if name.startswith(_PAIRWISE)]
    if len(controls) == 1 and _TIE in rows:  # Pairwise has no tie, so a choice beside it gives one
        rows[controls[0]] = rows[controls[0]].fillna(rows[_TIE])
    named = {name: name[1:] if len(controls) > 1 else "winner" for name in controls}
    taken = {name: f"task_{name}" for name in named.values()}
    return rows.drop(columns=_TIE, errors="ignore").rename(columns=named | taken)


@cache
def _spellings(*ours: str) -> set[str]:
    usual = names.OF_VOTES | names.OF_LABELS
    return {names.squashed(name) for our in ours for name in (our, *usual[our].split())}


def _control(cell: Any) -> Item:
    if isinstance(cell, list):
        cell = json.dumps(cell)
    return json.loads(cell)[0] if isinstance(cell, str) and cell.startswith(_WRAPPED) else {}
