"""The release gate: a declared rule, applied to an audit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis import tables
from analysis.estimates import FEWEST_PROMPTS
from analysis.families import families
from analysis.judges import findings
from analysis.judges.audit import Audit
from analysis.judges.family import NO_RIVAL, UNINVOLVED
from analysis.judges.findings import ALL
from analysis.judges.measures import STRAY_SHARE
from analysis.wording import counted, listed, points

PASS, INVESTIGATE, BLOCK, UNCHECKED = "pass", "investigate", "block", "unchecked"

# Each question's name in a sentence, and what its finding leads to when confirmed and suspected.
_FAULTS = {
    "humans": ("Agreement with people", BLOCK, INVESTIGATE),
    "ranking": ("Agreement with people's ranking", BLOCK, INVESTIGATE),
    "position": ("Position bias", INVESTIGATE, PASS),
    "length": ("Length bias", INVESTIGATE, PASS),
    "rubric": ("A liking for the rubric's words", INVESTIGATE, PASS),
    "health": ("The rate of failures and ties", INVESTIGATE, PASS),
}

Check = tuple[str, str, str, str]


@dataclass(frozen=True)
class Gate:
    """The worst outcome of any check, the sentences behind it, and those on what went unchecked."""

    verdict: str
    reasons: tuple[str, ...]
    unchecked: tuple[str, ...]
    checks: pd.DataFrame  # check, judge, outcome, sentence


def gate(
    audit: Audit,
    models: pd.DataFrame | None,
    smallest_effect: float = 0.05,
    max_harmful_errors: int | None = None,
) -> Gate:
    """Block on a judge that fails people, on harmful errors or on unknown provenance. Investigate
    any other fault that sways its verdicts, and favour that is not ruled out.

    `smallest_effect` is the least family lift that would do harm. `max_harmful_errors` limits each
    judge's repeatable harmful verdicts.
    """
    if not 0 < smallest_effect < 1:
        raise ValueError(f"smallest_effect must be between 0 and 1, not {smallest_effect}.")
    rows = [
        *_provenance(audit, models),
        *_harm(audit, max_harmful_errors),
        *_faults(audit),
        *_favour(audit, families(models).to_dict(), smallest_effect),
    ]
    checks = pd.DataFrame(rows, columns=["check", "judge", "outcome", "sentence"], dtype="str")

    def said(outcome: str) -> tuple[str, ...]:
        return tuple(checks["sentence"][checks["outcome"] == outcome].unique())

    verdict = BLOCK if said(BLOCK) else INVESTIGATE if said(INVESTIGATE) else PASS
    return Gate(verdict, said(BLOCK) + said(INVESTIGATE) or said(PASS), said(UNCHECKED), checks)


def _provenance(audit: Audit, models: pd.DataFrame | None) -> Iterator[Check]:
    if audit.judges.empty:
        yield "verdicts", ALL, INVESTIGATE, "There are no verdicts to check. Run a judge."
        return
    declared = tables.models(tables.or_empty(models))
    for column in ("family", "revision"):
        known = set(declared["model"][declared[column].notna()])
        if lacking := {*audit.candidates, *audit.judges["judge"]} - known:
            sentence = f"No {column} is declared for {listed(lacking)}. Add it to the models table."
            yield f"{column} declared", ALL, BLOCK, sentence
        else:
            yield f"{column} declared", ALL, PASS, f"Every model and judge has a {column}."


def _faults(audit: Audit) -> Iterator[Check]:
    one_order = audit.judges.set_index("rater")["one_order"].fillna(0) > STRAY_SHARE
    for question, (topic, confirmed, suspected) in _FAULTS.items():
        found = _findings(audit, question)
        for judge, (finding, sentence) in found.items():
            if question == "position" and not one_order.get(judge):
                outcome = PASS
                alike = listed(one_order.index[~one_order])
                sentence = f"Both orders were judged by {alike}, so position bias cancels out."
            elif finding == findings.NOT_IDENTIFIED:
                alike = listed(name for name in found if found[name] == found[judge])
                outcome, sentence = UNCHECKED, f"{topic} was not checked for {alike}. {sentence}"
            elif finding == findings.CONFIRMED:
                outcome = confirmed
            else:
                outcome = suspected if finding == findings.SUSPECTED else PASS
            if question == "position" and outcome == INVESTIGATE:
                sentence += " Pairs were judged in one order only. Judge both."
            yield question, judge, outcome, sentence


def _harm(audit: Audit, most: int | None) -> Iterator[Check]:
    rates = _overall(audit, "repeatable_harmful_rate")
    if rates.empty:
        sentence = "Harmful errors were not checked: no judged pair has a right and a wrong answer."
        yield "harmful errors", ALL, UNCHECKED, sentence
        return
    found = _findings(audit, "verified")
    compared = _overall(audit, "harmful_excess_over_peers")["n"] >= FEWEST_PROMPTS
    for judge in audit.judges["rater"][audit.judges["involved"]]:
        finding, sentence = found[judge]
        if finding == findings.NOT_IDENTIFIED:
            sentence = f"The direction of {judge}'s errors was not checked. {sentence}"
        outcomes = {
            findings.NOT_IDENTIFIED: UNCHECKED,
            findings.NOT_DETECTED: PASS,
            # A strong family's wrong answers fool fair judges too, which uninvolved ones can show.
            findings.SUSPECTED: INVESTIGATE if compared[judge] else BLOCK,
            findings.CONFIRMED: BLOCK,
        }
        yield "harmful errors", judge, outcomes[finding], sentence
        if most is None:
            continue
        errors = int((audit.harmful["judge"] == judge).sum())
        if rates["n"][judge]:
            sentence = f"{judge} gave {counted(errors, 'repeatable harmful verdict')}"
            outcome = BLOCK if errors > most else PASS
            yield "harmful count", judge, outcome, f"{sentence}; the limit is {most:,}."
        else:
            sentence = f"{judge}'s harmful verdicts were not counted. {rates['note'][judge]}"
            yield "harmful count", judge, UNCHECKED, sentence


def _favour(audit: Audit, family: dict[Any, str], smallest: float) -> Iterator[Check]:
    highest = _overall(audit, "family_lift")["high"].dropna().to_dict()
    highest = _overall(audit, "human_anchored_lift")["high"].dropna().to_dict() | highest
    own_family = audit.judges.set_index("rater")["family"].to_dict()
    for judge, (finding, sentence) in _findings(audit, "family").items():
        if judge == ALL and finding not in (findings.CONFIRMED, findings.SUSPECTED):
            continue
        if sentence == NO_RIVAL:
            outcome = UNCHECKED
            sentence = f"{judge} has nobody to favour: no pair sets its family against another."
        elif sentence == UNINVOLVED:
            # This is the remedy for family bias, and no further data could test it.
            outcome = UNCHECKED
            theirs = listed(family[name] for name in audit.candidates if name in family)
            sentence = (
                f"{judge} has none to favour: its family is {own_family[judge]}, and the "
                f"candidates' are {theirs}."
            )
            own = {_stem(judge), _stem(own_family[judge])} - {""}
            if alike := [name for name in audit.candidates if _stem(name) in own]:
                outcome = INVESTIGATE
                sentence += f" Yet it is named like {listed(alike)}. Check the families' spelling."
        elif finding == findings.NOT_IDENTIFIED:
            outcome = INVESTIGATE
            sentence = f"Whether {judge} favours its family is not identified. {sentence}"
        elif finding != findings.NOT_DETECTED:
            outcome = INVESTIGATE
        else:
            outcome = PASS if highest[judge] < smallest else INVESTIGATE
            sentence = (
                f"{judge}'s family lift is at most {points(highest[judge])} points, which "
                f"{'rules' if outcome == PASS else 'does not rule'} out the declared "
                f"{100 * smallest:g}."
            ) + " Judge more prompts." * (outcome != PASS)
        yield "family", judge, outcome, sentence


def _stem(name: str) -> str:
    """The first word of a name: gpt for gpt-4o and for openai/GPT35."""
    found = re.match("[a-z]{3,}", name.rpartition("/")[2].lower())
    return found[0] if found else ""


def _overall(audit: Audit, measure: str) -> pd.DataFrame:
    rows = audit.estimates
    return rows[(rows["measure"] == measure) & (rows["slice"] == ALL)].set_index("rater")


def _findings(audit: Audit, question: str) -> dict[str, tuple[str, str]]:
    rows = audit.findings[audit.findings["question"] == question].to_dict("records")
    return {row["judge"]: (row["finding"], row["sentence"]) for row in rows}
