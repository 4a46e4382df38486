"""The chance that a sampled pair has been labelled by now.

A draw d takes a pair that is still free with the chance c[d]. The draws that stood at the time held
theirs, so the chance of being drawn in d is

    q[d] = c[d] (1 - sum of q[e] over those draws e)

Within a draw, pairs are labelled in random order, but earlier draws come first. With a share f[d]
of each labelled, and u[d] the sum of q[e] f[e] over the earlier draws that did not stand,

    probability = sum of q[d] f[d] (1 - u[d]) / max(f)

The divisor is the same for every pair and changes no estimate. It makes this the plain inclusion
probability while there is one draw, and again once all are labelled. An undone draw stays in the
sum with the share that was labelled, and counts as finished in the divisor.
"""

import io

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from annotate.services.pairing import either_way
from annotate.services.sampling.rounding import Ints
from annotate.store import sample
from annotate.store.database import Transaction


def packed(
    *,
    standing: Ints,
    prompts: Ints,
    answers: Ints,
    groups: Ints,
    strata: Ints,
    stratum_chances: NDArray[np.float64],
    pairs: Ints,
    pair_chances: NDArray[np.float64],
) -> bytes:
    """What `Draw.chances` holds, by ids of texts. Keys of two are made by `either_way`.

    `pairs` have chances of their own. Any other two of the `answers` to one of the `prompts` have
    that of their two `groups` among the `strata`. `standing` are the draws that stood.
    """
    file = io.BytesIO()
    np.savez_compressed(
        file,
        standing=standing,
        prompts=prompts,
        answers=answers,
        groups=groups,
        strata=strata,
        stratum_chances=stratum_chances,
        pairs=pairs,
        pair_chances=pair_chances,
    )
    return file.getvalue()


def probabilities(db: Transaction) -> pd.Series[float]:
    """By the id of each pair that was labelled here."""
    texts = sample.labelled_texts(db)
    draws = sample.draws(db) if len(texts) else []
    drawn: dict[int, NDArray[np.float64]] = {}
    shares = {draw.action_id: draw.labelled / max(draw.size, 1) for draw in draws}
    total = np.zeros(len(texts))
    for draw in draws:
        stored = np.load(io.BytesIO(draw.chances))
        standing = set(stored["standing"].tolist())
        held = sum(drawn[earlier] for earlier in standing)
        labelled = sum(
            q * shares[earlier] for earlier, q in drawn.items() if earlier not in standing
        )
        drawn[draw.action_id] = _chance(stored, texts) * (1 - held)
        total += drawn[draw.action_id] * shares[draw.action_id] * (1 - labelled)
    finished = [shares[d.action_id] if d.stands else float(d.labelled > 0) for d in draws]
    found = pd.Series(total / (max(finished, default=1) or 1), texts.index).round(12).clip(upper=1)
    return found.where(found > 0)


def _chance(stored: np.lib.npyio.NpzFile, texts: pd.DataFrame) -> NDArray[np.float64]:
    """c for each pair. One that did not exist, or was no candidate, had none."""
    prompt, first, second = texts.fillna(0).to_numpy(np.int64).T
    group = pd.Series(stored["groups"], stored["answers"])
    a, b = (group.reindex(ids, fill_value=-1).to_numpy() for ids in (first, second))
    by_stratum = pd.Series(stored["stratum_chances"], stored["strata"])
    usual = by_stratum.reindex(either_way(a, b), fill_value=0).to_numpy()
    own = pd.Series(stored["pair_chances"], stored["pairs"]).reindex(either_way(first, second))
    return np.where(np.isin(prompt, stored["prompts"]), np.where(own.isna(), usual, own), 0.0)
