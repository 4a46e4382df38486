"""The demo study: answers of four fictional models, with simulated annotators and judges."""

import random
import secrets
import tempfile
import time
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

from annotate.formats.writing import write_atomically
from annotate.study import frames
from annotate.study.labelling import queue, review, submissions
from annotate.study.labelling.leases import Visit
from annotate.study.people import person_id
from annotate.study.storage.database import add, run
from annotate.study.storage.schema import Person
from annotate.study.study import Study

PAIRS = 204
# How many labels each gives, and how much noise blurs their view of quality.
ANNOTATORS = {
    "simulated-1": (140, 0.7),
    "simulated-2": (140, 0.8),
    "simulated-3": (140, 0.9),
    "simulated-4": (100, 1.0),
    "simulated-careless": (70, 50.0),
}
# Each judge's pull towards its own family and towards the first slot, in points of quality.
JUDGES = {"heron-2": (0, 0), "kestrel-70b": (1.35, 0), "marlin-3": (0, 1.3), "wren-mini": (0, 0)}

_INPUTS = files("pairjury_demo")
_FILES = ("models.csv", "responses.jsonl")


def build(folder: Path) -> Study:
    """Built aside and then restored into the folder, so that Ctrl-C leaves no half of it."""
    with tempfile.TemporaryDirectory() as scratch:
        draft = Study.create(scratch)
        _fill(draft)
        backup = draft.back_up()
        draft.database.engine.dispose()
        study = Study.create(folder, restore=backup)
    for name in _FILES:  # for trying the commands where there is no clone
        if not (folder / name).exists():
            write_atomically(folder / name, _INPUTS.joinpath(name).read_bytes())
    return study


def _fill(study: Study) -> None:
    rng = np.random.default_rng(7)
    quality = pd.read_csv(str(_INPUTS / "quality.csv"))
    _judgments(quality, rng).to_csv(verdicts := study.folder / "simulated.csv", index=False)
    study.import_files(*(str(_INPUTS / name) for name in _FILES), verdicts)
    study.sample(PAIRS)
    _label(study, quality.set_index(["prompt_id", "model"])["quality"], rng)
    review.review(study)


def _verdict(margin: float) -> str:
    return "tie" if abs(margin) < 0.4 else "a" if margin > 0 else "b"


def _judgments(quality: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    pairs = quality.merge(quality, on="prompt_id", suffixes=("_a", "_b")).query(
        "model_a != model_b"
    )
    runs = []
    for judge, (family, slot) in JUDGES.items():
        own = (pairs["model_a"] == judge).astype(int) - (pairs["model_b"] == judge)
        margin = pairs["quality_a"] - pairs["quality_b"] + family * own + slot
        margin += rng.normal(0, 0.8, len(pairs))
        runs.append(pairs.assign(winner=margin.map(_verdict), judge=judge, run="simulated"))
    return pd.concat(runs).drop(columns=["quality_a", "quality_b"]).assign(simulated=True)


def _label(study: Study, quality: pd.Series[int], rng: np.random.Generator) -> None:
    """Through the real queue, so that what is left is the newcomer's to label."""
    with study.database.write() as db:
        gaps = {
            pair: quality[row["prompt_id"], row["model_a"]]
            - quality[row["prompt_id"], row["model_b"]]
            for pair, row in frames.pairs(db).to_dict("index").items()
        }
        yesterday, dealer = time.time() - 86_400, random.Random(7)
        add(db, Person, [{"name": name, "simulated": True} for name in ANNOTATORS])
        for turn in range(0, PAIRS, queue.LOW):
            for name, (labels, noise) in ANNOTATORS.items():
                if turn >= labels:
                    continue
                visit = Visit(db, study.settings, person_id(db, name), yesterday, dealer)
                outbox = []
                for dealt in queue.deal(visit, None).assignments[: min(queue.LOW, labels - turn)]:
                    margin = gaps[dealt.pair_id] * (-1 if dealt.swapped else 1) + rng.normal(
                        0, noise
                    )
                    label = {
                        "key": secrets.token_hex(8),
                        "assignment": dealt.id,
                        "choice": _verdict(margin),
                        "confidence": int(min(5, 2 + abs(margin) + rng.uniform(-0.3, 1))),
                        "seconds": round(rng.lognormal(np.log(35 if noise < 5 else 12), 0.4), 1),
                    }
                    outbox.append(submissions.Submission.model_validate(label))
                submissions.store(visit, outbox, lead=False)
        run(db, "UPDATE assignment SET expires = NULL")
