"""Statistics for pairwise labels and judgments: DataFrames in, frozen results out."""

from analysis.columns import TableError
from analysis.gating import Gate, gate
from analysis.humans.agreement import Agreement, agreement, consensus, screening
from analysis.humans.rules import ScreeningRules
from analysis.judges.audit import Audit, audit
from analysis.judges.comparison import Comparison, compare
from analysis.judges.contested import contested
from analysis.judges.joined import joined
from analysis.judges.layered import layered
from analysis.line_up import answerable
from analysis.planning import Plan, plan

__all__ = [
    "Agreement",
    "Audit",
    "Comparison",
    "Gate",
    "Plan",
    "ScreeningRules",
    "TableError",
    "agreement",
    "answerable",
    "audit",
    "compare",
    "consensus",
    "contested",
    "gate",
    "joined",
    "layered",
    "plan",
    "screening",
]
