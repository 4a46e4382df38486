"""A call's number within its run: what it is about, which side, and which repeat.

The subject is the id of a pair, a response or a prompt. As one integer, a million calls take
eight megabytes to plan.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotate.study.storage.identity import fixed_random

MOST_REPEATS = 1000
OF_JUDGMENT = (
    f"(CAST(pair_id AS BIGINT) * {MOST_REPEATS} + repeat) * 2 + CASE WHEN swapped THEN 1 ELSE 0 END"
)

Items = NDArray[np.int64]


class Item(NamedTuple):
    subject: int
    side: bool
    repeat: int


def parts(item: int) -> Item:
    subject, repeat = divmod(item // 2, MOST_REPEATS)
    return Item(subject, bool(item % 2), repeat)


def each(subjects: Sequence[int]) -> Items:
    return np.array(subjects, np.int64) * MOST_REPEATS * 2


def sided(pairs: Sequence[int], salt: str, *, both: bool = True, repeats: int = 1) -> Items:
    """A pair's two orders go together, so that a run that stops early leaves whole pairs.

    Which comes first, or alone, is a coin that falls the same way for the same salt.
    """
    first = each(pairs) + np.array([fixed_random(salt, pair) % 2 for pair in pairs], np.int64)
    once = np.column_stack([first, first ^ 1]).ravel() if both else first
    return np.concatenate([once + 2 * repeat for repeat in range(repeats)])
