"""The public audit: every question, asked of every judge."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis import clusters, estimates, tables
from analysis.distributions import SIGNIFICANCE
from analysis.humans.rules import DEFAULT_RULES, ScreeningRules
from analysis.humans.team import team_notes, team_of
from analysis.judges import cases, published, regression, robustness
from analysis.judges.answers import answers_of
from analysis.judges.family import family_findings
from analysis.judges.findings import ALL, NOT_IDENTIFIED, figures
from analysis.judges.grid import Grid, undeclared
from analysis.judges.health import health_findings
from analysis.judges.human_match import human_findings, match_by_confidence
from analysis.judges.length import length_findings
from analysis.judges.measures import Inputs, gathered, labelled_by_model, measures
from analysis.judges.missing import missing
from analysis.judges.panel import panel_findings
from analysis.judges.position import position_findings
from analysis.judges.ranking import ranking_findings
from analysis.judges.rubric import rubric_findings, rubric_overlap
from analysis.judges.verified import verified_findings
from analysis.resampling import SEED, divide
from analysis.slices import slices, variant_notes
from analysis.wording import counted, listed, overview, spelling_notes

_FINDINGS = ["judge", "question", "finding", "sentence", "advice"]
_SILENT = "Every call to this judge failed.", "Read its failed replies, and run it again."
_JUDGES = ["rater", "judge", "run", "family", "involved", "one_order"]


@dataclass(frozen=True)
class Audit:
    """The judges' figures, and what may be concluded from them. A table may be empty."""

    estimates: pd.DataFrame
    findings: pd.DataFrame
    notes: tuple[str, ...]
    missing: pd.DataFrame  # what would unlock each measure without a figure
    # Each rater's judge, run and family; whether a candidate shares it; and the share of its
    # pairs that it judged in one order only.
    judges: pd.DataFrame
    candidates: tuple[str, ...]
    annotators: pd.DataFrame  # the screening, as in `agreement`
    support: pd.DataFrame  # each judge's mean support for each family
    disagreements: pd.DataFrame  # the worst with the humans
    harmful: pd.DataFrame  # every repeatable harmful verdict
    specifications: pd.DataFrame  # the family measures under other choices; thorough only
    design: pd.DataFrame  # the regressions' rows; thorough only
    settings: dict[str, object]

    def __repr__(self) -> str:
        """The findings in full, which a DataFrame would cut short."""
        found = self.findings[["judge", "question", "finding", "sentence"]].to_numpy()
        return overview(self, ["{}, {}, {}: {}".format(*row) for row in found] + list(self.notes))


def audit(
    judgments: pd.DataFrame,
    labels: pd.DataFrame | None = None,
    responses: pd.DataFrame | None = None,
    models: pd.DataFrame | None = None,
    *,
    by: Sequence[str] = (),
    reconcile: str = "mean",
    screen: bool = True,
    rules: ScreeningRules = DEFAULT_RULES,
    method: str = "plurality",
    thorough: bool = False,
    recognitions: pd.DataFrame | None = None,
    logprobs: pd.DataFrame | None = None,
    rubrics: pd.DataFrame | None = None,
) -> Audit:
    """Measure each judge overall and for each tag in `by`.

    `thorough` adds the regressions, the specification curve and the rubric overlap. `recognitions`
    is a judgments table whose winner is the answer that the judge took for its family's. A judge
    with several runs is reported once for each, as `judge (run)`.
    """
    judgments = tables.judgments(tables.or_empty(judgments))
    team = team_of(labels, screen, rules, method)
    tags = [tables.responses(tables.or_empty(responses))] if by else []
    tagged, tag_notes = slices(by, judgments, team.labels, *tags)
    answers = answers_of(responses, judgments, team.labels)
    inputs = gathered(judgments, team, answers, models, reconcile, recognitions)

    parts = [measures(inputs, thorough).assign(slice=ALL)]
    for name, prompts in tagged.items():
        parts.append(estimates.withheld(measures(inputs.within(prompts))).assign(slice=name))
    found = _findings(pd.concat(parts, ignore_index=True), inputs)

    grid = inputs.grid if len(inputs.verdicts) else None
    curve, design = pd.DataFrame(columns=robustness.SPECIFICATIONS), pd.DataFrame()
    if grid:
        parts.append(match_by_confidence(grid.verdicts))
    if grid and thorough:
        curve = robustness.specifications(grid, models, reconcile, tagged)
        design = regression.design(grid, answers, logprobs, tagged)
        kin = [*regression.regressions(design), robustness.robust_lift(curve)]
        parts += [*labelled_by_model(kin, inputs), *rubric_overlap(grid, answers, rubrics)]
        curve = estimates.nullable(curve[robustness.SPECIFICATIONS])
    rows = estimates.table(parts)
    notes = [*_notes(inputs, reconcile), *_unmatched(judgments, team.labels)]
    sides = [rows[model] for rows in (judgments, team.labels) for model in ("model_a", "model_b")]
    notes += spelling_notes(*sides) + spelling_notes(judgments["judge"])
    return Audit(
        estimates=rows,
        findings=found,
        notes=(*notes, *team_notes(team), *tag_notes),
        missing=missing(rows, thorough),
        judges=_judges(inputs.verdicts, grid) if grid else pd.DataFrame(columns=_JUDGES),
        candidates=tuple(sorted({m for s in "ab" for m in inputs.verdicts[f"model_{s}"].unique()})),
        annotators=team.annotators,
        support=published.support_table(grid) if grid else pd.DataFrame(columns=published.SUPPORT),
        disagreements=(
            cases.disagreements(grid, judgments)
            if grid
            else pd.DataFrame(columns=cases.DISAGREEMENTS)
        ),
        harmful=cases.harmful(grid, judgments) if grid else pd.DataFrame(columns=cases.HARMFUL),
        specifications=curve,
        design=design,
        settings={"reconcile": reconcile, "screen": screen, "method": method, "thorough": thorough}
        | {"seed": SEED, "significance": SIGNIFICANCE},
    )


