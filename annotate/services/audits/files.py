"""The evidence in files alone, without a study."""

from collections.abc import Sequence

import pandas as pd

from analysis.families import check_spellings
from analysis.wording import listed
from annotate.formats import combining, reading
from annotate.model.audits import ANSWER, Evidence
from annotate.model.errors import about

_UNUSED = "Not used: it holds no judgments, labels, responses or models."


def evidence(found: Sequence[reading.Table]) -> Evidence:
    combining.require(found, "judgments")
    kinds = ("judgments", "labels", "responses", "models")
    judgments, labels, responses, models = (combining.combined(found, kind) for kind in kinds)
    if len(models):
        with about(listed(table.name for table in found if table.kind == "models")):
            check_spellings(dict(models[["model", "family"]].dropna().to_numpy().tolist()))
    if inline := [*answers_in(judgments), *answers_in(labels)]:
        # An answer's first text stands, and its other columns come from whichever row has them.
        responses = pd.concat([responses, *inline]).groupby(ANSWER, as_index=False).first()
    sources = pd.DataFrame([(t.file_name, t.sha256) for t in found], columns=["name", "sha256"])
    notes = [f"{table.file_name}: {note}" for table in found for note in table.notes]
    used = (*kinds, "prompts", "tags")
    notes += [f"{table.file_name}: {_UNUSED}" for table in found if table.kind not in used]
    return Evidence(judgments, labels, responses, models, sources, notes=tuple(notes))


def answers_in(pairs: pd.DataFrame) -> list[pd.DataFrame]:
    """The answers whose texts stand in the rows of a table of pairs, for each side."""
    found = []
    for side in "ab":
        names = {f"{name}_{side}": name for name in ("model", "variant", "response")}
        if f"response_{side}" in pairs:
            rows = pairs.filter(["prompt_id", "prompt", *names]).rename(columns=names)
            found.append(rows.dropna(subset="response").drop_duplicates(ANSWER))
    return found
