"""The unit that is resampled and split: a prompt, or a whole conversation.

Turns of one conversation are not independent. They are known by ids such as `81#1` and `81#2`,
which a `turn` column makes, or by a shared `conversation_id`.
"""

import numpy as np
import pandas as pd

from analysis import columns
from analysis.resampling import Array
from analysis.wording import counted

CONVERSATION = "conversation_id"
MOST_TURNS = 100


def numbered(rows: pd.DataFrame) -> Array:
    """Each row's cluster, numbered from 0 in sorted order."""
    prompt, ids = pd.factorize(rows["prompt_id"], sort=True)
    cluster = pd.factorize(_without_turns(pd.Series(ids, dtype="str")), sort=True)[0][prompt]
    if CONVERSATION not in rows:
        return np.asarray(cluster)
    given = pd.factorize(columns.name(rows, CONVERSATION), sort=True)[0]
    named = pd.Series(given).groupby(cluster).transform("max").to_numpy()
    # Clusters without a conversation_id stay apart, under negative numbers.
    return np.asarray(pd.factorize(np.where(named >= 0, named, -1 - cluster), sort=True)[0])


def _without_turns(ids: pd.Series[str]) -> pd.Series[str]:
    """Ids such as `ticket#4711`, or that all start alike, number prompts and not turns."""
    parts = ids[ids.str.contains("#", regex=False)].str.extract(r"^(?P<stem>.+)#(?P<turn>\w+)$")
    if parts["stem"].nunique() < 2:
        return ids
    number = pd.to_numeric(parts["turn"], errors="coerce").groupby(parts["stem"])
    too_many = (number.transform("max") > MOST_TURNS) | (number.transform("size") > MOST_TURNS)
    return parts["stem"].mask(too_many).reindex(ids.index).fillna(ids)


def notes(rows: pd.DataFrame) -> list[str]:
    """A sentence on the conversations, for rows whose `prompt` is their cluster."""
    if rows["prompt"].nunique() == rows["prompt_id"].nunique():
        return []
    return [
        "Turns of one conversation are not independent, so intervals count each conversation as "
        f"one prompt: there are {counted(rows['prompt'].nunique(), 'independent prompt')}."
    ]