def _unmatched(judgments: pd.DataFrame, labels: pd.DataFrame) -> list[str]:
    """Labels that meet no judgment are usually spelt differently, not missing."""
    if judgments.empty or labels.empty:
        return []
    for columns, what in ((["prompt_id"], "prompt id"), (["model_a", "model_b"], "model")):
        judged, labelled = (
            {v for c in columns for v in t[c].unique()} for t in (judgments, labels)
        )
        if not judged & labelled:
            return [
                f"The labels and the judgments have no {what} in common: the labels have "
                f"{min(labelled)!r}, the judgments {min(judged)!r}. Spell them alike."
            ]
    return []


def _findings(rows: pd.DataFrame, inputs: Inputs) -> pd.DataFrame:
    """All but `panel` rest on all the prompts."""
    overall, unknown = figures(rows[rows["slice"] == ALL]), undeclared(inputs.verdicts)
    judges = list(overall["failure_rate"])
    probed = sorted({*judges, *overall["long_variant_wins"]})
    questions = {
        "position": position_findings(overall),
        "family": family_findings(overall, unknown),
        "length": length_findings(overall, probed),
        "humans": human_findings(overall, judges),
        "ranking": ranking_findings(rows[rows["slice"] == ALL], judges),
        "health": health_findings(overall),
        "verified": verified_findings(overall, unknown),
        "rubric": rubric_findings(overall),
        "panel": panel_findings(rows),
    }
    raters = {rater for answers in questions.values() for rater in answers}
    found = [
        (rater, question, *answers[rater])
        for rater in sorted(raters, key=lambda name: (name == ALL, name))
        for question, answers in questions.items()
        if rater in answers
    ]
    table = pd.DataFrame(found, columns=_FINDINGS, dtype="str")
    answered = {
        r
        for v in (inputs.verdicts, inputs.variants)
        for r in v["rater"][v["verdicts"] > 0].unique()
    }
    silent = ~table["judge"].isin([*answered, ALL]) & (table["finding"] == NOT_IDENTIFIED)
    table.loc[silent, ["sentence", "advice"]] = _SILENT
    return table


def _judges(verdicts: pd.DataFrame, grid: Grid) -> pd.DataFrame:
    rows = verdicts[["rater", "judge", "run", "judge_family"]].drop_duplicates("rater")
    answered = grid.column("verdicts") > 0
    once = answered & np.isnan(grid.column("flipped"))
    rows = rows.sort_values("rater").assign(
        involved=~grid.uninvolved.all(axis=1),
        one_order=divide(once.sum(axis=1), answered.sum(axis=1)),
    )
    return estimates.nullable(rows.set_axis(_JUDGES, axis=1), "family")


def _notes(inputs: Inputs, reconcile: str) -> list[str]:
    verdicts, notes = inputs.verdicts, variant_notes(inputs.variants)
    if verdicts.empty:
        return notes or ["There are no judgments to audit yet."]
    if len(simulated := verdicts["rater"][verdicts["simulated"]].unique()):
        notes.append(f"Simulated, not real models' verdicts: those of {listed(simulated)}.")
    for judge, failures in verdicts.groupby("rater")["failures"].sum().items():
        if failures:
            notes.append(
                f"{judge} gave no verdict in {counted(failures, 'call')}; none counts as a tie."
            )
    if reconcile == "strict" and (
        lone := (verdicts["score"].isna() & (verdicts["verdicts"] > 0)).sum()
    ):
        notes.append(
            f"Strict reconciling leaves out {counted(lone, 'verdict')} without the other order."
        )
    if (prompts := verdicts["prompt"].nunique()) < estimates.FEWEST_PROMPTS:
        notes.append(
            f"The judgments cover only {counted(prompts, 'prompt')}, and intervals and findings "
            f"need {estimates.FEWEST_PROMPTS}. Read the figures as counts."
        )
    return notes + clusters.notes(verdicts)
