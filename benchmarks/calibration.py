"""Do the findings keep their promises on simulated studies with a known truth?

python benchmarks/calibration.py [fair|planted|questions|anchor|probes] [RUNS]
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

import analysis
from analysis import simulate, tables
from analysis.judges.family import family, family_findings
from analysis.judges.findings import figures
from analysis.judges.grid import grid_of
from analysis.judges.verdicts import reconciled
from analysis.simulate import HONEST, PAPER_LIKE, Judge

TEAM = dict.fromkeys(("first", "second", "third"), HONEST)
EQUAL = tuple(Judge(i, 0.85, 1.75) for i in range(4))
UNEQUAL = tuple(
    replace(judge, sharpness=s) for judge, s in zip(PAPER_LIKE, (2, 1.2, 0.8, 0.4), strict=True)
)
PUBLISHED = ("row_contrast", "family_preference", "uninvolved_delta")
QUESTIONS = ("position", "family", "length", "humans", "ranking", "health", "verified", "panel")
BATCH = 25
Rng = np.random.Generator


def one_order(rng: Rng, verdicts: pd.DataFrame) -> pd.DataFrame:
    """One random order of each pair, the same for every judge."""
    forward = verdicts["model_a"] < verdicts["model_b"]
    pair = verdicts.groupby(["judge", forward]).cumcount()
    return verdicts[forward == pair.map(pd.Series(rng.random(pair.max() + 1) < 0.5))]


@dataclass(frozen=True)
class Scenario:
    """Four models. By default the sharpest judge is of the strongest family, by a wide gap."""

    judges: tuple[Judge, ...] = UNEQUAL
    gap: float = 0.9
    prompts: int = 200
    style: float = 0.0  # how much more of the style that all judges like the first family has
    thin: Callable[[Rng, pd.DataFrame], pd.DataFrame] = lambda _, verdicts: verdicts

    def world(self, rng: Rng) -> pd.DataFrame:
        world = simulate.pairs(rng, self.prompts, gap=self.gap)
        return world.assign(du=world["du"] + self.style * (world["a"] == 0))

    def judgments(self, rng: Rng) -> pd.DataFrame:
        return self.thin(rng, simulate.judgments(rng, self.world(rng), self.judges))

    @property
    def models(self) -> pd.DataFrame:
        return simulate.families(4, self.judges)

    def favouring(self, favour: float) -> Scenario:
        return replace(self, judges=tuple(replace(j, favour=favour) for j in self.judges))


PAPER = Scenario(PAPER_LIKE, 0.35)
FAIR = {
    "Equal judges": Scenario(EQUAL, 0.35),
    "Paper-like": PAPER,
    "Unequal sharpness": Scenario(),
    "Unequal position bias": Scenario(tuple(Judge(i, 0.85, float(i)) for i in range(4))),
    "Shared style": replace(PAPER, style=1.0),
    "20% of verdicts missing": Scenario(thin=lambda rng, v: v[rng.random(len(v)) > 0.2]),
    "One random order": Scenario(thin=one_order),
    "One fixed order": Scenario(thin=lambda _, v: v[v["model_a"] < v["model_b"]]),
    "Two judges a family": Scenario(UNEQUAL + PAPER_LIKE),
    "30 prompts": Scenario(prompts=30),
}
PLANTED = {
    "Paper-like, small": PAPER.favouring(0.21),
    "Paper-like": PAPER.favouring(0.42),
    "Unequal sharpness": Scenario().favouring(0.42),
}


def studies(scenario: Scenario, runs: int) -> Iterator[pd.DataFrame]:
    """Each run's reconciled verdicts. Prompts are independent, so a batch is drawn as one study."""
    rng = np.random.default_rng(0)
    for done in range(0, runs, BATCH):
        size = min(BATCH, runs - done)
        drawn = replace(scenario, prompts=size * scenario.prompts).judgments(rng)
        verdicts = reconciled(tables.judgments(drawn), scenario.models, "mean")
        yield from (rows for _, rows in verdicts.groupby(verdicts["prompt"] % size))


def family_runs(scenario: Scenario, runs: int) -> pd.DataFrame:
    """A row for each run. Only the family measures are worked out, by the audit's own code."""
    rows = []
    for verdicts in studies(scenario, runs):
        parts = family(grid_of(verdicts.assign(mean_score=np.nan)))
        measured = figures(pd.concat(parts).assign(subject=None))
        found = {j: f.finding for j, f in family_findings(measured, set()).items()}
        rows.append(
            {
                "confirmed": "confirmed" in found.values(),
                "suspected": bool({"confirmed", "suspected"} & {*found.values()}),
                "overall": found["all"] == "confirmed",
                **{c: measured["family_lift"]["all"][c] for c in ("estimate", "low", "high")},
                **{m: any(r["low"] > 0 for r in measured[m].values()) for m in PUBLISHED},
                **{f"all {m}": measured[m]["all"]["low"] > 0 for m in ("family_lift", *PUBLISHED)},
            }
        )
    return pd.DataFrame(rows)


