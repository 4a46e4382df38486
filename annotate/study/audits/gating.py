"""The release gate: the declared rule, applied to the audit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

import analysis
from analysis.wording import listed
from annotate.errors import PairjuryError
from annotate.study import settings
from annotate.study.audits.evidence import Asked, Evidence
from annotate.study.study import Study

EXIT_CODES = {"pass": 0, "investigate": 3, "block": 4}


@dataclass(frozen=True)
class Gated:
    """The verdict, with the rule that it came from and all that bears on it."""

    verdict: str
    reasons: Sequence[str]
    unchecked: Sequence[str]
    checks: pd.DataFrame
    harmful: pd.DataFrame
    smallest_effect: float
    max_harmful_errors: int | None
    notes: Sequence[str]


def rule(
    study: Study | None, smallest_effect: float | None, max_harmful_errors: int | None
) -> settings.Gate:
    """A study's own. Files declare none, so they get a new study's, or what is given instead."""
    if study:
        if smallest_effect is not None or max_harmful_errors is not None:
            raise PairjuryError(
                f"A study's rule is the one under [gate] in {study.settings_path}. Change it "
                "there, where a late change is put on record."
            )
        return study.settings.gate
    if smallest_effect is None:
        smallest_effect = settings.defaults()["gate"]["smallest_effect"]
    if not 0 < smallest_effect < 1:
        raise PairjuryError("The smallest effect is a fraction: write five points as 0.05.")
    return settings.Gate(smallest_effect=smallest_effect, max_harmful_errors=max_harmful_errors)


def gate(evidence: Evidence, declared: settings.Gate, judges: Sequence[str] = ()) -> Gated:
    """Always on the default audit: a choice made after seeing the verdicts is no declared rule."""
    if evidence.judgments.empty:
        raise PairjuryError("There are no judgments to gate. Run `pairjury judge`, or import some.")
    audit, limits = evidence.audit(Asked()), declared.model_dump()
    if judges:
        audit = _only(audit, judges)
    found = analysis.gate(audit, evidence.models, **limits)
    return Gated(**vars(found), harmful=audit.harmful, **limits, notes=audit.notes)


def _only(audit: analysis.Audit, names: Sequence[str]) -> analysis.Audit:
    """The other judges stay in the estimates, as the yardstick that they were."""
    known = audit.judges
    spelt = [known["rater"], known["judge"], known["judge"] + "@" + known["run"]]
    if unknown := set(names) - set(pd.concat(spelt)):
        raise PairjuryError(
            f"There is no judge {listed(unknown)}. The judges here: {', '.join(known['rater'])}."
        )
    kept = known[pd.concat(spelt, axis=1).isin(names).any(axis=1)]
    findings, harmful = (t[t["judge"].isin(kept["rater"])] for t in (audit.findings, audit.harmful))
    return replace(audit, judges=kept, findings=findings, harmful=harmful)
