"""The layouts of the gate and of a comparison between two runs."""

from collections.abc import Sequence
from textwrap import shorten

import pandas as pd

from analysis.orientation import winning_model
from analysis.wording import counted
from annotate.model.audits import Drift, Gated
from annotate.render import layout
from annotate.render.blocks import Block, Items, Section, Table, Text, Tone
from annotate.render.wording import MEASURES, figure, pick

MOST_CHANGED = 10
_LONG = 160
_TONES: dict[str, Tone] = {"pass": "good", "investigate": "warn", "block": "bad"}


def reasons(found: Gated) -> list[Block]:
    most = found.max_harmful_errors
    declared = (
        "The rule: a judge must agree with people on pairs and on the ranking, and have no "
        "confirmed fault that sways its verdicts. A family lift of "
        f"{100 * found.smallest_effect:g} points must be ruled out, and repeatable harmful "
        "verdicts may not outnumber their reverse beyond chance"
        + (f", or exceed {most:,}." if most is not None else ".")
    )
    blocks: list[Block] = [Text(declared, "quiet"), Items(found.reasons)]
    return blocks + ([Items(found.unchecked, "Not checked:")] if found.unchecked else [])


def gate(found: Gated) -> list[Section]:
    verdict = Text(f"Gate: {found.verdict}", _TONES[found.verdict])
    opening = Section("", [verdict, *reasons(found)])
    return [opening, *layout.harmful(found.harmful), *_notes(found.notes)]


def _notes(notes: Sequence[str]) -> list[Section]:
    return [Section("Notes", [Items(notes)])] if notes else []


def drift(found: Drift) -> list[Section]:
    sections = []
    for name, pairs in found.comparisons[["comparison", "pairs"]].to_numpy():
        shifts, estimates, setup, changed = (
            rows[rows["comparison"] == name]
            for rows in (found.shifts, found.estimates, found.fingerprints, found.changed)
        )
        common = counted(pairs, "common pair")
        blocks: list[Block] = [Text(f"No clear shift, on {common}.", "good")]
        if len(shifts):
            said = f"{counted(len(shifts), 'clear shift')}, on {common}:"
            blocks = [Text(said, "bad"), Items(list(shifts["sentence"]))]
        elif not pick(estimates, "changed_rate")["low"].count():
            blocks = [Text(f"Too little to test for a shift: {common}.", "warn")]
        blocks += [_setup(setup), _side_by_side(estimates), *_changed(changed)]
        sections.append(Section(name, blocks))
    return sections + _notes(found.notes)


def _setup(rows: pd.DataFrame) -> Block:
    differing = rows[rows["changed"].fillna(True)]
    if len(differing):
        shown = differing[["setting", "old", "new"]].fillna("not recorded")
        lines = [(name, *_differing(old, new)) for name, old, new in shown.to_numpy()]
        table = pd.DataFrame(lines, columns=["Setting", "Old", "New"])
        return Table("What changed in the set-up", table)
    same = f"The same in both: {', '.join(rows['setting'])}. " * bool(len(rows))
    unknown = "No fingerprint is on record. " * ("fingerprint" not in set(rows["setting"]))
    return Text(f"{same}{unknown}".strip(), "quiet")


def _differing(*texts: str) -> list[str]:
    """Long texts, such as rubrics, from a few words before the first that differs."""
    if max(map(len, texts)) <= _LONG:
        return list(texts)
    words = [text.split() for text in texts]
    same = next((n for n, two in enumerate(zip(*words, strict=False)) if two[0] != two[1]), None)
    start = max(0, (min(map(len, words)) if same is None else same) - 3)
    return ["... " * bool(start) + shorten(" ".join(w[start:]), _LONG) for w in words]


def _side_by_side(estimates: pd.DataFrame) -> Block:
    cells: dict[str, dict[str, str]] = {}
    for row in estimates.dropna(subset="estimate").to_dict("records"):
        name = MEASURES[row["measure"]].title + f": {row['subject']}" * (row["subject"] != "all")
        paired = row["rater"] == "change" and row["measure"] not in (
            "changed_rate",
            "reversed_rate",
        )
        # A change in a rate is written in points, like any other difference.
        written = figure(row | {"measure": "human_gap"}) if paired else figure(row)
        cells.setdefault(name, {})[row["rater"]] = written
    table = pd.DataFrame.from_dict(cells, orient="index").reindex(columns=["old", "new", "change"])
    table = table.fillna("-").set_axis(["Old", "New", "Change"], axis=1)
    note = (
        "Changes are paired, and in points. Intervals are 95%, each taken alone; a clear shift "
        "also holds after allowing for their number."
    )
    return Table("Side by side", table.rename_axis("Measure").reset_index(), notes=[note])


def _changed(rows: pd.DataFrame) -> list[Block]:
    if rows.empty:
        return []
    shown = rows.head(MOST_CHANGED)
    table = pd.DataFrame(
        {"Prompt": shown["prompt_id"], "Pair": shown["model_a"] + " vs " + shown["model_b"]}
        | {
            f"{run.title()} winner": winning_model(shown.assign(winner=shown[f"{run}_winner"]))
            for run in ("old", "new")
        }
    ).fillna("tie")
    return [Table(f"The largest of {counted(len(rows), 'change')}", table)]
