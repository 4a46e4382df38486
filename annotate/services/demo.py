"""The demo study: answers of four fictional models, with simulated annotators and judges."""

import random
import secrets
import time
from contextlib import closing
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

from annotate.formats import reading
from annotate.formats.writing import write_atomically
from annotate.model.card import Submission
from annotate.model.settings import Settings
from annotate.services import folder as folders
from annotate.services import importing, settings_file
from annotate.services.labelling import dealing, submissions
from annotate.services.labelling.leases import Visit
from annotate.services.sampling import drawing
from annotate.store import backup, people, sample, schema
from annotate.store.database import Store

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

_AT_A_TIME = 8
_INPUTS = files("pairjury_demo")
_FILES = ("models.csv", "responses.jsonl")


def build(folder: Path) -> None:
    """Built aside and then restored into the folder, so that Ctrl-C leaves no half of it."""
    folder.mkdir(parents=True, exist_ok=True)
    with backup.scratch(folder) as scratch, closing(Store(scratch / "study.db")) as draft:
        schema.prepare(draft)
        with draft.write() as db:
            schema.create(db)
        template = settings_file.SettingsFile(settings_file.TEMPLATE, draft)
        _fill(draft, template.settings, scratch)
        folders.restore(folder, folders.back_up(scratch, draft, template.content)).close()
    for name in _FILES:  # for trying the commands where there is no clone
        if not (folder / name).exists():
            write_atomically(folder / name, _INPUTS.joinpath(name).read_bytes())


def _fill(store: Store, settings: Settings, scratch: Path) -> None:
    rng = np.random.default_rng(7)
    quality = pd.read_csv(str(_INPUTS / "quality.csv"))
    _judgments(quality, rng).to_csv(verdicts := scratch / "simulated.csv", index=False)
    inputs = [str(_INPUTS / name) for name in _FILES]
    importing.run(store, settings, reading.read_files([*inputs, verdicts]))
    drawing.draw(store, settings, PAIRS)
    _label(store, settings, quality.set_index(["prompt_id", "model"])["quality"], rng)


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


def _label(
    store: Store, settings: Settings, quality: pd.Series[int], rng: np.random.Generator
) -> None:
    """Through the real queue, so that what is left is the newcomer's to label."""
    with store.write() as db:
        gaps = {
            pair: quality[row["prompt_id"], row["model_a"]]
            - quality[row["prompt_id"], row["model_b"]]
            for pair, row in sample.overview(db).to_dict("index").items()
        }
        yesterday, dealer = time.time() - 86_400, random.Random(7)
        ids = people.found_or_added(db, dict.fromkeys(ANNOTATORS, True))
        for turn in range(0, PAIRS, _AT_A_TIME):
            for name, (labels, noise) in ANNOTATORS.items():
                if turn >= labels:
                    continue
                visit, outbox = Visit(db, settings, ids[name], yesterday, dealer), []
                for dealt in dealing.deal(visit, None).assignments[
                    : min(_AT_A_TIME, labels - turn)
                ]:
                    gap = -gaps[dealt.pair_id] if dealt.swapped else gaps[dealt.pair_id]
                    outbox.append(_simulated_label(dealt.id, gap, noise, rng))
                submissions.store(visit, outbox, lead=False)
        people.release(db, list(ids.values()))


def _simulated_label(
    assignment: str, gap: int, noise: float, rng: np.random.Generator
) -> Submission:
    margin = gap + rng.normal(0, noise)
    label = {
        "key": secrets.token_hex(8),
        "assignment": assignment,
        "choice": _verdict(margin),
        "confidence": int(min(5, 2 + abs(margin) + rng.uniform(-0.3, 1))),
        "seconds": round(rng.lognormal(np.log(35 if noise < 5 else 12), 0.4), 1),
    }
    return Submission.model_validate(label)
