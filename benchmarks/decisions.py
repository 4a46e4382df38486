"""Do the headline and the gate keep their promises in the commonest study, of two models?

python -m benchmarks.decisions [judges|lean|watching|turns|tastes|assisted] [RUNS]
"""

import sys
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

import analysis
from analysis import estimates, resampling, simulate, tables
from analysis.humans.headline import FINAL_LEVEL, early_level
from analysis.humans.rules import DEFAULT_RULES
from analysis.humans.team import team_of
from analysis.judges.answers import answers_of
from analysis.judges.assisted import assisted_win_rate
from analysis.judges.family import family, family_findings
from analysis.judges.findings import figures
from analysis.judges.grid import grid_of
from analysis.judges.measures import gathered
from analysis.judges.verdicts import reconciled
from analysis.simulate import Judge
from benchmarks.calibration import EQUAL, TEAM, Rng, line

OUTSIDER = Judge(family=2, sharpness=2)
# The gap between the models, the style that the judge alone sees in the first, and the judge.
ONE_JUDGE = {
    "Fair; equal models": (0, 0, OUTSIDER),
    "Fair; people give 58%": (0.17, 0, OUTSIDER),
    "Fair; people give 75%": (0.6, 0, OUTSIDER),
    "Fair and blunt; people give 58%": (0.17, 0, replace(OUTSIDER, sharpness=0.65)),
    "A coin; people give 65%": (0.33, 0, replace(OUTSIDER, sharpness=0)),
    "Gives 70% where people give 42%": (-0.17, 1.65, OUTSIDER),
}


def one_judge(rng: Rng, gap: float, style: float, judge: Judge) -> tuple[pd.DataFrame, ...]:
    """Judgments on 1,000 pairs in both orders, single labels on 150 of them, and the models."""
    world = simulate.pairs(rng, 1000, 2, gap)
    labels = simulate.labels(rng, simulate.spread_sample(rng, world, 150), TEAM, 1)
    judgments = simulate.judgments(rng, world.assign(du=world["du"] + style), [judge])
    return judgments, labels, simulate.families(2, [judge]).assign(revision="1")


def judges(runs: int) -> None:
    line("One judge", "People", "Judge", "`humans`", "`ranking`", "Investigate", "Block")
    for name, setting in ONE_JUDGE.items():
        rng, rows = np.random.default_rng(0), []
        for judgments, labels, models in (one_judge(rng, *setting) for _ in range(runs)):
            audit = analysis.audit(judgments, labels, models=models)
            rates = audit.estimates.query("measure == 'head_to_head'").set_index("rater")
            confirmed = audit.findings.set_index("question")["finding"] == "confirmed"
            verdict = analysis.gate(audit, models).verdict
            rows.append(
                [
                    *rates["estimate"][["humans", "judge-0"]],
                    *confirmed[["humans", "ranking"]],
                    verdict == "investigate",
                    verdict == "block",
                ]
            )
        line(name, *np.mean(rows, axis=0))


def misdeclared(rng: Rng, favour: float, models: int, bench: int) -> dict[str, str]:
    """The family findings where the first judge, which alone favours, is declared an outsider."""
    sitting = [replace(EQUAL[0], favour=favour), *EQUAL[1:bench]]
    if bench == 3 and models == 2:  # so that it is the only uninvolved judge
        sitting[2] = replace(sitting[2], family=0)
    declared = simulate.families(models, sitting)
    declared.loc[declared["model"] == "judge-0", "family"] = "elsewhere"
    judgments = simulate.judgments(rng, simulate.pairs(rng, 200, models), sitting)
    verdicts = reconciled(tables.judgments(judgments), declared, "mean")
    rows = pd.concat(family(grid_of(verdicts.assign(mean_score=np.nan))))
    found = family_findings(figures(rows.assign(subject=None)), set())
    return {judge: finding.finding for judge, finding in found.items()}


def lean(runs: int) -> None:
    favours = (0.42, 0.84, 1.26, 2.5)
    line("Models, judges", *(f"Favour {favour}" for favour in favours))
    for size in ((2, 3), (2, 4), (4, 4)):
        rng = np.random.default_rng(0)
        line(
            str(size),
            *(
                np.mean(["confirmed" in misdeclared(rng, f, *size).values() for _ in range(runs)])
                for f in favours
            ),
        )


def coin_labels(rng: Rng, rate: np.ndarray) -> np.ndarray:
    """Scores of 1, 0.5 or 0 with these means, a fifth of them ties."""
    return np.where(rng.random(rate.shape) < 0.2, 0.5, rng.random(rate.shape) < (rate - 0.1) / 0.8)


def looks(rng: Rng, rate: float, most: int, runs: int) -> Iterator[pd.DataFrame]:
    """Every run's `head_to_head` row after each tenth label."""
    scores = pd.DataFrame(
        {
            "rater": np.repeat(np.arange(runs), most),
            "prompt": np.tile(np.arange(most), runs),
            "score": coin_labels(rng, np.full(runs * most, rate)),
        }
    )
    for labels in range(10, most + 1, 10):
        rows = scores[scores["prompt"] < labels]
        found = resampling.mean(rows, ["rater"], rows["score"])
        yield estimates.rates("head_to_head", found, test=True)


