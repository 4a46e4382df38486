"""The screening rules. Each returns a sentence for every person who breaks it."""

import numpy as np
import pandas as pd

from analysis.distributions import at_least
from analysis.humans.evidence import Peers
from analysis.humans.rules import ScreeningRules
from analysis.resampling import Array, divide

# Where the others agree less than this, there is no standard to fall short of.
LEAST_PEER_CORRELATION = 0.2
ONE_SIDED_95 = 1.645


def habits(people: pd.DataFrame, trusted: Array, rules: ScreeningRules) -> dict[int, str]:
    """Too many votes for one side, or too many ties.

    The limit is max(declared share, the others' share + margin). The others' share is taken over
    all their votes and over this person's pairs, and the higher stands: the better answer may sit
    on one side in a whole file, or only in one person's batch.
    """
    broken = {}
    sides = people["left"] + people["right"], people["peers_left"] + people["peers_right"]
    votes = people["sampled"], people["shared"]
    for column, (own, peers), declared, words in (
        ("left", sides, rules.side_share, "Chose the left-hand answer in {} decisive votes"),
        ("right", sides, rules.side_share, "Chose the right-hand answer in {} decisive votes"),
        ("ties", votes, rules.tie_share, "Called a tie in {} votes"),
    ):
        count, total = people[column].to_numpy(), own.to_numpy()
        same_pairs = divide(people[f"peers_{column}"], peers)
        same_pairs = np.where(people["shared"] >= rules.shared_pairs, same_pairs, np.nan)
        usual = np.fmax(_others_share(count, total, trusted, rules.shared_pairs), same_pairs)
        limit = np.maximum(declared, usual + rules.margin)
        for i in np.flatnonzero(at_least(count, total, limit) < rules.significance):
            share = words.format(f"{count[i]:,} of {total[i]:,}")
            theirs = (
                f"{usual[i]:.0%} of the others' votes on those pairs went that way"
                if usual[i] == same_pairs[i]
                else f"the others' share is {usual[i]:.0%}"
            )
            broken[int(i)] = f"{share}, where {theirs}."
    return broken


def gold(people: pd.DataFrame, trusted: Array, rules: ScreeningRules) -> dict[int, str]:
    """Errors on gold checks above max(declared share, the others' share + margin)."""
    errors, checks = people["gold_errors"].to_numpy(), people["gold_checks"].to_numpy()
    limit = np.fmax(rules.gold_errors, _others_share(errors, checks, trusted, 1) + rules.margin)
    return {
        int(i): f"Got {errors[i]:,} of {checks[i]:,} gold checks wrong; "
        f"the limit is {limit[i]:.0%}."
        for i in np.flatnonzero(at_least(errors, checks, limit) < rules.significance)
    }


def haste(
    people: pd.DataFrame, peers: Peers, trusted: Array, rules: ScreeningRules
) -> dict[int, str]:
    """A median time under `time_ratio` of the median of the others' medians, by a sign test."""
    own, timed = people["median_seconds"].to_numpy(), people["timed"].to_numpy()
    enough = timed >= rules.shared_pairs
    usual = _others_median(own, trusted & enough)
    (quick,) = peers.per_person(peers.seconds < rules.time_ratio * usual[peers.person])
    return {
        int(i): f"Took a median of {own[i]:.1f} s over {timed[i]:,} labels, "
        f"where the others took {usual[i]:.1f} s."
        for i in np.flatnonzero(enough & (at_least(quick, timed, 0.5) < rules.significance))
    }


def discord(
    people: pd.DataFrame, peers: Peers, trusted: Array, suspects: Array, rules: ScreeningRules
) -> dict[int, str]:
    """A correlation with peers whose upper bound is under `peer_ratio` of the others' median.

    The others' correlations are taken without the suspects. Otherwise one contrary annotator in
    three would drag the other two down to zero, and so hide. A suspect must also fall short
    without the other suspects, who may be the cause.
    """
    others = trusted.copy()
    others[suspects] = False
    apart = pd.DataFrame(peers.compare(others))
    if (usual := usual_correlation(apart, others, rules)) <= LEAST_PEER_CORRELATION:
        return {}
    highest = np.maximum(*(lead_over(p, rules.peer_ratio * usual, rules) for p in (people, apart)))
    own, shared = people["peer_correlation"].to_numpy(), people["shared"].to_numpy()
    return {
        int(i): f"Their votes correlate {own[i]:.2f} with their peers' over {shared[i]:,.0f} "
        f"shared pairs, where the others reach {usual:.2f}."
        for i in suspects
        if highest[i] < -ONE_SIDED_95
    }


def usual_correlation(people: pd.DataFrame, among: Array, rules: ScreeningRules) -> float:
    """The median correlation with peers of those with enough shared pairs; 0 if there are none."""
    known = people["peer_correlation"][among & (people["shared"] >= rules.shared_pairs)].dropna()
    return float(known.median()) if len(known) else 0.0


def lead_over(people: pd.DataFrame, bar: float, rules: ScreeningRules) -> Array:
    """Fisher's z = (atanh r - atanh bar) sqrt(n - 3), or NaN with too few shared pairs."""
    shared = people["shared"].where(people["shared"] >= rules.shared_pairs).to_numpy()
    own, wanted = (np.arctanh(np.clip(r, -0.999, 0.999)) for r in (people["peer_correlation"], bar))
    return np.asarray((own - wanted) * np.sqrt(shared - 3))


def _others_share(count: Array, total: Array, trusted: Array, fewest: int) -> Array:
    theirs, of = (np.sum(x * trusted) - x * trusted for x in (count, total))
    return np.where(of >= fewest, divide(theirs, of), np.nan)


def _others_median(values: Array, counts: Array) -> Array:
    """For each person, the median of the values that count, without their own."""
    pool = np.append(np.sort(values[counts]), np.nan)
    own = np.where(counts, np.searchsorted(pool, values), len(pool))
    size = counts.sum() - counts
    middle = np.array([(size - 1) // 2, size // 2])
    return np.asarray(pool[middle + (middle >= own)].mean(axis=0))