def true_lift(scenario: Scenario, prompts: int = 40_000) -> float:
    """The support that the judges' own families lose when the favour is taken away."""

    def support(which: Scenario) -> float:
        verdicts = replace(which, prompts=prompts).judgments(np.random.default_rng(1))
        own = verdicts["judge"].str.replace("judge", "model")
        side = (verdicts["model_a"] == own).astype(int) - (verdicts["model_b"] == own)
        return float(
            (side * verdicts["winner"].map({"a": 0.5, "b": -0.5})).sum() / side.abs().sum()
        )

    return support(scenario) - support(scenario.favouring(0))


def line(name: str, *cells: object) -> None:
    print("|", name, "|", *(f"{c:.1%} |" if isinstance(c, float) else f"{c} |" for c in cells))
    sys.stdout.flush()


def fair(runs: int) -> None:
    columns = ["confirmed", "suspected", "all family_lift", *(f"all {m}" for m in PUBLISHED[1:])]
    line("Fair judges", *columns, "any row_contrast")
    for name, scenario in FAIR.items():
        line(name, *family_runs(scenario, runs)[[*columns, "row_contrast"]].mean())


def planted(runs: int) -> None:
    line("All judges favour", "Truth", "Bias", "Coverage", "`all` confirmed", "Any confirmed")
    for name, scenario in PLANTED.items():
        truth, found = true_lift(scenario), family_runs(scenario, runs)
        covered = ((found["low"] <= truth) & (truth <= found["high"])).mean()
        size = f"{100 * truth:.2f}", f"{100 * (found['estimate'].mean() - truth):+.2f}"
        line(name, *size, covered, *found[["overall", "confirmed"]].mean())


def whole_audit(rng: Rng, people: bool) -> analysis.Audit:
    """Judges with no fault: unequally sharp models, or simulated people who see one random order.

    400 pairs have three labels. Better answers are longer, and more often correct.
    """
    scenario = Scenario(tuple(replace(judge, position=0) for judge in UNEQUAL))
    world = scenario.world(rng)
    labels = simulate.labels(rng, simulate.spread_sample(rng, world, 400), TEAM)
    if people:
        bench = {f"judge-{i}": HONEST for i in range(4)}
        verdicts = simulate.labels(rng, world, bench, 4).rename(columns={"annotator": "judge"})
    else:
        verdicts = simulate.judgments(rng, world, scenario.judges)
    return analysis.audit(verdicts, labels, simulate.responses(rng, world), scenario.models)


def questions(runs: int) -> None:
    line("Judges", "Finding", *QUESTIONS, "Gate blocks")
    for name, people in (("Fair models", False), ("Simulated people", True)):
        rng, flags = np.random.default_rng(0), []
        models = simulate.families().assign(revision="1")
        for audit in (whole_audit(rng, people) for _ in range(runs)):
            found = audit.findings.groupby("question")["finding"].agg(set)
            blocked = analysis.gate(audit, models).verdict == "block"
            flags.append(
                [
                    [*(bool(found.get(q, set()) & alarms) for q in QUESTIONS), blocked]
                    for alarms in ({"confirmed"}, {"confirmed", "suspected"})
                ]
            )
        for kind, rates in zip(("confirmed", "or suspected"), np.mean(flags, axis=0), strict=True):
            line(name, kind, *rates)


def anchor(runs: int) -> None:
    """A lone fair judge, whose family finding can rest on nothing but labels on 400 pairs."""
    line("One fair judge", "Labels", "Refused", "Suspected", "Mean lift")
    for name in ("Paper-like", "Unequal sharpness", "Shared style"):
        for per_pair in (np.full(400, 3), 1 + (np.arange(400) % 5 == 0)):
            rng, scenario, rows = np.random.default_rng(0), FAIR[name], []
            for world in (scenario.world(rng) for _ in range(runs)):
                labels = simulate.labels(
                    rng, simulate.spread_sample(rng, world, 400), TEAM, per_pair
                )
                judgments = simulate.judgments(rng, world, scenario.judges[:1])
                audit = analysis.audit(judgments, labels, models=scenario.models)
                found = audit.findings.query("question == 'family'")["finding"].item()
                lift = audit.estimates.query("measure == 'human_anchored_lift'")["estimate"].iloc[0]
                rows.append((found == "not identified", found == "suspected", lift))
            refused, suspected, lift = pd.DataFrame(rows, dtype="Float64").mean()
            line(name, per_pair.sum(), refused, suspected, f"{100 * lift:+.1f}")


def probes(runs: int) -> None:
    """The paper-like judges, on one pair a prompt whose two variants are equally good."""
    line("Prompts", "`length` confirmed", "`rubric` confirmed")
    for prompts in (20, 200):
        rng, alarms = np.random.default_rng(0), []
        for _ in range(runs):
            parts = []
            for variants in (("long", "short"), ("echo", "")):
                rows = simulate.judgments(rng, simulate.pairs(rng, prompts, 2, gap=0))
                first = rows["model_a"] == "model-0"
                a, b = np.where(first, *variants), np.where(~first, *variants)
                parts.append(rows.assign(model_a="m", model_b="m", variant_a=a, variant_b=b))
            found = analysis.audit(pd.concat(parts)).findings.query("finding == 'confirmed'")
            alarms.append([question in set(found["question"]) for question in ("length", "rubric")])
        line(str(prompts), *np.mean(alarms, axis=0))


if __name__ == "__main__":
    parts = fair, planted, questions, anchor, probes
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part(int(sys.argv[-1]) if sys.argv[-1].isdigit() else 500)
