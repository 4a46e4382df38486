"""Dawid and Skene's model: learn each annotator's errors and each pair's outcome together, by EM.

    P(outcome k | votes) ~ prior[k] * product over the votes of confusion[who, k, vote]

Which answer sorts first is an accident of naming, so nothing may be learned from it. Confusions are
kept in the frame that the annotator saw, where they also capture a liking for one side, and the
prior gives `a` and `b` the same chance. Anonymous votes share one confusion matrix. Votes in an
unrecorded order have no frame, so they get a matrix of their own, averaged with its a/b mirror.
"""

import numpy as np
import pandas as pd

from analysis.humans.votes import outcome, tally
from analysis.resampling import Array, add_up

_MOST_ROUNDS = 100
_SETTLED = 1e-4
# Imagined votes, mostly right, keep an annotator with few labels from looking infallible.
_IMAGINED = 0.1 + 0.4 * np.eye(3)


def posterior(votes: pd.DataFrame, pairs: int) -> Array:
    """The chance of each outcome, in the shape (pairs, 3)."""
    pair, voted = votes["pair"].to_numpy(), outcome(votes["score"])
    known = votes["order_known"].to_numpy(bool)
    person, people = pd.factorize(pd.factorize(votes["annotator"])[0] * 2 + known)
    sideless = people % 2 == 0
    swapped = votes["swapped"].to_numpy(bool)
    click = person * 3 + np.where(swapped, 2 - voted, voted)
    view = pair + pairs * swapped

    counts = tally(pair, voted, pairs).T
    labelled = counts.any(axis=0)
    belief = counts / np.maximum(counts.sum(axis=0), 1)
    for _ in range(_MOST_ROUNDS):
        as_seen = np.hstack([belief, belief[::-1]]).take(view, axis=1)
        confusion = add_up(click, as_seen, 3 * len(people)).reshape(3, -1, 3) + _IMAGINED[:, None]
        confusion[:, sideless] += confusion[::-1, sideless, ::-1]
        confusion /= confusion.sum(axis=2, keepdims=True)
        prior = (belief + belief[::-1]).sum(axis=1, keepdims=True) + 1
        support = add_up(view, np.log(confusion).reshape(3, -1).take(click, axis=1), 2 * pairs)
        odds = np.log(prior) + support[:, :pairs] + support[::-1, pairs:]
        odds = np.exp(odds - odds.max(axis=0))
        before, belief = belief, labelled * odds / odds.sum(axis=0)
        if np.abs(belief - before).max(initial=0) < _SETTLED:
            break
    return np.asarray(belief.T)
