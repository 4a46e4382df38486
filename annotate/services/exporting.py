"""The tables that a study can be exported as."""

from pathlib import Path

import pandas as pd

from analysis import tables
from annotate.formats import conversations, exports, outputs
from annotate.model.audits import ANSWER
from annotate.model.card import CROWD_PREFIX
from annotate.model.errors import PairjuryError
from annotate.model.messages import Role
from annotate.model.results import EXPORTS, Exported
from annotate.model.vocabulary import Purpose
from annotate.services.erasing import personal_tags
from annotate.services.results import Results
from annotate.store import catalogue, labels, people, runs, sources


def table(
    results: Results, name: str, *, texts: bool = False, pseudonymise: bool = False
) -> pd.DataFrame:
    if name not in EXPORTS:
        raise PairjuryError(f"There is no table {name!r}. Export one of {', '.join(EXPORTS)}.")
    rows: pd.DataFrame
    match name:
        case "preferences":
            return _preferences(results)
        case "payments":
            rows = _payments(results)
        case "attempts":
            with results.store.read() as db:
                rows = runs.attempts(db)
        case _:
            rows = getattr(results, name)
    if texts and set(tables.PAIR) <= set(rows.columns):
        rows = _with_texts(results, rows)
    if pseudonymise:
        rows = _pseudonymised(results, name, rows)
    return rows.drop(columns="about_person") if name == "decisions" else rows


def write(results: Results, name: str, path: Path, **choices: bool) -> Exported:
    """An earlier export is replaced, but never an input."""
    rows, notes = table(results, name, **choices), []
    with results.store.read() as db:
        read = sources.ever_read(db)
    outputs.write(path, exports.encoded(rows, path.suffix), read)
    if name == "preferences":
        notes.append(_left_out(results, rows))
        if path.suffix.lower() == ".csv":
            notes.append(
                "Train on .jsonl or .parquet: CSV puts an apostrophe before text such as - item."
            )
    return Exported(len(rows), notes)


def _left_out(results: Results, preferences: pd.DataFrame) -> str:
    winner = results.consensus["winner"]
    ties, unresolved = (winner == "tie").sum(), winner.isna().sum()
    textless = len(winner) - len(preferences) - ties - unresolved
    return (
        f"Pairs left out: {ties:,} tied, {unresolved:,} unresolved, {textless:,} without two "
        "different texts."
    )


def _with_texts(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """The word counts tell an empty answer from an unknown one, which CSV cannot."""
    with results.store.read() as db:
        answers = catalogue.compared(db, *ANSWER, "prompt", "response", "words")
    answers = answers.sort_values("words").drop_duplicates(ANSWER).set_index(ANSWER)
    keys = {side: ["prompt_id", f"model_{side}", f"variant_{side}"] for side in "ab"}
    a, b = (
        answers.reindex(pd.MultiIndex.from_frame(rows[keys[s]])).set_axis(rows.index) for s in "ab"
    )
    return rows.assign(
        prompt=a["prompt"].fillna(b["prompt"]),
        response_a=a["response"],
        response_b=b["response"],
        words_a=a["words"],
        words_b=b["words"],
    )


def _preferences(results: Results) -> pd.DataFrame:
    """TRL's preference type. One conversation makes all rows conversational, as it takes no mix."""
    consensus = results.consensus
    rows = _with_texts(results, consensus[consensus["winner"].isin(["a", "b"])])
    first, a, b = rows["winner"] == "a", rows["response_a"], rows["response_b"]
    found = rows[["prompt"]].assign(chosen=a.where(first, b), rejected=b.where(first, a))
    found = found[a != b].dropna().reset_index(drop=True)
    said = [conversations.in_prompt(prompt) for prompt in found["prompt"]]
    if not any(said):
        return found
    chats = [
        conversations.alternating(turns or [conversations.spoken(Role.USER, prompt)], *answers)
        for turns, (prompt, *answers) in zip(said, found.to_numpy(), strict=True)
    ]
    return pd.DataFrame(chats, columns=found.columns).map(conversations.written)


def _payments(results: Results) -> pd.DataFrame:
    """Practice, hidden checks, and labels that an undo or a merge set aside are work too."""
    history = results.stored_labels
    given = history["given_here"] & (history["purpose"] != Purpose.FIRST_LOOK)
    done = history[history["stands"] | given].sort_values("stands", kind="stable")
    done = done.drop_duplicates(["pair_id", "person_id", "purpose"], keep="last")
    practice = done[done["purpose"] == Purpose.PRACTICE]
    work = done.groupby("annotator").agg(
        labels=("winner", "size"), seconds=("seconds", "sum"), last_label=("time", "max")
    )
    right = (practice["winner"] == practice["expected"]).groupby(practice["annotator"]).mean()
    screening = results.annotators.set_index("annotator")[["status", "reason", "gold_accuracy"]]
    with results.store.read() as db:
        consented = people.everyone(db).set_index("name")["consented"].sort_index()
    rows = pd.concat([work, right.rename("practice_accuracy"), screening], axis=1)
    rows = rows.reindex(consented.index).assign(consented=labels.times(consented))
    rows["labels"] = rows["labels"].fillna(0).astype(int)
    rows.insert(1, "minutes", (rows.pop("seconds").fillna(0) / 60).round(1))
    ids = consented.index.str.removeprefix(CROWD_PREFIX).where(consented.notna())
    rows.insert(0, "participant_id", ids)
    return rows[(rows["labels"] > 0) | rows["consented"].notna()].reset_index(names="annotator")


def _pseudonymised(results: Results, name: str, rows: pd.DataFrame) -> pd.DataFrame:
    """A person keeps their number in every export. Free text goes, as people sign it."""
    with results.store.read() as db:
        everyone = people.everyone(db)[["name", "id"]].to_numpy()
    aliases = {who: f"annotator-{number:03}" for who, number in everyone}
    named = [c for c in ("annotator", "lead", "adjudicator") if c in rows]
    rows = rows.assign(**{c: rows[c].map(aliases).astype("str") for c in named})
    if name == "decisions":
        rows["subject"] = rows["subject"].mask(rows["about_person"], rows["subject"].map(aliases))
        return rows.drop(columns="reason")
    if "prompt_id" in rows and name != "attempts":
        personal = personal_tags(results.tags, results.history)
        tags = [f"tag_{tag}" if f"tag_{tag}" in rows else tag for tag in personal]
        rows = rows.drop(columns=tags, errors="ignore")
    return rows.drop(columns=["note", "participant_id"], errors="ignore")
