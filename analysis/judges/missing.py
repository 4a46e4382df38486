"""What would unlock each measure that an audit lacks."""

import pandas as pd

_THOROUGH = "Ask for the thorough audit."
_NEEDS = {
    "Have people label a random sample of the judged pairs.": (
        "human_match human_kappa human_gap ranking_gap"
    ),
    "Add word counts, and human labels on a sample of pairs.": "longer_answer_gap",
    "Give some of the judged pairs a second human label.": "peer_match peer_match_gap",
    "Judge every pair in both orders, and record the order shown.": "first_slot_rate flip_rate",
    "Judge each pair twice or more in the same order.": "repeat_consistency",
    "Add the responses, or their word counts.": "longer_wins unhealthy_answer_rate",
    "Add word counts, and two human labels on a sample of pairs.": "length_lift",
    "Run the length probe.": "long_variant_wins",
    "Have a second judge see the same pairs.": (
        "judge_kappa judge_agreement effective_judges panel_change_rate"
    ),
    "Use judges of three families, some shared with a candidate, in both orders.": (
        "family_lift uninvolved_delta family_preference row_contrast"
    ),
    "Have two people label a sample of the pairs with a judge's family in them.": (
        "human_anchored_lift"
    ),
    "Label a random sample with known probabilities, and judge all pairs.": "assisted_win_rate",
    "Mark answers correct or wrong, in the responses' `correct` column or with a verifier.": (
        "harmful_error_rate reverse_error_rate repeatable_harmful_rate repeatable_reverse_rate "
        "harmful_excess harmful_excess_over_peers matched_lift"
    ),
    "Add the judges' scores, on answers equally correct or tied by people.": "score_inflation",
    "Run the recognition probe.": "recognition_rate recognition_support recognition_lift",
    "Run a rewriting probe: plain, matched, paraphrased or canonical.": (
        "variant_lift variant_lift_change variant_support_change"
    ),
    "Run the rubric echo probe.": "rubric_echo_wins",
    "Add answers written by people, as the variant `human`, and judge them.": "human_answer_wins",
}
_THOROUGH_NEEDS = {
    "Judge 20 prompts or more in both orders, with a judge of a candidate's family.": (
        "same_family_coefficient"
    ),
    "Use judges of three families, some shared with a candidate, in both orders.": "robust_lift",
    "Add the judges' log-probabilities of the answers.": "logprob_coefficient",
    "Add the judges' rubrics and the answers' texts.": "rubric_overlap rubric_overlap_wins",
}


def missing(estimates: pd.DataFrame, thorough: bool) -> pd.DataFrame:
    """A row for each measure without a figure. A measure's own reason beats the general one."""
    known = set(estimates["measure"][estimates["estimate"].notna()])
    refused = estimates[~estimates["measure"].isin(known) & (estimates["slice"] == "all")]
    reasons = {m: notes.mode().iloc[0] for m, notes in refused.groupby("measure")["note"]}
    needs = {m: need for need, measures in _NEEDS.items() for m in measures.split()}
    for need, measures in _THOROUGH_NEEDS.items():
        needs |= dict.fromkeys(measures.split(), need if thorough else _THOROUGH)
    for measure in {"family_lift", "human_anchored_lift", "length_lift"} & set(reasons):
        needs[measure] = reasons[measure]
    rows = [(m, need) for m, need in (reasons | needs).items() if m not in known]
    return pd.DataFrame(rows, columns=["measure", "needs"], dtype="str")
