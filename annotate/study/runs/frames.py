"""Runs and probes as DataFrames."""

import pandas as pd
from sqlalchemy import Connection

from annotate.study.storage.bulk import query


def runs(db: Connection) -> pd.DataFrame:
    """Judges' runs with results. Where the served model or fingerprint changed, all are listed."""
    found = query(
        db,
        """SELECT id, name AS judge, key AS run, provider, model, rubric_version, rubric, decoding
           FROM run WHERE kind = 'judge' AND EXISTS (
               SELECT 1 FROM task WHERE run_id = run.id AND outcome IS NOT NULL) ORDER BY id""",
    )
    seen = query(db, "SELECT DISTINCT run_id, served_model, fingerprint FROM attempt")
    for place, name in enumerate(("served_model", "fingerprint"), 5):
        values = seen.dropna(subset=name).groupby("run_id")[name]
        listed = {run: ", ".join(sorted(set(names))) for run, names in values}
        found.insert(place, name, found["id"].map(listed))
    return found.drop(columns="id").astype("str").astype({"rubric_version": int})


def recognitions(db: Connection) -> pd.DataFrame:
    """Each judge's latest run, in the order shown. `winner` is the side it took for its own."""
    return query(
        db,
        """SELECT run.name AS judge, prompt.key AS prompt_id,
                  CASE WHEN swapped THEN b.model ELSE a.model END AS model_a,
                  CASE WHEN swapped THEN a.model ELSE b.model END AS model_b, winner
           FROM recognition JOIN run ON run.id = run_id JOIN pair ON pair.id = pair_id
           JOIN response a ON a.id = first_id JOIN response b ON b.id = second_id
           JOIN prompt ON prompt.id = a.prompt_id
           WHERE run_id IN (SELECT max(run_id) FROM recognition JOIN run ON run.id = run_id
                            GROUP BY name)
           ORDER BY run_id, pair_id, swapped""",
    ).astype("str")


def logprobs(db: Connection) -> pd.DataFrame:
    """Each judge's latest run or imports. Those of different runs are not comparable."""
    found = query(
        db,
        """SELECT judge, prompt.key AS prompt_id, model, variant, logprob,
                  coalesce(run_id, 0) AS run_id
           FROM logprob JOIN response ON response.id = response_id
           JOIN prompt ON prompt.id = response.prompt_id ORDER BY logprob.id""",
    )
    key = ["judge", "prompt_id", "model", "variant"]
    latest = found[found["run_id"] == found.groupby("judge")["run_id"].transform("last")]
    latest = latest.drop_duplicates(key, keep="last").drop(columns="run_id")
    return latest.astype(dict.fromkeys(key, "str") | {"logprob": float}).reset_index(drop=True)
