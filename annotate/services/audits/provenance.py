"""What an audit was made from, in enough detail to tell whether another had the same inputs."""

import hashlib
from importlib.metadata import version

import numpy as np
import pandas as pd

from analysis import Audit, tables
from annotate.model.audits import ANSWER, Evidence, Provenance

_HASHED = {
    "judgments": [*tables.CALL, "winner"],
    "labels": [*tables.PAIR, "annotator", "purpose", "winner"],
    "responses": [*ANSWER, "response", "correct"],
}
_DECLARED = ["model", "family", "lineage", "revision", "decoding"]


def provenance(evidence: Evidence, audit: Audit) -> Provenance:
    named = pd.DataFrame(
        {"model": sorted({*audit.candidates, *audit.judges["judge"]})}, dtype="str"
    )
    declared = evidence.models.reindex(columns=_DECLARED).astype("str").drop_duplicates("model")
    families = declared.dropna(subset="family")
    hashes = [
        (name, len(rows), digest(rows, columns))
        for name, columns in _HASHED.items()
        if len(rows := getattr(evidence, name))
    ]
    people = audit.annotators
    return Provenance(
        version=version("pairjury"),
        family_table=digest(families, _DECLARED[:3]) if len(families) else None,
        seed=audit.settings["seed"],
        tables=pd.DataFrame(hashes, columns=["table", "rows", "hash"]),
        sources=evidence.sources,
        models=named.merge(declared, on="model", how="left"),
        runs=evidence.runs,
        draws=evidence.draws,
        excluded=people.loc[people["excluded"], ["annotator", "labels", "reason"]],
    )


def digest(rows: pd.DataFrame, columns: list[str]) -> str:
    """A hash of these columns that the order of the rows does not change."""
    texts = rows.reindex(columns=columns).astype("str")
    each = pd.util.hash_pandas_object(texts, index=False).to_numpy("<u8")
    return hashlib.sha256(np.sort(each).tobytes()).hexdigest()
