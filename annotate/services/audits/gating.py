"""The release gate: the declared rule, applied to the audit."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

import analysis
from analysis.wording import listed
from annotate.model import settings
from annotate.model.audits import Asked, Evidence, Gated
from annotate.model.errors import Command, PairjuryError


def rule(smallest_effect: float | None, max_harmful_errors: int | None) -> settings.Gate:
    """Files declare none, so they get a new study's, or what is given instead."""
    if smallest_effect is None:
        smallest_effect = settings.Gate().smallest_effect
    if not 0 < smallest_effect < 1:
        raise PairjuryError("The smallest effect is a fraction: write five points as 0.05.")
    return settings.Gate(smallest_effect=smallest_effect, max_harmful_errors=max_harmful_errors)


def gate(evidence: Evidence, declared: settings.Gate, judges: Sequence[str] = ()) -> Gated:
    """Always on the default audit: a choice made after seeing the verdicts is no declared rule."""
    if evidence.judgments.empty:
        raise PairjuryError(
            t"There are no judgments to gate. Use {Command('judge')}, or import some."
        )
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
