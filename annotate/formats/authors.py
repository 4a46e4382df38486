"""Answers that their model's name does not identify, which get a variant made from their text."""

import pandas as pd

from analysis import columns
from annotate.formats.cells import Sheet, hashes

UNKNOWN_MODEL = "unknown"


def name_unnamed(sheet: Sheet) -> None:
    """Answers without authors are told apart by their text, whichever side it was on."""
    rows = sheet.rows
    if "model_a" in rows or "model_b" in rows:
        return
    for side in "ab":
        rows = rows.assign(**{f"model_{side}": UNKNOWN_MODEL})
        rows[f"variant_{side}"] = _variants(rows[f"response_{side}"].fillna(""))
    twins = rows["variant_a"] == rows["variant_b"]
    sheet.rows = rows.assign(variant_b=rows["variant_b"].mask(twins, rows["variant_b"] + "-2"))
    sheet.notes.append(
        "No column names the models, so there are no results by model. If two do, add "
        "--map THEIRS=model_a --map THEIRS=model_b."
    )


def tell_apart(sheet: Sheet) -> None:
    """In other tools' files a model may answer a prompt twice, or even meet itself."""
    rows = sheet.rows
    if not {"model_a", "model_b"} <= set(rows.columns) or {"variant_a", "variant_b"} & set(rows):
        return
    prompt = "prompt_id" if "prompt_id" in rows else "prompt"
    asked = {name: columns.name(rows, name) for name in (prompt, "turn")}
    sides = []
    for side in "ab":
        text, model = columns.text(rows, f"response_{side}"), columns.name(rows, f"model_{side}")
        answers = pd.DataFrame(asked | {"model": model, "hash": _variants(text)})
        sides.append(answers.reset_index(drop=True))
    both = pd.concat(sides).sort_index(kind="stable")
    # None is the main answer, or the order of the rows would decide which votes count.
    texts = both.groupby([*asked, "model"], dropna=False)["hash"].transform("nunique")
    a, b = both["hash"].where(texts > 1).fillna("").to_numpy().reshape(-1, 2).T
    if count := ((a != "") | (b != "")).sum():
        sheet.rows = rows.assign(variant_a=a, variant_b=b)
        sheet.notes.append(
            f"Rows with one of a model's several answers to a prompt, kept as variants: {count:,}."
        )
    itself = (rows["model_a"] == rows["model_b"]) & (a == b)
    sheet.leave_out(itself, "rows with one model on both sides, and no two different answers")


def _variants(texts: pd.Series[str]) -> pd.Series[str]:
    return hashes(texts).str[:12]
