"""Every pair that could be shown: a prompt's ready-made pairs, or else all between its answers.

They are worked out in memory, and never stored.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from annotate.model.errors import PairjuryError
from annotate.model.results import MOST_CANDIDATES
from annotate.services.pairing import either_way
from annotate.services.sampling.rounding import Ints
from annotate.store import catalogue, models, sample
from annotate.store.database import Transaction


@dataclass(frozen=True)
class Pool:
    """All is sorted by name, so that a seed gives one sample whatever the order of the imports."""

    answers: pd.DataFrame  # with the ids of their texts and prompts, and whether `crossed`
    first: Ints  # for each pair, the places of its two answers
    second: Ints

    def of_pairs(self, column: str) -> tuple[Ints, Ints]:
        values = self.answers[column].to_numpy()
        return values[self.first], values[self.second]

    def taken(self, db: Transaction) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which pairs are sampled already, and which others are gold."""
        texts = sample.drawn_texts(db)
        stored = either_way(*texts[["first_text_id", "second_text_id"]].to_numpy(np.int64).T)
        keys, sampled = pd.Index(either_way(*self.of_pairs("text_id"))), texts["sampled"].to_numpy()
        return keys.isin(stored[sampled]), keys.isin(stored[~sampled])

    def ends(self, chosen: Ints) -> pd.DataFrame:
        """These pairs, as `pairing` takes them."""
        a, b = (self.answers.iloc[side[chosen]] for side in (self.first, self.second))
        columns = {"first_id": a["id"], "first_text_id": a["text_id"]}
        columns |= {"second_id": b["id"], "second_text_id": b["text_id"]}
        columns |= {name: a[name] for name in ("prompt_row", "prompt_text_id")}
        return pd.DataFrame({name: values.to_numpy() for name, values in columns.items()})


def pool(db: Transaction) -> Pool:
    answers = _answers(db)
    place = pd.Series(answers.index, answers["id"])
    listed = catalogue.listings(db)[["first_id", "second_id"]].apply(lambda ids: ids.map(place))
    ready = np.sort(listed.dropna().to_numpy(np.int64))
    ready = ready[ready[:, 0] != ready[:, 1]]
    prompts = answers["prompt_row"]
    answers["crossed"] = (answers["variant"] == "") & ~prompts.isin(prompts.iloc[ready[:, 0]])
    crossed = np.flatnonzero(answers["crossed"])
    later = answers.iloc[crossed].groupby("prompt_row").cumcount(ascending=False).to_numpy()
    if later.sum() > MOST_CANDIDATES:
        raise PairjuryError(
            f"These answers make over {MOST_CANDIDATES:,} pairs. Use fewer prompts or models."
        )
    # Each answer with the next one to its prompt, the next but one, and so on.
    one = np.repeat(np.arange(len(crossed)), later)
    step = np.arange(len(one)) - np.repeat(np.cumsum(later) - later, later) + 1
    first, second = crossed[one], crossed[one + step]
    if len(ready):
        both = np.unique(np.concatenate([np.column_stack([first, second]), ready]), axis=0)
        first, second = both.T
    return Pool(answers, first, second)


def _answers(db: Transaction) -> pd.DataFrame:
    """Sorted here and not in SQL, where the order would depend on the database's locale."""
    prompts = catalogue.prompts(db).dropna().sort_values("key", ignore_index=True)
    prompts = prompts.rename(columns={"key": "prompt_id", "text_id": "prompt_text_id"})
    names = pd.Series(models.names_by_id(db), dtype="str")
    prompts = prompts.astype({"prompt_text_id": int}).reset_index(names="prompt_place")
    answers = catalogue.answered(db).merge(prompts.rename(columns={"id": "prompt_row"}))
    answers["model"] = names.reindex(answers["model_id"]).array
    answers["order"] = names.rank(method="dense").reindex(answers["model_id"]).array
    key = ["prompt_place", "order", "variant"]
    return answers.sort_values([*key, "id"]).drop_duplicates(key).reset_index(drop=True)