def watched(rate: float, most: int, runs: int) -> list[float]:
    """The shares of studies with a winner: by 95% intervals, before the end, and by the end."""
    seen = list(looks(np.random.default_rng(0), rate, most, runs))
    ordinary = np.any([look["p"] < 0.05 for look in seen], axis=0)
    early = np.any([look["p"] < early_level(look["prompts"].max()) for look in seen[:-1]], axis=0)
    return [ordinary.mean(), early.mean(), (early | (seen[-1]["p"] < FINAL_LEVEL)).mean()]


def watching(runs: int) -> None:
    line("True rate", "Labels", "By the 95% interval", "Before the end", "By the end")
    for rate, most in ((0.5, 100), (0.5, 400), (0.5, 1000), (0.6, 400), (0.65, 150)):
        line(f"{rate:.0%}", most, *watched(rate, most, 4 * runs))


def labelled(score: np.ndarray, **columns: object) -> pd.DataFrame:
    winner = pd.Series(score).map({1: "a", 0.5: "tie", 0: "b"})
    return pd.DataFrame({"model_a": "x", "model_b": "y", "winner": winner, **columns})


def conversations(rng: Rng, count: int, length: int) -> pd.DataFrame:
    """Equal models, of which one is far better within each conversation."""
    rate = np.repeat(rng.choice([0.15, 0.85], count), length)
    turns = {"prompt_id": np.repeat(range(count), length), "turn": np.tile(range(length), count)}
    return labelled(coin_labels(rng, rate), **turns)


def turns(runs: int) -> None:
    line("Turns", "Counted as prompts", "As conversations")
    for length in (2, 5):
        rng, rows = np.random.default_rng(0), []
        for labels in (conversations(rng, 60, length) for _ in range(runs)):
            apart = labels.drop(columns="turn").assign(prompt_id=labels.index)
            rows.append(["clearly" in analysis.agreement(t).headline for t in (apart, labels)])
        line(str(length), *np.mean(rows, axis=0))


def tasteful(rng: Rng, spread: float, people: int, pairs: int, per_pair: int) -> pd.DataFrame:
    """Models that are equal for people at large, whose own win rates have this deviation."""
    person = rng.random((pairs, people)).argsort(axis=1)[:, :per_pair].ravel()
    rate = (
        np.repeat(rng.choice([0.3, 0.7], pairs), per_pair) + rng.normal(0, spread, people)[person]
    )
    prompt = np.repeat(range(pairs), per_pair)
    return labelled(coin_labels(rng, rate), prompt_id=prompt, annotator=person)


def tastes(runs: int) -> None:
    line("Tastes, points", "Annotators", "Labels", "Said to differ", "Clearly ahead", "By prompts")
    for setting in ((0, 3, 150, 1), (0, 3, 333, 3), (0, 30, 500, 2), (0.05, 4, 1000, 1)):
        rng, rows = np.random.default_rng(0), []
        for _ in range(runs):
            found = analysis.agreement(tasteful(rng, *setting), screen=False)
            p = found.estimates.query("measure == 'head_to_head' and rater == 'humans'")["p"].item()
            rows.append(("differ" in found.headline, "clearly" in found.headline, p < 0.05))
        spread, people, pairs, per_pair = setting
        line(f"{100 * spread:g}", people, pairs * per_pair, *np.mean(rows, axis=0))


def second_rubric(rng: Rng) -> pd.Series:
    """The first model's assisted win rate, where a second run saw only the labelled pairs."""
    world = simulate.pairs(rng, 2000, 2, gap=0)
    sample = simulate.spread_sample(rng, world, 200)
    labels = simulate.labels(rng, sample, TEAM, 1).drop(columns="annotator")
    first = simulate.judgments(rng, world, [OUTSIDER]).assign(run="first")
    second = simulate.judgments(rng, sample.assign(du=sample["du"] - 2), [OUTSIDER])
    judgments = tables.judgments(pd.concat([first, second.assign(run="second")]))
    team = team_of(labels, False, DEFAULT_RULES, "plurality")
    inputs = gathered(judgments, team, answers_of(None), None, "mean")
    return assisted_win_rate(inputs.verdicts, inputs.sample).iloc[0]


def assisted(runs: int) -> None:
    rng = np.random.default_rng(0)
    found = pd.DataFrame([second_rubric(rng) for _ in range(runs)]).dropna(subset="estimate")
    covered = ((found["low"] <= 0.5) & (found["high"] >= 0.5)).mean()
    line("Truth", "Refused", "Mean estimate", "Coverage")
    line("50%", 1 - len(found) / runs, found["estimate"].mean(), covered)


if __name__ == "__main__":
    parts = judges, lean, watching, turns, tastes, assisted
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part(int(sys.argv[-1]) if sys.argv[-1].isdigit() else 500)
