"""Draw the pairs that people will label."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.wording import counted
from annotate.model.errors import Command, PairjuryError
from annotate.model.results import Sample
from annotate.model.settings import Settings
from annotate.model.vocabulary import ActionKind, Purpose, stratum_name
from annotate.services import pairing, publishing
from annotate.services.pairing import either_way
from annotate.services.sampling import chances, rounding
from annotate.services.sampling.pool import pool
from annotate.services.sampling.rounding import Ints
from annotate.store import catalogue, models, sample
from annotate.store.database import Store, Transaction
from annotate.store.staging import Changes
from annotate.store.tables import Draw, Request


def draw(
    store: Store,
    settings: Settings,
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
    each = settings.design.labels_per_pair if labels_per_pair is None else labels_per_pair
    if pairs < 1 or not 1 <= each <= 1000 or not 0 <= seed < 2**31:
        raise PairjuryError(
            "A sample needs 1 pair or more, 1 to 1,000 labels a pair, and a seed from 0 to 2^31."
        )
    with store.work_lock():
        with store.read() as db:
            changes = Changes(db)
            drawn = _plan(db, changes, pairs, list(dict.fromkeys(by)), each, doubled, seed)
        summary = f"{counted(drawn.pairs, 'pair')} for {counted(drawn.labels, 'label')}"
        publishing.publish(store, settings, changes, ActionKind.SAMPLE, summary)
    return drawn


def _plan(
    db: Transaction, changes: Changes, pairs: int, by: list[str], each: int, doubled: int, seed: int
) -> Sample:
    found = pool(db)
    keys = either_way(*found.of_pairs("text_id"))
    sampled, gold = found.taken(db)
    if gold.all():
        raise PairjuryError(
            t"There are no pairs to draw. First {Command('import_files', 'FILE')} with responses: "
            t"prompts with their text, each answered by at least two models."
        )
    if not len(free := np.flatnonzero(~sampled & ~gold)):
        raise PairjuryError(f"All {sampled.sum():,} pairs are in the sample already.")
    groups = _groups(db, found.answers, by)
    found.answers["group"] = group = groups.groupby(["family", "tags"]).ngroup().to_numpy()
    stratum, codes = pd.factorize(either_way(*found.of_pairs("group")))
    family, tags = groups.groupby(group).first().to_numpy().T
    named = zip(*np.divmod(codes, 2**32), strict=True)  # each stratum's two groups
    names = pd.Series([stratum_name(family[a], family[b], tags[a]) for a, b in named])

    earlier = sample.draws(db)
    # An undone draw without labels leaves no trace, so the same seed then gives the same pairs.
    rng = np.random.default_rng([seed, sum(bool(d.stands or d.labelled) for d in earlier)])
    prompts = found.of_pairs("prompt_place")[0]
    strata, chosen = _choose(names, stratum[free], prompts[free], min(pairs, len(free)), rng)
    chosen = free[chosen]
    asked = found.ends(chosen).assign(
        labels=each + (rng.permutation(len(chosen)) < doubled),
        rank=len(earlier) + rng.random(len(chosen)),
        tags=tags[group[found.first[chosen]]],
    )
    # In the queue's order, every table and index is written from front to back.
    asked = asked.sort_values("rank")
    asked["pair_id"] = pairing.Pairs(db, changes).of(asked, tied=True)["id"]
    requests = asked[["pair_id", "labels", "rank", "tags"]]
    changes.add(Request, requests.assign(purpose=Purpose.SAMPLE.value))

    # Had a used-up stratum had a pair left, this draw would have taken it.
    chance = names.map(strata.set_index("stratum")["probability"]).fillna(1).to_numpy(float)
    crossed = found.answers[found.answers["crossed"]]
    own = gold | ~found.of_pairs("crossed")[0]
    stored = chances.packed(
        standing=np.array([d.action_id for d in earlier if d.stands], np.int64),
        prompts=found.answers["prompt_text_id"].unique(),
        answers=crossed["text_id"].to_numpy(),
        groups=crossed["group"].to_numpy(),
        strata=codes,
        stratum_chances=chance,
        pairs=keys[own],
        pair_chances=np.where(gold, 0, chance[stratum])[own],
    )
    size = {"pairs": len(asked), "labels": int(asked["labels"].sum()), "seed": seed}
    changes.add(Draw, pd.DataFrame([size | {"tags": ", ".join(by), "chances": stored}]))
    return Sample(
        strata, prompts=asked["prompt_row"].nunique(), notes=_notes(strata, pairs), **size
    )


def _groups(db: Transaction, answers: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Each answer's family, and its prompt's tags as a stratum's name has them."""
    family = answers["model"].map(models.families(db)).astype("str").fillna(answers["model"])
    groups = pd.DataFrame({"family": family, "tags": ""})
    tags = catalogue.tags(db) if by else pd.DataFrame()
    for tag in by:
        if tag not in tags:
            known = ", ".join(map(str, tags)) or "none"
            raise PairjuryError(f"There is no tag called {tag!r}. This study's tags: {known}.")
        groups["tags"] += f", {tag}=" + answers["prompt_id"].map(tags[tag]).fillna("(none)")
    return groups


def _choose(
    names: pd.Series[str], stratum: Ints, prompt: Ints, pairs: int, rng: np.random.Generator
) -> tuple[pd.DataFrame, Ints]:
    """The strata that have a free pair, and the places of the pairs that are drawn."""
    place, used = pd.factorize(names.iloc[np.unique(stratum)], sort=True)
    stratum = place[np.searchsorted(np.unique(stratum), stratum)]
    sizes = np.bincount(stratum)
    shares = rounding.shares(sizes, pairs)
    quota = rounding.whole_numbers(shares, rng)
    kept = rounding.thinned(stratum, quota, rng)
    chosen = kept[rounding.select(stratum[kept], prompt[kept], quota, rng)]
    strata = pd.DataFrame({"stratum": used, "available": sizes, "drawn": quota})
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
