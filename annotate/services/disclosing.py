"""The log of what leads did, and what of it the results must disclose."""

from datetime import UTC, datetime

import pandas as pd

from annotate.model.vocabulary import DecisionKind
from annotate.store import decisions, labels, pairs
from annotate.store.database import Transaction

_SENTENCES = {
    DecisionKind.RULE: "The setting {subject} was {reason}",
    DecisionKind.FAMILY: "The family of {subject} was {reason}",
    DecisionKind.RENAMED: "{reason} after labelling began",
    DecisionKind.UNDONE: "{reason} after labelling began",
}


def disclosures(db: Transaction) -> tuple[str, ...]:
    """A sentence for each change that was made once there were votes to look at."""
    return tuple(
        _SENTENCES[row.kind].format(subject=row.subject, reason=row.reason)
        + f" ({datetime.fromtimestamp(row.time, UTC):%Y-%m-%d})."
        for row in decisions.with_reasons(db, *_SENTENCES)
    )


def log(db: Transaction) -> pd.DataFrame:
    """`about_person` marks the rows whose subject is someone's name."""
    rows = decisions.log(db)
    named = pairs.named(db, decisions.ABOUT_PAIR)
    titles = named["prompt_id"] + ": " + named["model_a"] + " vs " + named["model_b"]
    return rows.drop(columns=["pair_id", "person_id"]).assign(
        time=labels.times(rows["time"]),
        subject=rows["subject"].fillna(rows["pair_id"].map(titles).astype("str")),
        about_person=rows["person_id"].notna(),
    )
