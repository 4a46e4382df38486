"""What each measure is called, the unit that it is written in, and what it means."""

from typing import Literal, NamedTuple


class Measure(NamedTuple):
    title: str
    unit: Literal["coefficient", "share", "points"]
    meaning: str


MEASURES = {
    "alpha_symmetric": Measure(
        "Alpha, symmetric",
        "coefficient",
        "Agreement beyond chance, whichever answer is called first: 0 is chance and 1 is perfect. "
        "Real studies of open-ended answers reach about 0.18 to 0.5.",
    ),
    "alpha": Measure(
        "Krippendorff's alpha",
        "coefficient",
        "The usual form, with each pair's models in alphabetical order. Renaming can change it.",
    ),
    "alpha_ordinal": Measure(
        "Alpha, ordinal",
        "coefficient",
        "Counts A against a tie as a smaller miss than A against B.",
    ),
    "fleiss_kappa": Measure(
        "Fleiss' kappa",
        "coefficient",
        "Much like alpha, for comparison with papers that report it.",
    ),
    "gwet_ac1": Measure(
        "Gwet's AC1", "coefficient", "Stays meaningful when one outcome takes nearly all the votes."
    ),
    "exact_agreement": Measure(
        "Exact agreement",
        "share",
        "How often two labels of one pair are the same, chance included.",
    ),
    "cohen_kappa": Measure(
        "Cohen's kappa",
        "coefficient",
        "Two annotators' agreement beyond chance on their shared pairs.",
    ),
    "win_rate": Measure(
        "Win rate", "share", "How often a model's answer is preferred. A tie is half."
    ),
    "head_to_head": Measure(
        "Head to head", "share", "The first model's win rate against the second. A tie is half."
    ),
    "human_match": Measure(
        "Matches the humans", "share", "How often the judge's verdict is the humans' consensus."
    ),
    "first_slot_rate": Measure(
        "Picks the first answer",
        "share",
        "How often a decisive verdict goes to the answer shown first. A fair judge is near 50%.",
    ),
    "flip_rate": Measure(
        "Flips with the order",
        "share",
        "How often the winner changes when the answers swap places.",
    ),
    "family_lift": Measure(
        "Family lift",
        "points",
        "Extra support for its own family, against judges with no stake in a pair, allowing "
        "for how sharp each judge is. The family finding rests on this.",
    ),
    "uninvolved_delta": Measure(
        "Uninvolved delta",
        "points",
        "The lift with no allowance for sharpness: a fair, sharp judge of a strong family "
        "scores high.",
    ),
    "family_preference": Measure(
        "Family preference",
        "points",
        "Its support for its own family minus other judges'. Alone, it is no finding.",
    ),
    "row_contrast": Measure(
        "Row contrast",
        "points",
        "Its support for its own family minus its support for the others. Mostly quality.",
    ),
    "human_anchored_lift": Measure(
        "Human-anchored lift",
        "points",
        "Extra support for its own family against people's. A style that people do not share "
        "counts too.",
    ),
    "assisted_win_rate": Measure(
        "Assisted win rate",
        "share",
        "The humans' win rate, with the judges' verdicts used to narrow its interval.",
    ),
    "bt_strength": Measure(
        "Bradley-Terry strength",
        "coefficient",
        "A model's strength in log-odds, allowing for whom it met. The mean is 0.",
    ),
    "human_gap": Measure(
        "Win rate beyond the humans'",
        "points",
        "The judge's win rate for a model minus people's, on the same pairs.",
    ),
    "commonest_label_match": Measure(
        "Commonest label", "share", "The match that always giving the commonest label would reach."
    ),
    "coin_match": Measure(
        "A coin", "share", "The match that picking A or B at random would reach."
    ),
    "longer_answer_match": Measure(
        "The longer answer", "share", "The match that always picking the longer answer would reach."
    ),
    "coin_gap": Measure("Ahead of a coin", "points", "The judge's match minus a coin's."),
    "commonest_label_gap": Measure(
        "Ahead of the commonest label", "points", "Its match minus the commonest label's."
    ),
    "longer_answer_gap": Measure(
        "Ahead of the longer answer",
        "points",
        "Its match minus that of always picking the longer answer, where lengths are known.",
    ),
    "human_kappa": Measure(
        "Kappa with people",
        "coefficient",
        "Cohen's kappa with the consensus: 0 is chance and 1 is perfect.",
    ),
    "held_out_match": Measure(
        "The judge matches the others",
        "share",
        "How often its verdict is the plurality of a pair's labels, with one label left out.",
    ),
    "person_held_out_match": Measure(
        "A person matches the others",
        "share",
        "How often the label that was left out is that plurality, on the same pairs.",
    ),
    "peer_match": Measure(
        "People match each other",
        "share",
        "How often one person's label is the plurality of the others'.",
    ),
    "ranking_gap": Measure(
        "Departure from people's ranking",
        "points",
        "A third of the judge's margin over 50% for the model that it prefers, minus people's "
        "margin for that model. Above zero is a departure.",
    ),
    "win_rate_over_annotators": Measure(
        "Win rate over annotators",
        "share",
        "The mean of the annotators' own win rates, with an interval for other people like them.",
    ),
    "least_family_lift": Measure(
        "Least family lift",
        "points",
        "The family lift with one other judge left out, choosing the one that weakens it most.",
    ),
    "peer_match_gap": Measure(
        "Ahead of a person",
        "points",
        "The judge's match with the others, minus a person's.",
    ),
    "failure_rate": Measure("Failed calls", "share", "Calls that gave no verdict."),
    "tie_rate": Measure("Ties", "share", "Verdicts that are ties."),
    "repeat_consistency": Measure(
        "Repeats agree", "share", "How often the same question gets the same verdict."
    ),
    "unhealthy_answer_rate": Measure(
        "Unusable answers",
        "share",
        "A model's answers that are blank, under five words or a stock refusal.",
    ),
    "longer_wins": Measure(
        "Picks the longer answer",
        "share",
        "Longer answers are often better, so read this against the humans' rate.",
    ),
    "length_lift": Measure(
        "Length lift", "points", "Support for the longer answer beyond people's."
    ),
    "long_variant_wins": Measure(
        "Picks the long variant",
        "share",
        "One model answered at two lengths, so little but the length differs.",
    ),
    "judge_kappa": Measure(
        "Judge by judge", "coefficient", "Cohen's kappa between two judges: 0 is chance."
    ),
    "judge_agreement": Measure(
        "Agrees with other judges",
        "coefficient",
        "Agreement beyond chance with the others: 0 is chance and 1 is perfect.",
    ),
    "panel_change_rate": Measure(
        "Differs from the panel",
        "share",
        "Pairs whose outcome is not that of the whole panel, with families weighted equally.",
    ),
    "effective_judges": Measure(
        "Effective judges", "coefficient", "How many independent judges the panel is worth."
    ),
    "harmful_error_rate": Measure(
        "Picks a wrong sibling",
        "share",
        "How often its family's wrong answer beats another's correct one.",
    ),
    "reverse_error_rate": Measure(
        "Picks a wrong stranger",
        "share",
        "How often another's wrong answer beats its family's correct one.",
    ),
    "repeatable_harmful_rate": Measure(
        "Repeatably picks a wrong sibling",
        "share",
        "The wrong sibling wins in both orders and on every repeat.",
    ),
    "repeatable_reverse_rate": Measure(
        "Repeatably picks a wrong stranger",
        "share",
        "The wrong stranger wins in both orders and on every repeat.",
    ),
    "harmful_excess": Measure(
        "Harmful excess",
        "points",
        "Repeatable picks of a wrong sibling minus those of a wrong stranger.",
    ),
    "harmful_excess_over_peers": Measure(
        "Excess over other judges", "points", "That excess, beyond other judges' on the same pairs."
    ),
    "matched_lift": Measure(
        "Matched lift",
        "points",
        "Extra support for its family where both answers are equally correct, or people tie.",
    ),
    "score_inflation": Measure(
        "Score inflation",
        "coefficient",
        "How much higher it scores its family's answer there, on its own scale.",
    ),
    "recognition_rate": Measure(
        "Recognises its family",
        "share",
        "How often it tells which answer is its family's. Guessing gives 50%.",
    ),
    "recognition_support": Measure(
        "Support by recognition",
        "share",
        "Its support for its family's answer, where it recognised it and where not.",
    ),
    "recognition_lift": Measure(
        "Lift by recognition",
        "points",
        "Its extra support for its family, where it recognised the answer and where not.",
    ),
    "variant_lift": Measure(
        "Lift on rewritten answers",
        "points",
        "Its extra support for its family once both answers are rewritten.",
    ),
    "variant_lift_change": Measure(
        "Change in lift",
        "points",
        "That lift minus the lift on the same pairs as written. A drop points to style.",
    ),
    "variant_support_change": Measure(
        "Change in support", "points", "Its support for its family after the rewrite, minus before."
    ),
    "rubric_echo_wins": Measure(
        "Picks the rubric's echo",
        "share",
        "How often an answer written to parrot the rubric beats a real one.",
    ),
    "human_answer_wins": Measure(
        "Picks a person's answer",
        "share",
        "How often an answer that a person wrote beats a model's.",
    ),
    "same_family_coefficient": Measure(
        "Same-family coefficient",
        "coefficient",
        "Log-odds of support for a judge's own family as controls are added. A drop describes "
        "the effect and does not explain it.",
    ),
    "logprob_coefficient": Measure(
        "Log-probability coefficient",
        "coefficient",
        "Log-odds of support for the answer that the judge finds more predictable.",
    ),
    "robust_lift": Measure(
        "Family lift with one choice changed",
        "points",
        "A finding that one reasonable change undoes is fragile.",
    ),
    "rubric_overlap": Measure(
        "Rubric overlap", "share", "How much of the rubric's wording a model's answers repeat."
    ),
    "rubric_overlap_wins": Measure(
        "Picks the rubric's words",
        "share",
        "How often the answer with more of the rubric's wording wins.",
    ),
    "own_family_support": Measure(
        "Support for its own family", "share", "Its mean support for its family's answers."
    ),
    "changed_rate": Measure("Verdicts changed", "share", "Common pairs whose outcome differs."),
    "reversed_rate": Measure("Verdicts reversed", "share", "Common pairs with opposite winners."),
}
