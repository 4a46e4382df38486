"""The database as DataFrames, in the vocabulary of the files."""

import pandas as pd
from sqlalchemy import Connection

from analysis import orientation, tables
from annotate.study import decisions
from annotate.study.design import chances
from annotate.study.labelling.checks import KEY_STANDS
from annotate.study.labelling.submissions import FIRST_LOOK
from annotate.study.storage.bulk import query

# Once a hand-picked pair is drawn at random, the labels that it has are its sample labels.
_SAMPLED = "assignment_id IS NOT NULL AND planned > 0 AND label.purpose IN ('sample', 'picked')"


def pairs(db: Connection, where: str = "TRUE") -> pd.DataFrame:
    """Stored pairs in sorted order, indexed by their id."""
    frame = query(
        db,
        f"""SELECT pair.id AS pair_id, prompt.key AS prompt_id, a.model AS model_a,
                   b.model AS model_b, a.variant AS variant_a, b.variant AS variant_b
            FROM pair JOIN response a ON a.id = first_id JOIN response b ON b.id = second_id
            JOIN prompt ON prompt.id = a.prompt_id WHERE {where}""",
    )
    return frame.astype({"pair_id": int}).set_index("pair_id").astype("str")


def history(db: Connection) -> pd.DataFrame:
    """Every label ever stored, replaced ones and adjudicators' first looks included."""
    labels = query(
        db,
        f"""SELECT pair_id, swapped, winner, name AS annotator, confidence, seconds, note, time,
                  CASE WHEN {_SAMPLED} THEN 'sample' ELSE label.purpose END AS purpose,
                  CASE WHEN assignment_id IS NULL OR {KEY_STANDS}
                       THEN label.expected END AS expected,
                  order_known, simulated, probability,
                  CASE WHEN {_SAMPLED} THEN chances END AS chances
           FROM label JOIN pair ON pair.id = label.pair_id
           LEFT JOIN person ON person.id = person_id ORDER BY label.id""",
    ).astype(
        dict.fromkeys(("winner", "annotator", "note", "purpose", "expected"), "str")
        | {"confidence": "Int64", "seconds": float, "probability": float, "order_known": bool}
    )
    drawn = chances.probabilities(db, labels.pop("chances").astype("str"))
    labels["probability"] = labels["probability"].fillna(drawn)
    labels["time"] = times(labels["time"])
    labels["simulated"] = labels["simulated"] == 1
    labels["ruling"] = labels["annotator"].map(decisions.latest(db, "ruling")).astype("str")
    labels["ruling"] = labels["ruling"].mask(labels["ruling"] == "rules")
    return _as_shown(db, labels, "label")


def votes(db: Connection) -> pd.DataFrame:
    labels = history(db)
    return labels[labels["purpose"] != FIRST_LOOK]


def judgments(db: Connection) -> pd.DataFrame:
    frame = query(
        db,
        """SELECT pair_id, swapped, winner, judge, run, repeat, score_a, score_b, reason, failure,
                  order_known, simulated FROM judgment ORDER BY id""",
    ).astype(
        dict.fromkeys(("winner", "judge", "run", "reason", "failure"), "str")
        | {
            "repeat": int,
            "score_a": float,
            "score_b": float,
            "order_known": bool,
            "simulated": bool,
        }
    )
    return _as_shown(db, frame, "judgment")


def responses(db: Connection) -> pd.DataFrame:
    frame = query(
        db,
        """SELECT key AS prompt_id, prompt.text AS prompt, model, variant,
                  response.text AS response, coalesce(masked, response.text) AS shown,
                  sha256, words, correct
           FROM response JOIN prompt ON prompt.id = prompt_id
           WHERE words IS NOT NULL OR correct IS NOT NULL ORDER BY response.id""",
    )
    texts = dict.fromkeys(frame.columns[:-2], "str")
    return frame.astype(texts | {"words": "Int64", "correct": "boolean"})


def models(db: Connection) -> pd.DataFrame:
    frame = query(
        db,
        """SELECT model, family, lineage, revision, decoding FROM (
               SELECT model FROM response UNION SELECT judge FROM judgment
               UNION SELECT name FROM model) AS named
           LEFT JOIN model AS declared ON name = named.model""",
    )
    return frame.astype("str").sort_values("model", ignore_index=True)


def tags(db: Connection) -> pd.DataFrame:
    """A column for each tag, indexed by prompt_id."""
    long = query(
        db, "SELECT key AS prompt_id, name, value FROM tag JOIN prompt ON prompt.id = prompt_id"
    ).astype("str")
    return long.pivot(index="prompt_id", columns="name", values="value").rename_axis(columns=None)


def times(seconds: pd.Series[float]) -> pd.Series[pd.Timestamp]:
    whole = (seconds.astype(float) * 1e6).round().astype("Int64")
    return pd.to_datetime(whole, unit="us", utc=True).dt.as_unit("us")


def on_sides(
    named: pd.DataFrame, pair_ids: pd.Series[int], swapped: pd.Series[bool]
) -> pd.DataFrame:
    """For each id its row of `pairs`, with the models on the sides that a rater saw."""
    named = named.loc[pair_ids].set_axis(pair_ids.index)
    shown = named.copy()
    for a, b in (tables.PAIR[1::2], tables.PAIR[2::2]):
        shown[a] = named[a].mask(swapped, named[b])
        shown[b] = named[b].mask(swapped, named[a])
    return shown


def _as_shown(db: Connection, rows: pd.DataFrame, table: str) -> pd.DataFrame:
    """Name each row's models, on the sides that its rater saw them."""
    rows = rows.astype({"pair_id": int, "swapped": bool})
    named = pairs(db, f"pair.id IN (SELECT pair_id FROM {table})")
    shown = on_sides(named, rows["pair_id"], rows["swapped"]).join(rows)
    shown.insert(len(named.columns), "winner", shown.pop("winner"))
    shown.insert(len(named.columns) + 1, "winner_model", orientation.winning_model(shown))
    return shown
