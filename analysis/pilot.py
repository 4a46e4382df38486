"""What a pilot's labels and judgments say about the study to come."""

import numpy as np
import pandas as pd

from analysis import tables
from analysis.humans.consensus import SAMPLE
from analysis.humans.rules import DEFAULT_RULES
from analysis.humans.team import team_of
from analysis.judges.verdicts import reconciled
from analysis.resampling import TINY, divide
from analysis.tables import PAIR

# A figure from fewer pairs than this would be a worse guide than the default.
FEWEST_PAIRS = 20
# A rare very long time is a break, not labelling.
_LONGEST_QUANTILE = 0.95


def measured(labels: pd.DataFrame | None, judgments: pd.DataFrame | None) -> dict[str, float]:
    """Those of planning's assumptions that the pilot has enough data for."""
    team = team_of(labels, True, DEFAULT_RULES, "plurality")
    pairs = team.sample.dropna(subset="mean_score")
    votes = team.votes[team.votes["retained"] & (team.votes["purpose"] == "sample")]
    found: dict[str, float] = {}
    if len(pairs):
        found["models"] = len({*pairs["model_a"], *pairs["model_b"]})
    if annotators := votes["annotator"].nunique():
        found["annotators"] = annotators
    if len(seconds := votes["seconds"][votes["seconds"] > 0]) >= FEWEST_PAIRS:
        found["seconds"] = seconds.clip(upper=float(seconds.quantile(_LONGEST_QUANTILE))).mean()

    a, tie, b = pairs[SAMPLE].to_numpy(float).T
    size = a + tie + b
    if len(pairs) < FEWEST_PAIRS or not (a + b).any():
        return found
    found["tie_share"] = np.mean(tie / size)
    # Votes are +1, 0 or -1 and nothing is centred, as the plan is for win rates near one half.
    variance = 1 - found["tie_share"]
    if (size > 1).sum() >= FEWEST_PAIRS:
        product = np.nanmean(divide((a - b) ** 2 - (a + b), size * (size - 1)))
        found["agreement"] = np.clip(product / variance, 0, 1)

    verdicts = reconciled(tables.judgments(tables.or_empty(judgments)), None, "mean")
    both = pairs.merge(verdicts.groupby(PAIR)["score"].mean().dropna().reset_index(), on=PAIR)
    if len(both) >= FEWEST_PAIRS and (spread := both["score"].var()) > TINY:
        covariance = np.cov(both["score"], 2 * both["mean_score"])[0, 1]
        found["judge_correlation"] = min(1, abs(covariance) / np.sqrt(spread * variance))
    return found
