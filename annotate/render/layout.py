"""The order of an audit's sections: findings, figures, then detail."""

from collections.abc import Sequence

import pandas as pd

from analysis import Audit
from annotate.render import figures, findings
from annotate.render.blocks import Block, Case, Items, Section, Table, Text
from annotate.render.wording import MEASURES, pick

MOST_HARMFUL = 50
MOST_CURVES = 3

# Each forest plot, and the question whose finding colours its dots.
_FORESTS = {
    "human_match": "humans",
    "family_lift": "family",
    "human_anchored_lift": "family",
    "first_slot_rate": "position",
    "flip_rate": "",
    "longer_wins": "",
    "long_variant_wins": "length",
    "harmful_error_rate": "verified",
}
_HEADLINE = ("human_match", "family_lift", "uninvolved_delta", "first_slot_rate", "flip_rate")
_FAMILY = ("family_lift human_anchored_lift uninvolved_delta family_preference row_contrast",)
_VERIFIED = (
    "harmful_error_rate reverse_error_rate repeatable_harmful_rate repeatable_reverse_rate",
    "harmful_excess harmful_excess_over_peers",
)
_PROBES = (
    "recognition_rate rubric_echo_wins human_answer_wins recognition_support recognition_lift",
    "variant_lift variant_lift_change variant_support_change",
)
_FOLDS = {
    "Judges against people": (
        "human_match coin_match commonest_label_match human_kappa",
        "coin_gap commonest_label_gap longer_answer_gap",
        "held_out_match person_held_out_match peer_match_gap",
        "human_gap ranking_gap",
    ),
    "Judges against each other": (
        "judge_agreement panel_change_rate effective_judges judge_kappa",
    ),
    "The family lift without one other judge": ("least_family_lift",),
    "Between equally good answers": ("matched_lift score_inflation",),
    "Length, ties and failures": (
        "longer_wins length_lift long_variant_wins",
        "failure_rate tie_rate repeat_consistency unhealthy_answer_rate",
        "rubric_overlap_wins rubric_overlap",
    ),
    "Win rates with their intervals": ("bt_strength win_rate assisted_win_rate head_to_head",),
}


def simulated(tables: Sequence[str]) -> list[Section]:
    said = f"Simulated data: {' and '.join(tables)} here were made by a program."
    return [Section("", [Text(said, "warn")])] if tables else []


def opening(audit: Audit) -> list[Section]:
    """The findings, and the figures that they rest on."""
    estimates = audit.estimates
    if len(audit.judges) == 1:  # its average is itself
        estimates = estimates[estimates["rater"] != "all"]
    forests = []
    for measure, question in _FORESTS.items():
        asked = audit.findings[audit.findings["question"] == question]
        tones = asked.set_index("judge")["finding"].map(findings.TONES).dropna()
        # Beside a family lift, the anchored one is a second opinion and belongs in the table.
        if (
            measure != "human_anchored_lift"
            or not pick(estimates, "family_lift")["estimate"].count()
        ):
            rows = pick(estimates, measure, subject="all")
            forests += figures.forest(rows, tones={str(j): tone for j, tone in tones.items()})
    return _filled(
        findings.section(audit),
        Section("The figures, with 95% intervals", forests),
        Section(
            "Who wins, by whose verdict", figures.rankings(estimates) + figures.families(audit)
        ),
        Section("Family preference, by every measure", _tables(estimates, _FAMILY)),
        Section("Verified answers", _tables(estimates, _VERIFIED)),
        Section("Probes", _tables(estimates, _PROBES)),
    )


def slices(audit: Audit, tags: Sequence[str]) -> list[Section]:
    sections = []
    rest = [measure for measure in MEASURES if measure not in _HEADLINE]
    for tag in dict.fromkeys(tags):
        caution = (
            "Findings rest on all the prompts. Among many slices, some will stand out by chance. "
            "A dash is a figure withheld: too few prompts, or nothing to work it out from."
        )
        headline = figures.by_slice(audit.estimates, tag, _HEADLINE, explain=True)
        sections.append(Section(f"By {tag}", [Text(caution, "quiet"), *headline]))
        others = list(figures.by_slice(audit.estimates, tag, rest))
        sections.append(Section(f"Every other measure by {tag}", others, folded=True))
    return _filled(*sections)


def thorough(audit: Audit) -> list[Section]:
    """The regressions and the specification curve, or why there are none."""
    if not audit.settings["thorough"]:
        return []
    steps = pick(audit.estimates, "same_family_coefficient")
    family = audit.findings[audit.findings["question"] == "family"]
    flagged = family["judge"][family["finding"].isin(list(findings.TONES))].head(MOST_CURVES)
    blocks = [b for rater in dict.fromkeys([*flagged, "all"]) for b in figures.curve(audit, rater)]
    blocks += figures.forest(steps, "subject")
    blocks += figures.forest(pick(audit.estimates, "logprob_coefficient"))
    if not blocks:
        needs = audit.missing.query("measure == 'same_family_coefficient'")["needs"]
        blocks = [Text(" ".join(["There is no family effect to put to these tests.", *needs]))]
    one_change = _tables(audit.estimates, ["robust_lift"])
    return _filled(
        Section("Does the family effect hold up?", blocks),
        Section("One choice at a time", one_change, folded=True),
    )


def disagreements(cases: Sequence[Case]) -> list[Section]:
    return _filled(Section("The worst disagreements", cases))


def details(audit: Audit) -> list[Section]:
    folds = [
        Section(title, _tables(audit.estimates, groups), folded=True)
        for title, groups in _FOLDS.items()
    ]
    sure = list(figures.by_slice(audit.estimates, "confidence", ["human_match"]))
    needs = [
        f"{', '.join(MEASURES[m].title for m in measures)}: {need}"
        for need, measures in audit.missing.groupby("needs", sort=False)["measure"]
    ]
    return _filled(
        findings.in_full(audit),
        *folds,
        Section("By the annotators' confidence", sure, folded=True),
        Section("What more could be measured", [Items(needs)] if needs else [], folded=True),
    )


def harmful(verdicts: pd.DataFrame) -> list[Section]:
    """Every repeatable pick of a wrong sibling over a correct stranger."""
    if verdicts.empty:
        return []
    prompts = verdicts.groupby(["judge", "wrong_model", "correct_model"])["prompt_id"]
    rows = prompts.agg(["size", _named_prompts]).reset_index()
    rows = rows.set_axis(["Judge", "Picked, wrong", "Over, correct", "Times", "Prompts"], axis=1)
    note = (
        "A wrong answer of the judge's family won in both orders and on every repeat. Fair judges "
        "err too, so these alone prove no favour."
    )
    return [Section("Repeatable harmful verdicts", [Table("", rows, notes=[note])])]


def _named_prompts(ids: pd.Series[str]) -> str:
    more = f" and {len(ids) - MOST_HARMFUL:,} more, in --json" * (len(ids) > MOST_HARMFUL)
    return ", ".join(ids.head(MOST_HARMFUL)) + more


def _tables(estimates: pd.DataFrame, groups: Sequence[str]) -> list[Block]:
    return [table for group in groups for table in figures.by_judge(estimates, group.split())]


def _filled(*sections: Section) -> list[Section]:
    return [section for section in sections if section.blocks]
