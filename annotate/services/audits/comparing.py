"""Set two judge runs side by side, and say what else differed between them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

import analysis
from analysis import tables
from analysis.wording import counted, listed
from annotate.formats import identities, reading
from annotate.formats.reading import Table
from annotate.model.audits import ANSWER, Drift, Evidence
from annotate.model.errors import PairjuryError, about
from annotate.services.audits import files
from annotate.services.audits.files import answers_in

_SETUP = ("provider", "model", "served_model", "fingerprint", "revision", "decoding", "rubric")
_YES = ("true", "yes", "1")


def named(judgments: pd.DataFrame, name: str) -> pd.DataFrame:
    """The judgments of `JUDGE@RUN`, of a judge, or of a run. The start of a run's name will do."""
    if judgments.empty:
        raise PairjuryError(f"There is no file {name}, and the study has no judgments.")
    runs = judgments[["judge", "run"]].drop_duplicates()
    full = runs["judge"] + "@" + runs["run"]
    for fits in (
        (full == name) | (runs["judge"] + " (" + runs["run"] + ")" == name),
        runs["judge"] == name,
        runs["run"] == name,
        full.str.startswith(name) & (runs["judge"].str.len() + 1 < len(name)),
    ):
        if fits.any():
            return judgments.merge(runs[fits])
    raise PairjuryError(
        f"{name} is no file, judge or run. Name one of these: {', '.join(_names(runs)[:30])}."
    )


def setting(others: Sequence[Table], runs: Sequence[Table]) -> Evidence:
    """Labels, families and tags from all the files. The two runs may differ, so they stay apart."""
    apart = (
        replace(t, rows=t.rows.assign(run=t.name + t.rows["run"])) if t.kind == "judgments" else t
        for t in runs
    )
    return files.evidence([*others, *apart])


def read_runs(
    names: Sequence[str], mapping: Mapping[str, str] | None, encoding: str | None
) -> dict[str, list[Table]]:
    """The tables of those names that are files, with one spelling for what they share."""
    paths = [name for name in dict.fromkeys(names) if Path(name).is_file()]
    found = identities.unified(reading.read_files(paths, mapping, encoding))
    return {name: [t for t in found if t.path == Path(name).resolve()] for name in paths}


def of_runs(
    old: str, new: str, read: Mapping[str, Sequence[Table]], evidence: Evidence, **options: Any
) -> Drift:
    """Each is the name of one of the files that were `read`, or of a run in the evidence."""
    before, after = (
        files.evidence(read[name]).judgments if name in read else named(evidence.judgments, name)
        for name in (old, new)
    )
    found = compare(before, after, evidence, **options)
    notes = [
        f"{t.file_name}: {note}" for tables in read.values() for t in tables for note in t.notes
    ]
    return replace(found, notes=(*found.notes, *notes))


def compare(
    old: pd.DataFrame,
    new: pd.DataFrame,
    evidence: Evidence,
    anchor: str | None = None,
    reconcile: str = "mean",
) -> Drift:
    """One run with one run, or each judge with its namesake. `evidence` gives labels and tags."""
    notes = []
    if anchor:
        prompts = _anchored(anchor, [old, new, evidence.labels, evidence.responses])
        old, new = (rows[rows["prompt_id"].isin(prompts)] for rows in (old, new))
        if old.empty or new.empty:
            raise PairjuryError(f"One of the two runs has no verdict on a prompt with {anchor}.")
        notes.append(f"Only the anchor set is compared: the prompts tagged {anchor}.")
    if rewritten := _rewritten(old, new):
        old, new = (rows[~rows["prompt_id"].isin(rewritten)] for rows in (old, new))
        if old.empty or new.empty:
            raise PairjuryError("The answers' texts differ, so the two runs share no pair.")
        notes.append(
            f"Left out, since an answer's text differs between the runs: "
            f"{counted(len(rewritten), 'prompt')} ({listed(rewritten)})."
        )
    parts: dict[str, list[pd.DataFrame]] = {}
    for before, after in _matched(old, new, notes):
        [was], [now] = _names(before), _names(after)
        title = was if was == now else f"{was} to {now}"
        with about(title):
            found = analysis.compare(
                before,
                after,
                evidence.labels,
                evidence.models,
                reconcile=reconcile,
                **evidence.rules,
            )
        made = {
            "comparisons": pd.DataFrame({"old": [was], "new": now, "pairs": found.pairs}),
            "shifts": pd.DataFrame({"sentence": list(found.shifts)}, dtype="str"),
            "estimates": found.estimates,
            "fingerprints": _fingerprints(before, after, evidence),
            "changed": found.changed,
        }
        for name, rows in made.items():
            parts.setdefault(name, []).append(rows.assign(comparison=title))
        notes += found.notes
    joined = {name: pd.concat(rows, ignore_index=True) for name, rows in parts.items()}
    return Drift(**joined, notes=tuple(dict.fromkeys(notes)))


