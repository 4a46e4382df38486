"""Which of our tables a sheet is, once its columns have our names, or what it lacks to be one."""

from collections.abc import Mapping

import pandas as pd

from analysis import columns
from analysis.columns import TableError
from annotate.formats import names
from annotate.formats.cells import Sheet
from annotate.formats.verdicts import SKIP, options

_PROMPT_TAGS = {"category", "subcategory", "cluster", "topic", "dataset", "language", "turn"}


class UnrecognisedError(TableError):
    """The columns are those of no table."""


def kind_of(sheet: Sheet, headers: Mapping[str, str]) -> str:
    rows = sheet.rows
    has = set(rows.columns)
    asked = bool(has & {"prompt", "prompt_id"})
    if asked and {"model_a", "model_b"} <= has:
        texts = {"response_a", "response_b"} <= has
        if (
            texts
            and "winner" in has
            and "judge" not in has
            and columns.name(rows, "winner").isna().all()
        ):
            sheet.rows = rows.drop(columns="winner")
        elif "winner" in has:
            return "judgments" if "judge" in has else "labels"
        if "expected" in has:
            return "gold"
        if texts and not has & {"annotator", "judge"}:
            return "pairs"
    if asked and "model" in has and has & {"response", "words"}:
        return "responses"
    if {"model", "family"} <= has and not asked:
        return "models"
    if "prompt" in has and has <= {"prompt", "prompt_id"} | _PROMPT_TAGS:
        return "prompts"
    if has & names.OURS == {"prompt_id"} and len(has) > 1 and rows["prompt_id"].is_unique:
        sheet.notes.append(
            "Read as tags. If it holds answers or votes, rename its columns with --map THEIRS=OURS."
        )
        return "tags"
    raise UnrecognisedError(
        f"its columns ({', '.join(headers.values()):.300}) are none of the tables. {_advice(rows)}"
    )


def check_unused(rows: pd.DataFrame, kind: str) -> None:
    """Refuse a column that would change the results if it were read."""
    order = [name for name in rows.columns if names.ORDER.fullmatch(name)]
    if kind in ("labels", "judgments") and order:
        raise TableError(
            f"the column {order[0]} may say that the sides were swapped, but model_a must be the "
            "one shown first, and a winner of a must mean model_a. Once that is so, add "
            f"{options((name, SKIP) for name in order)}"
        )
    if kind == "responses" and columns.name(rows, "winner").notna().any():
        raise TableError(
            "its votes would be lost, since winner needs model_a and model_b. Put them in a file "
            "of their own, and read these answers with --map winner=skip"
        )


def _advice(rows: pd.DataFrame) -> str:
    has = set(rows.columns)
    other = [name for name in rows.columns if name not in names.OURS and name not in _PROMPT_TAGS]
    if has & {"model_a", "model_b", "winner"}:
        table, needed = "Labels and judgments", ["model_a", "model_b", "winner"]
    elif has & {"model", "response"}:
        table, needed = "Responses", ["model", "response"]
    elif "prompt" in has and len(other) > 1:
        return (
            "If there is a column of answers for each model, add "
            f"{options((name, 'response') for name in other[:20])}; "
            "or rename them with --map THEIRS=OURS."
        )
    else:
        return (
            "Responses need prompt, model, response; labels need prompt_id, model_a, model_b, "
            "winner (judgments also judge); models need model, family. Rename yours with "
            "--map THEIRS=OURS."
        )
    missing = ["prompt_id"] * (not has & {"prompt", "prompt_id"}) + [
        n for n in needed if n not in has
    ]
    if missing == ["model_a", "model_b"] and {"chosen", "rejected"} <= has:
        return (
            "Say which answer was on the left (a) and which on the right (b), such as "
            "--map chosen=response_a --map rejected=response_b"
        )
    theirs = other if len(other) == len(missing) else ["COLUMN"] * len(missing)
    advice = (
        f"{table} also need {', '.join(missing)}: add {options(zip(theirs, missing, strict=True))}"
    )
    return advice + " (once for each annotator's column, if there are several)" * (
        missing == ["winner"] and len(other) > 1
    )
