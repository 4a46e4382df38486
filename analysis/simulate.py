"""Simulated studies with a known truth, for calibration and tests.

An answer's quality is its model's strength plus N(0, 1). For a quality gap dq between two answers,
a person's margin is dq + noise N(0, 1), a tie under 0.48, and a judge's is

    sharpness (dq + du) + dv + favour S +- position + 0.6 Logistic,  a tie under 0.15

where u ~ N(0, 1.2^2) is style that all judges like, v ~ N(0, 0.7^2) is the judge's own taste, and
S is +1 or -1 where one answer is by its family.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.resampling import Array

HONEST = "honest"
CARELESS = ("random", "one-sided", "all-tie", "inverted", "hurried")


@dataclass(frozen=True)
class Judge:
    """A simulated judge. A favour of 0.42 is worth about 5 points."""

    family: int
    sharpness: float = 1.0
    position: float = 0.0
    favour: float = 0.0


PAPER_LIKE = (Judge(0, 1.1, 1.2), Judge(1, 0.9, 1.5), Judge(2, 0.65, 2.6), Judge(3, 0.75, 1.7))


def pairs(
    rng: np.random.Generator, prompts: int, models: int = 4, gap: float = 0.35
) -> pd.DataFrame:
    """Every pair of models on every prompt. Strengths run evenly from `gap` down to `-gap`."""
    quality = np.linspace(gap, -gap, models) + rng.normal(size=(prompts, models))
    style = rng.normal(0, 1.2, size=quality.shape)
    prompt = np.repeat(np.arange(prompts), models * (models - 1) // 2)
    a, b = np.tile(np.triu_indices(models, 1), prompts)
    gaps = {name: x[prompt, a] - x[prompt, b] for name, x in (("dq", quality), ("du", style))}
    return pd.DataFrame({"prompt_id": prompt, "a": a, "b": b, "q": quality[prompt, a], **gaps})


def responses(rng: np.random.Generator, world: pd.DataFrame) -> pd.DataFrame:
    """Word counts and correctness, which both rise with quality and sway nobody by themselves."""
    sides = [world.assign(b=world["a"]), world.assign(q=world["q"] - world["dq"])]
    rows = pd.concat(sides, ignore_index=True).drop_duplicates(["prompt_id", "b"])
    return rows[["prompt_id"]].assign(
        model="model-" + rows["b"].astype("str"),
        words=np.exp(5 + 0.3 * rows["q"] + rng.normal(0, 0.4, len(rows))).round(),
        correct=rows["q"] + rng.normal(0, 0.5, len(rows)) > 0,
    )


def spread_sample(rng: np.random.Generator, world: pd.DataFrame, size: int) -> pd.DataFrame:
    """A random sample of pairs, spread evenly over prompts, with its inclusion probability."""
    shuffled = world.sample(frac=1, random_state=rng)
    turn = shuffled.groupby("prompt_id").cumcount().to_numpy()
    # Shuffling puts each prompt's first pair early, so the last round is drawn afresh.
    chosen = np.lexsort([rng.random(len(world)), turn])[:size]
    return shuffled.iloc[chosen].assign(probability=size / len(world))


def labels(
    rng: np.random.Generator,
    world: pd.DataFrame,
    team: Mapping[str, str],
    per_pair: int | Array = 3,
    noise: float | Array = 0.7,
) -> pd.DataFrame:
    """Votes on random sides by `per_pair` of the team, whose values are HONEST or of CARELESS.

    `per_pair` may differ by pair, and `noise` by annotator.
    """
    order = rng.random((len(world), len(team))).argsort(axis=1)
    pair, place = np.nonzero(np.arange(len(team)) < np.broadcast_to(per_pair, len(world))[:, None])
    who, rows = order[pair, place], world.iloc[pair]
    kind = np.array(list(team.values()))[who]
    turn = rng.choice([1, -1], len(rows))
    error = np.broadcast_to(noise, len(team))[who] * rng.normal(size=len(rows))
    margin = turn * rows["dq"].to_numpy() + error
    margin = np.select(
        [kind == "random", kind == "one-sided", kind == "all-tie", kind == "inverted"],
        [
            rng.normal(0, 1.6, len(rows)),
            np.where(rng.random(len(rows)) < 0.85, 1, margin),
            0,
            -margin,
        ],
        margin,
    )
    return _shown(rows, turn, margin, 0.48).assign(
        annotator=np.array(list(team))[who],
        seconds=rng.lognormal(0, 0.5, len(rows)) * np.where(kind == "hurried", 4, 40),
        confidence=np.ceil(2 * np.abs(margin)).clip(1, 5),
        probability=rows["probability"].to_numpy() if "probability" in rows else np.nan,
    )


def judgments(
    rng: np.random.Generator, world: pd.DataFrame, judges: Sequence[Judge] = PAPER_LIKE
) -> pd.DataFrame:
    """Every judge's verdict on every pair, in sorted order and then in the other."""
    prompt, a, b = (world[c].to_numpy() for c in ("prompt_id", "a", "b"))
    parts = []
    for number, judge in enumerate(judges):
        taste = rng.normal(0, 0.7, (prompt.max() + 1, b.max() + 1))
        liking = judge.sharpness * (world["dq"] + world["du"]).to_numpy()
        liking += taste[prompt, a] - taste[prompt, b]
        liking += judge.favour * ((a == judge.family).astype(int) - (b == judge.family))
        for turn in (1, -1):
            margin = turn * liking + judge.position + 0.6 * rng.logistic(size=len(world))
            parts.append(_shown(world, turn, margin, 0.15).assign(judge=f"judge-{number}"))
    return pd.concat(parts, ignore_index=True)


def families(models: int = 4, judges: Sequence[Judge] = PAPER_LIKE) -> pd.DataFrame:
    """The models table: each model is a family, and each judge belongs to one."""
    rows = [(f"model-{i}", f"family-{i}") for i in range(models)]
    rows += [(f"judge-{i}", f"family-{judge.family}") for i, judge in enumerate(judges)]
    return pd.DataFrame(rows, columns=["model", "family"])


def _shown(rows: pd.DataFrame, turn: int | Array, margin: Array, tie: float) -> pd.DataFrame:
    a, b = rows["a"].to_numpy(), rows["b"].to_numpy()
    names = pd.array([f"model-{i}" for i in range(b.max() + 1)], dtype="str")
    return pd.DataFrame(
        {
            "prompt_id": rows["prompt_id"].to_numpy(),
            "model_a": names.take(np.where(turn > 0, a, b).astype(int)),
            "model_b": names.take(np.where(turn > 0, b, a).astype(int)),
            "winner": np.select([margin > tie, margin < -tie], ["a", "b"], "tie"),
            "simulated": True,
        }
    )
