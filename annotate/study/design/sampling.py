"""Draw the pairs that people will label."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import repeat

import numpy as np
import pandas as pd
from sqlalchemy import Connection

from analysis.wording import counted
from annotate.errors import PairjuryError
from annotate.formats.exports import records
from annotate.study import frames
from annotate.study.design import chances, rounding
from annotate.study.importing.catalogue import pair_ids_of
from annotate.study.labelling import demand
from annotate.study.storage.bulk import query
from annotate.study.storage.database import add, run, run_many
from annotate.study.storage.schema import Draw
from annotate.study.study import Study

MAX_CANDIDATES = 5_000_000


@dataclass(frozen=True)
class Sample:
    strata: pd.DataFrame  # stratum, available, drawn, probability, short
    pairs: int
    labels: int
    prompts: int
    seed: int
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        return (
            f"Drew {counted(self.pairs, 'pair')} over {counted(self.prompts, 'prompt')}, "
            f"for {counted(self.labels, 'label')} (seed {self.seed})."
        )


def draw(
    study: Study,
    pairs: int,
    *,
    by: Sequence[str] = (),
    labels_per_pair: int | None = None,
    doubled: int = 0,
    seed: int = 0,
) -> Sample:
    """Add pairs to the sample, in equal numbers from each family pair and value of the tags `by`.

    `doubled` of them, chosen at random, get one label more.
    """
    each = study.settings.design.labels_per_pair if labels_per_pair is None else labels_per_pair
    if pairs < 1 or not 1 <= each <= 1000 or not 0 <= seed < 2**31:
        raise PairjuryError(
            "A sample needs 1 pair or more, 1 to 1,000 labels a pair, and a seed from 0 to 2^31."
        )
    with study.database.write() as db:
        pool = candidates(db, list(dict.fromkeys(by)))
        free = pool[pool["planned"] == 0]
        if free.empty:
            raise PairjuryError(f"All {len(pool):,} pairs are in the sample already.")
        earlier = run(db, "SELECT count(*) FROM draw").scalar_one()
        rng = np.random.default_rng([seed, earlier])
        strata, chosen = _choose(free, min(pairs, len(free)), rng)
        planned = each + (rng.permutation(len(chosen)) < doubled)
        chosen = chosen.assign(planned=planned, rank=earlier + rng.random(len(chosen)))
        size = {"pairs": len(chosen), "labels": int(planned.sum()), "seed": seed}
        add(db, Draw, [size | {"time": time.time(), "tags": ", ".join(by)}])
        # Had a used-up stratum had a pair left, this round would have taken it.
        chance = pool["stratum"].map(strata.set_index("stratum")["probability"]).fillna(1)
        extended = cache(chances.extended)
        pool["chances"] = list(map(extended, pool["chances"], repeat(earlier), chance))
        run_many(
            db,
            "UPDATE pair SET chances = :chances WHERE id = :id",
            records(pool[["id", "chances"]]),
        )
        run_many(
            db,
            """UPDATE pair SET planned = :planned, stratum = :stratum, rank = :rank, picked = 0,
               draw_id = (SELECT max(id) FROM draw) WHERE id = :id""",
            records(chosen[["id", "planned", "stratum", "rank"]]),
        )
        demand.recount(db, study.settings, chosen["id"].tolist())
    notes = _notes(strata, pairs)
    return Sample(strata, prompts=chosen["prompt_id"].nunique(), notes=notes, **size)


def _choose(
    free: pd.DataFrame, pairs: int, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    stratum, names = pd.factorize(free["stratum"], sort=True)
    sizes = np.bincount(stratum)
    shares = rounding.shares(sizes, pairs)
    quota = rounding.whole_numbers(shares, rng)
    chosen = free[rounding.select(stratum, pd.factorize(free["prompt_id"])[0], quota, rng)]
    strata = pd.DataFrame({"stratum": names, "available": sizes, "drawn": quota})
    # With under one pair a stratum, which strata get one is itself part of the draw.
    strata["probability"] = np.where(shares < 1, shares, quota) / sizes
    strata["short"] = sizes < pairs // len(sizes)
    return strata, chosen


def _notes(strata: pd.DataFrame, asked: int) -> tuple[str, ...]:
    drawn, short, empty = strata["drawn"].sum(), strata["short"].sum(), (strata["drawn"] == 0).sum()
    notes = []
    if drawn < asked:
        notes.append(f"The study ran short: you asked for {asked:,} pairs and {drawn:,} were left.")
    elif short:
        notes.append(
            f"{short:,} of {len(strata):,} strata ran short of an equal share, so the others "
            "gave more. Results are weighted to make up for it."
        )
    if empty:
        notes.append(
            f"{empty:,} of {len(strata):,} strata got no pair. Draw more, or use fewer tags."
        )
    return tuple(notes)


def candidates(db: Connection, by: list[str]) -> pd.DataFrame:
    """Every pair that could be shown: a prompt's ready-made pairs, or else all between its
    answers. They are sorted by name, so that a seed gives one sample whatever the import order."""
    answers = query(
        db,
        """SELECT response.id, key AS prompt_id, model, variant, coalesce(family, model) AS family
           FROM response JOIN prompt ON prompt.id = prompt_id LEFT JOIN model ON name = model
           WHERE sha256 IS NOT NULL AND prompt.text IS NOT NULL""",
    )
    # Sorted here and not in SQL, where the order would depend on the database's locale.
    answers = answers.sort_values(["prompt_id", "model", "variant"], ignore_index=True)
    answers = answers.astype({"id": int}).reset_index(names="place")
    main = answers[answers["variant"] == ""]
    count = main["prompt_id"].value_counts()
    if (count * (count - 1) // 2).sum() > MAX_CANDIDATES:
        raise PairjuryError(
            f"These answers make over {MAX_CANDIDATES:,} pairs. Use fewer prompts or models."
        )
    crossed = main.merge(main, on="prompt_id").query("place_x < place_y")
    listed = query(db, "SELECT first_id, second_id FROM pair WHERE listed").astype(int)
    about = answers.set_index("id")
    listed = listed[listed.isin(about.index).all(axis="columns")]
    crossed = crossed[~crossed["prompt_id"].isin(listed["first_id"].map(about["prompt_id"]))]
    ends = pd.concat([listed, crossed[["id_x", "id_y"]].set_axis(listed.columns, axis="columns")])
    ends = ends.sort_values(["first_id", "second_id"], key=lambda ids: ids.map(about["place"]))
    pool = ends.assign(id=pair_ids_of(db, ends).to_numpy()).merge(
        query(
            db,
            """SELECT id, planned, chances FROM pair
               WHERE planned > 0 OR id NOT IN (SELECT pair_id FROM gold)""",
        )
    )
    if pool.empty:
        raise PairjuryError(
            "There are no pairs to draw. Import responses first: prompts with their text, each "
            "answered by at least two models."
        )
    pool["prompt_id"] = pool["first_id"].map(about["prompt_id"])
    a, b = (pool[end].map(about["family"]) for end in ("first_id", "second_id"))
    pool["stratum"] = a.where(a < b, b) + " vs " + b.where(a < b, a)
    tags = frames.tags(db)
    for tag in by:
        if tag not in tags:
            known = ", ".join(tags.columns) or "none"
            raise PairjuryError(f"There is no tag called {tag!r}. This study's tags: {known}.")
        pool["stratum"] += f", {tag}=" + pool["prompt_id"].map(tags[tag]).fillna("(none)")
    return pool
