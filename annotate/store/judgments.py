"""Judges' verdicts, and what the probes found."""

import sqlalchemy as sa
lazy import pandas as pd

from annotate.store import models, pairs
from annotate.store.conditions import JUDGMENT_COUNTS, any_row, in_use, live
from annotate.store.database import Transaction
from annotate.store.tables import JUDGMENT, LOGPROB, MODEL, PROMPT, RECOGNITION, RESPONSE, RUN


def any_stored(db: Transaction) -> bool:
    return bool(db.value(sa.select(any_row(JUDGMENT, JUDGMENT_COUNTS))))


def table(db: Transaction, *, ids: bool = False) -> pd.DataFrame:
    """Every verdict and failure that counts, in the order shown, with `pair_id` and `swapped`."""
    kept = "pair_id swapped winner judge_id run repeat score_a score_b reason failure order_known"
    query = sa.select(*JUDGMENT.c[*kept.split(), "simulated"]).where(JUDGMENT_COUNTS)
    rows = db.frame((query.add_columns(JUDGMENT.c.id) if ids else query).order_by(JUDGMENT.c.id))
    judges = pd.Series(models.names_by_id(db), dtype="str")
    rows["judge_id"] = judges.reindex(rows["judge_id"]).array
    shown = pairs.verdicts_on_sides(db, rows.rename(columns={"judge_id": "judge"}), JUDGMENT)
    return shown[pairs.two_sided(shown)].reset_index(drop=True)


def recognitions(db: Transaction) -> pd.DataFrame:
    """Each judge's latest run, in the order shown. `winner` is the side it took for its own."""
    by_judge = RECOGNITION.join(RUN).join(MODEL)
    latest = sa.select(sa.func.max(RUN.c.id)).select_from(by_judge).group_by(MODEL.c.name)
    rows = db.frame(
        sa.select(MODEL.c.name.label("judge"), *RECOGNITION.c["pair_id", "swapped", "winner"])
        .select_from(by_judge)
        .where(RUN.c.id.in_(latest.correlate(None)), in_use(RECOGNITION.c.pair_id))
        .order_by(*RECOGNITION.primary_key)
    )
    shown = pairs.on_sides(db, rows, sa.select(RECOGNITION.c.pair_id))
    return shown.loc[pairs.two_sided(shown), ["judge", "prompt_id", "model_a", "model_b", "winner"]]


def logprobs(db: Transaction) -> pd.DataFrame:
    """Each judge's latest run or imports. Those of different runs are not comparable."""
    judge = MODEL.alias()
    found = db.frame(
        sa.select(judge.c.name.label("judge"), PROMPT.c.key.label("prompt_id"))
        .add_columns(MODEL.c.name.label("model"), RESPONSE.c.variant, LOGPROB.c.logprob)
        .add_columns(sa.func.coalesce(LOGPROB.c.run_id, 0).label("run_id"))
        .select_from(RESPONSE.join(PROMPT).join(MODEL))
        .join(LOGPROB, LOGPROB.c.response_id == RESPONSE.c.id)
        .join(judge, judge.c.id == LOGPROB.c.judge_id)
        .where(live(LOGPROB))
        .order_by(LOGPROB.c.id)
    )
    latest = found[found["run_id"] == found.groupby("judge")["run_id"].transform("last")]
    latest = latest.drop_duplicates(["judge", "prompt_id", "model", "variant"], keep="last")
    return latest.drop(columns="run_id").reset_index(drop=True)
