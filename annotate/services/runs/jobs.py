"""A job: the calls that one model is to make, and where their results go."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis import tables
from analysis.wording import listed
from annotate.formats import identities
from annotate.model.errors import PairjuryError
from annotate.model.runs import MOST_REPEATS, Item, RunSpec, Work
from annotate.model.settings import Settings
from annotate.model.vocabulary import Named
from annotate.services.blinding import fixed_random
from annotate.services.declaring import Declarations
from annotate.store import models, names, runs, staging
from annotate.store.database import Store, Transaction
from judging.calls import Attempt, Call
from judging.endpoints import Endpoint

type Items = NDArray[np.int64]  # by their numbers
type Replies = Sequence[tuple[Item, Attempt]]


@dataclass(frozen=True)
class Run:
    id: int
    name: str  # its model's, which a lead may have changed
    model_id: int
    spec: RunSpec


@dataclass(frozen=True)
class Job:
    run: Run
    items: Items  # in the order to be sent, with those already done
    calls: Callable[[Transaction, list[Item]], list[Call]]
    keep: Callable[[Transaction, Replies], None]
    words: Callable[[Item], int]  # how long a reply is expected to be

    @property
    def endpoint(self) -> Endpoint:
        return self.run.spec.endpoint

    def outcomes(self, db: Transaction) -> pd.DataFrame:
        taken = runs.outcomes(db, self.run.id)
        return taken[taken["item"].isin(self.items)]

    def open_items(self, db: Transaction) -> Items:
        """Those tried before go last, so that a call that always fails holds up no other."""
        taken = self.outcomes(db)
        fresh = ~np.isin(self.items, taken["item"])
        tried = np.isin(self.items, taken["item"][taken["outcome"].isna()])
        return np.concatenate([self.items[fresh], self.items[tried]])


# Planned under the work lock, when the stage before it is done.
type Stage = Callable[[Store], list[Job]]


def each(subjects: Sequence[int]) -> Items:
    return np.array(subjects, np.int64) * MOST_REPEATS * 2


def sided(pairs: Sequence[int], salt: str, *, both: bool = True, repeats: int = 1) -> Items:
    """A pair's two orders go together, so that a run that stops early leaves whole pairs.

    Which comes first, or alone, is a coin that falls the same way for the same salt.
    """
    first = each(pairs) + np.array([fixed_random(salt, pair) % 2 for pair in pairs], np.int64)
    once = np.column_stack([first, first ^ 1]).ravel() if both else first
    return np.concatenate([once + 2 * repeat for repeat in range(repeats)])


def configured(
    section: str, known: Mapping[str, Endpoint], wanted: Sequence[str]
) -> dict[str, Endpoint]:
    """The named ones of a section of study.toml, or all."""
    if not known:
        raise PairjuryError(
            f"There are no {section} in study.toml. Add a [{section}.NAME] section with a "
            "provider, model and family."
        )
    if unknown := set(wanted) - set(known):
        raise PairjuryError(
            f"There is no [{section}.{min(unknown)}] in study.toml. It has {listed(known)}."
        )
    return {name: known[name] for name in wanted or known}


def writers(given: Settings, wanted: Sequence[str]) -> dict[str, Endpoint]:
    """The named generators, or all. A judge writes too, if it is named."""
    judges = {name: given.judges[name] for name in wanted if name in given.judges}
    return configured("generators", judges | given.generators, wanted)


def model_name(db: Transaction, section: str, *, generates: bool = False) -> str:
    """What the study calls the model of this section of study.toml."""
    if not (renamed := names.former(db, Named.MODEL)) and not generates:
        return section
    known = models.names(db)
    if generates:
        return identities.spellings([section], known, renamed).get(section, section)
    return section if section in known else renamed.get(section, section)


def family(db: Transaction, section: str, endpoint: Endpoint) -> str | None:
    declared = models.families(db)
    if endpoint.family is None:
        return declared.get(model_name(db, section))
    if endpoint.family in declared.values():
        return endpoint.family
    return names.former(db, Named.FAMILY).get(endpoint.family, endpoint.family)


def open_run(store: Store, spec: RunSpec) -> Run:
    """Find or start the run with exactly these settings, and declare its model's family."""
    generates, endpoint = spec.work == Work.GENERATE, spec.endpoint
    with store.read() as db:
        name = model_name(db, spec.name, generates=generates)
        row = {
            "model": name,
            "family": family(db, spec.name, endpoint),
            "lineage": endpoint.lineage,
        }
        # Where a judge has a generator's name, the revision on record is that of the answers.
        if generates or name not in models.generators(db):
            row |= {"revision": endpoint.revision, "decoding": endpoint.decoding}
        changes = staging.Changes(db, undoable=False)
        declared, rows = Declarations(db, changes), tables.models(pd.DataFrame([row]))
        declared.add(rows)
        model_id = int(declared.ids(rows["model"]).iloc[0])
    staging.in_turns(store, changes.steps())
    with store.write() as db:
        run_id = runs.find(db, name, spec.key) or runs.add(db, model_id, spec)
    return Run(run_id, name, model_id, spec)
