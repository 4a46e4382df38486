"""The tables that a study can be exported as."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from analysis import tables
from annotate.errors import PairjuryError
from annotate.formats import conversations, exports, outputs
from annotate.study.payments import payments
from annotate.study.results import Results
from annotate.study.runs.record import attempts

EXPORTS = {
    "consensus": "The humans' verdict on each labelled pair, and how it was settled.",
    "labels": "Each label that stands, with the sides as shown and the winning model.",
    "judgments": "Each judge's verdicts and failures, with the sides as shown.",
    "joined": "Each judge's verdict on each pair, beside the humans'.",
    "layered": "The best verdict on each pair: a checked answer's, else people's, else judges'.",
    "preferences": "Prompt, chosen and rejected answer, for each pair with a winner and its texts.",
    "responses": "Every answer with its exact text, the text that raters see, and its tags.",
    "models": "Every generator and judge, with its family.",
    "payments": "Each person's labels, minutes and screening, for paying them.",
    "annotators": "Each annotator's evidence and screening status.",
    "history": "Every label ever made, with replaced ones and adjudicators' first verdicts.",
    "decisions": "What leads did: rulings, rule and family changes, gold pairs, names shown.",
    "attempts": "Every call to a model, with its request, raw reply, scores, tokens and cost.",
}
_PERSONAL = re.compile(
    r"(?:^|_)(?:ip|e?mail|session|user(?:name)?|annotator|rater|worker|voter|participant)(?:_|$)"
)
_COMPARED = """
WITH compared AS (SELECT first_id, second_id FROM pair
                  WHERE id IN (SELECT pair_id FROM label UNION SELECT pair_id FROM judgment))
SELECT key AS prompt_id, model, variant, prompt.text AS prompt, response.text AS response, words
FROM response JOIN prompt ON prompt.id = prompt_id
WHERE response.id IN (SELECT first_id FROM compared UNION SELECT second_id FROM compared)"""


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
            rows = payments(results)
        case "attempts":
            with results.database.read() as db:
                rows = attempts(db)
        case _:
            rows = getattr(results, name)
    if texts and set(tables.PAIR) <= set(rows.columns):
        rows = _with_texts(results, rows)
    return _pseudonymised(results, name, rows) if pseudonymise else rows


def write(results: Results, name: str, path: Path, **choices: bool) -> pd.DataFrame:
    """Write a table, and return its rows. An earlier export is replaced, but never an input."""
    rows = table(results, name, **choices)
    read = results.query("SELECT name, sha256 FROM source")
    outputs.write(path, exports.encoded(rows, path.suffix), read["name"], set(read["sha256"]))
    return rows


def left_out(results: Results, preferences: pd.DataFrame) -> str:
    winner = results.consensus["winner"]
    ties, unresolved = (winner == "tie").sum(), winner.isna().sum()
    textless = len(winner) - len(preferences) - ties - unresolved
    return (
        f"Pairs left out: {ties:,} tied, {unresolved:,} unresolved, {textless:,} without two "
        "different texts."
    )


def _with_texts(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """The word counts tell an empty answer from an unknown one, which CSV cannot."""
    answers = results.query(_COMPARED)
    answers = answers.astype(dict.fromkeys(answers.columns, "str") | {"words": "Int64"})
    answers = answers.set_index(["prompt_id", "model", "variant"])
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
        conversations.alternating(turns or [{"role": "user", "content": prompt}], *answers)
        for turns, (prompt, *answers) in zip(said, found.to_numpy(), strict=True)
    ]
    return pd.DataFrame(chats, columns=found.columns)


def _pseudonymised(results: Results, name: str, rows: pd.DataFrame) -> pd.DataFrame:
    """A person keeps their number in every export. Free text goes, as people sign it."""
    people = results.query("SELECT name, id FROM person")
    aliases = {who: f"annotator-{number:03}" for who, number in people.to_numpy()}
    named = [c for c in ("annotator", "lead", "adjudicator") if c in rows]
    rows = rows.assign(**{c: rows[c].map(aliases).astype("str") for c in named})
    if name == "decisions":
        of_people = rows["kind"].isin(["ruling", "erased"])
        rows["subject"] = rows["subject"].mask(of_people, rows["subject"].map(aliases))
        return rows.drop(columns="reason")
    if "prompt_id" in rows and name != "attempts":
        tags = [f"tag_{tag}" if f"tag_{tag}" in rows else tag for tag in _personal_tags(results)]
        rows = rows.drop(columns=tags, errors="ignore")
    return rows.drop(columns=["note", "participant_id"], errors="ignore")


def _personal_tags(results: Results) -> Iterator[str]:
    """With one label a prompt, a column about its annotator, such as an address, becomes a tag."""
    votes = results.history[["prompt_id", "annotator"]].dropna()
    for name, values in results.tags.items():
        people = votes.groupby(votes["prompt_id"].map(values))["annotator"].nunique()
        if _PERSONAL.search(str(name)) or values.str.contains("@").any() or people.median() == 1:
            yield str(name)
