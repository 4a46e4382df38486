"""The economical design."""

import math
from collections.abc import Sequence
from dataclasses import replace

from analysis import planning
from annotate.model.results import Sample
from annotate.model.settings import Settings
from annotate.services.progress import progress
from annotate.services.sampling import drawing
from annotate.store import sample
from annotate.store.database import Store


def draw(
    store: Store,
    settings: Settings,
    pairs: int,
    *,
    annotators: int | None,
    by: Sequence[str] = (),
    seed: int = 0,
) -> Sample:
    """One label a pair, and a second on a fifth of them, or on as many as screening needs.

    Without `annotators`, those invited so far are counted, or three are assumed.
    """
    state = progress(store)
    people = annotators or sum(person["access"] == "annotator" for person in state.people) or 3
    with store.read() as db:
        shared = sample.shared_labels(db)
    labels = state.counts["labels_planned"] + pairs
    gold = min(state.counts["gold_pairs"] * people, settings.quality.gold_rate * labels)
    lacking = planning.SCREENING_LABELS * people - gold - shared
    usual = math.ceil(planning.DOUBLED_SHARE * pairs)
    doubled = max(usual, math.ceil(lacking / 2)) if people > 1 else 0
    drawn = drawing.draw(
        store, settings, pairs, by=by, labels_per_pair=1, doubled=doubled, seed=seed
    )
    note = f"{drawn.labels - drawn.pairs:,} pairs get a second label"
    need = f"{planning.SCREENING_LABELS} shared or gold labels from each of {people} annotators"
    if doubled > drawn.pairs:
        note += f", which is still short of what screening needs: {need}. Add pairs or gold."
    else:
        note += f", since screening needs {need}." if doubled > usual else "."
    return replace(drawn, notes=(*drawn.notes, note))
