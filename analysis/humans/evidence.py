"""What each annotator's votes show, alone and beside their peers'.

Only `sample` labels are compared: tiebreaks and picked pairs are harder than the rest, and would
count against whoever was given them.
"""

import numpy as np
import pandas as pd

from analysis.humans.votes import outcome, tally
from analysis.resampling import Array, add_up, divide

# Stands for all anonymous votes. No annotator's name is blank.
ANONYMOUS = ""
FEWEST_FOR_DRIFT = 20


def own_evidence(votes: pd.DataFrame) -> pd.DataFrame:
    """Counts and summaries that need no peers, with a row for each `person`."""
    purpose, score = votes["purpose"], votes["score"]
    sample, gold = purpose == "sample", (purpose == "gold") & votes["expected"].notna()
    left = score.mask(votes["swapped"], 1 - score)
    first_look = score.where(purpose.isin(["sample", "tiebreak", "picked"]))
    first_look = first_look.groupby([votes["pair"], votes["person"]]).transform("first")
    repeat = (purpose == "repeat") & first_look.notna() & votes["annotator"].notna()
    people = pd.DataFrame(
        {
            "labels": purpose != "practice",
            "sampled": sample,
            "left": sample & votes["order_known"] & (left == 1),
            "right": sample & votes["order_known"] & (left == 0),
            "ties": sample & (left == 0.5),
            "gold_checks": gold,
            "gold_errors": gold & (votes["winner"] != votes["expected"]),
            "repeats": repeat,
            "repeated": repeat & (first_look == score),
        }
    )
    people = people.groupby(votes["person"]).sum()
    by_person = votes.groupby("person")
    seconds = votes["seconds"].where(sample).groupby(votes["person"])
    confidence = votes["confidence"].where(purpose != "practice").groupby(votes["person"])
    return people.assign(
        annotator=by_person["annotator"].first().fillna(ANONYMOUS),
        ruling=by_person["ruling"].first(),
        simulated=by_person["simulated"].any(),
        timed=seconds.count(),
        median_seconds=seconds.median(),
        mean_confidence=confidence.mean(),
        confidence_sd=confidence.std(),
    )


class Peers:
    """The sample votes, to be compared with those of whoever is still trusted."""

    def __init__(self, votes: pd.DataFrame, people: int) -> None:
        sample = votes[votes["purpose"] == "sample"]
        self.people = people
        self.person = sample["person"].to_numpy(np.intp)
        self.pair = pd.factorize(sample["pair"])[0]
        self.outcome = outcome(sample["score"])
        self.swapped = sample["swapped"].to_numpy(bool)
        self.sided = sample["order_known"].to_numpy(bool)
        self.seconds = sample["seconds"].to_numpy(float)
        self.sequence = sample["sequence"].to_numpy(float)

    def per_person(self, *values: Array) -> Array:
        """Sums over each person's votes."""
        return add_up(self.person, values, self.people)

    def compare(self, trusted: Array) -> dict[str, Array]:
        """Each person against the trusted others on the same pairs.

        With a vote v as +1, 0 or -1 and m the mean of the peers' votes, the correlation is
        r = sum v m / sqrt(sum v^2 sum m^2). It is not centred, so it is the same whichever answer
        is called first.
        """
        shared, (a, tie, b) = self._peer_shares(trusted)
        vote, peers = 1 - self.outcome, a - b
        left = np.where(self.swapped, b, a)
        sides = self.sided * left, self.sided * (a + b - left)
        count, both, own, theirs, *shares = self.per_person(
            shared, vote * peers, shared * vote**2, peers**2, *sides, tie
        )
        return {
            "shared": count,
            "peer_correlation": divide(both, np.sqrt(own * theirs)).clip(-1, 1),
            **dict(zip(("peers_left", "peers_right", "peers_ties"), shares, strict=True)),
        }

    def agreement(self, trusted: Array) -> dict[str, Array]:
        """The share of peers' votes that equal a person's, and its later half minus its earlier."""
        shared, shares = self._peer_shares(trusted)
        agreed = np.choose(self.outcome, shares)
        sequence = pd.Series(self.sequence).where(shared).groupby(self.person)
        later = (sequence.rank(pct=True) > 0.5).to_numpy()
        count, total, late_count, late = self.per_person(shared, agreed, later, agreed * later)
        drift = divide(late, late_count) - divide(total - late, count - late_count)
        return {
            "peer_agreement": divide(total, count),
            "drift": np.where(count >= FEWEST_FOR_DRIFT, drift, np.nan),
        }

    def _peer_shares(self, trusted: Array) -> tuple[Array, Array]:
        """For each vote: whether it has peers, and their share for each outcome."""
        counts, pairs = trusted[self.person].astype(float), int(self.pair.max(initial=0)) + 1
        others = tally(self.pair, self.outcome, pairs, counts).T[:, self.pair]
        others[self.outcome, np.arange(len(counts))] -= counts.astype(others.dtype)
        total = others.sum(axis=0)
        return total > 0, others / np.maximum(total, 1)