def _names(judgments: pd.DataFrame) -> list[str]:
    runs = judgments[["judge", "run"]].drop_duplicates().to_numpy()
    return sorted(f"{judge}@{run}" if run else judge for judge, run in runs)


def _matched(
    old: pd.DataFrame, new: pd.DataFrame, notes: list[str]
) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    for side, rows in (("OLD", old), ("NEW", new)):
        if len(names := _names(rows)) > rows["judge"].nunique():
            raise PairjuryError(
                f"{side} holds several runs of a judge. Name one of {', '.join(names[:30])}."
            )
    before, after = set(old["judge"]), set(new["judge"])
    if len(before) == len(after) == 1:
        return [(old, new)]
    if not before & after:
        raise PairjuryError(
            f"OLD holds {listed(before)} and NEW holds {listed(after)}, so it is not clear what "
            "to compare. Name two judges, and list the files after them."
        )
    if before ^ after:
        notes.append(f"Left out, as they are on one side only: {listed(before ^ after)}.")
    if len(before & after) > 1:
        notes.append(
            "Each judge's shifts are tested apart, with no allowance for the other judges."
        )
    return [(old[old["judge"] == j], new[new["judge"] == j]) for j in sorted(before & after)]


def _anchored(anchor: str, sources: Sequence[pd.DataFrame]) -> pd.Index:
    """The prompts with `TAG=VALUE`, or with a TAG that says yes."""
    tags = pd.concat(tables.tags(rows) for rows in sources if len(rows)).groupby(level=0).first()
    tag, _, value = anchor.partition("=")
    if tag not in tags:
        raise PairjuryError(f"There is no tag {tag!r}. The tags here: {listed(tags) or 'none'}.")
    fits = tags[tag] == value if value else tags[tag].str.lower().isin(_YES)
    if not fits.any():
        raise PairjuryError(
            f"No prompt is tagged {anchor}. Write {tag}=VALUE with one of "
            f"{listed(tags[tag].dropna())}."
        )
    return tags.index[fits]


def _rewritten(old: pd.DataFrame, new: pd.DataFrame) -> set[str]:
    """The prompts on which the runs saw different texts under one name. Only files can have any."""
    before, after = answers_in(old), answers_in(new)
    if not (before and after):
        return set()
    both = pd.concat(before).merge(pd.concat(after), on=ANSWER)
    return set(both.loc[both["response_x"] != both["response_y"], "prompt_id"])


def _fingerprints(old: pd.DataFrame, new: pd.DataFrame, evidence: Evidence) -> pd.DataFrame:
    """Each setting that is on record for either run. `changed` is null unless it is for both."""
    before, after = _setup(old, evidence), _setup(new, evidence)
    rows = pd.DataFrame(
        [(name, before.get(name), after.get(name)) for name in _SETUP if name in before | after],
        columns=["setting", "old", "new"],
        dtype="string",
    )
    return rows.assign(changed=rows["old"] != rows["new"])


def _setup(judgments: pd.DataFrame, evidence: Evidence) -> dict[str, str]:
    """From the study's record of the run, or else from columns of its file."""
    recorded = evidence.runs.merge(judgments[["judge", "run"]].head(1))
    rows = recorded if len(recorded) else judgments
    seen = {name: sorted(map(str, rows[name].dropna().unique())) for name in _SETUP if name in rows}
    return {name: ", ".join(values) for name, values in seen.items() if values}
