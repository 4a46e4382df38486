"""Rename a model, a family or an annotator. Onto a name that exists, the two are merged."""

import pandas as pd

from analysis import orientation, tables
from analysis.wording import counted, listed
from annotate.formats.identities import folded
from annotate.model.errors import PairjuryError
from annotate.model.results import Change
from annotate.model.settings import Settings
from annotate.model.vocabulary import ActionKind, DecisionKind, Named
from annotate.services import declaring, membership, merging, publishing, undoing
from annotate.store import catalogue, decisions, judgments, labels, models, names, pairs, people
from annotate.store.database import Store, Transaction
from annotate.store.staging import Changes
from annotate.store.tables import Decision, Renaming


def rename(
    store: Store, settings: Settings, kind: Named, old: str, new: str, dry_run: bool
) -> Change:
    old, new = old.strip(), membership.checked_name(new)
    with store.work_lock():
        with store.read() as db:
            known = _known(db, kind)
            _check(kind, old, new, known)
            changes, begun = Changes(db), labels.any_stored(db)
            before, after, notes = _PLANS[kind](db, changes, old, new)
            rows = [None] if kind == Named.FAMILY else names.ids(db, kind, old)
        renamings = {"kind": kind.value, "row_id": pd.array(rows, "Int64"), "old": old, "new": new}
        changes.add(Renaming, pd.DataFrame(renamings))
        merged = new in known
        value, joint = ("merged", "into") if merged else ("renamed", "to")
        summary = f"{kind} {old} {joint} {new}"

        def finish(db: Transaction) -> None:
            names.apply(db, changes.action, forward=True)
            if kind == Named.ANNOTATOR:
                about: dict[str, object] = {"person_id": rows[0]}
                late = f"An annotator was {value}{' into another' if merged else ''}"
                if merged:  # either may hold a pair that the other has had
                    people.release(db, people.ids(db, new))
            else:
                about, late = {"subject": summary}, f"The {kind} {old} was {value} {joint} {new}"
            decisions.record(
                db, DecisionKind.RENAMED, value, reason=late if begun else None, **about
            )

        if not dry_run:
            publishing.publish(store, settings, changes, ActionKind.RENAME, summary, finish=finish)
    if begun:
        notes.append("Labelling has begun, so this is disclosed with the results.")
    verb = f"Would {value.removesuffix('d')}" if dry_run else value.capitalize()
    before[_TITLES[kind]], after[_TITLES[kind]] = len(known), len(known) - merged
    return Change(f"{verb} the {summary}.", undoing.affected(before, after), notes, not dry_run)


type Effects = tuple[dict[str, int], dict[str, int], list[str]]
_TITLES = {Named.MODEL: "Models and judges", Named.FAMILY: "Families", Named.ANNOTATOR: "People"}


def _known(db: Transaction, kind: Named) -> set[str]:
    if kind == Named.FAMILY:
        return set(models.families(db).values())
    return models.names(db) if kind == Named.MODEL else set(people.names(db))


def _check(kind: Named, old: str, new: str, known: set[str]) -> None:
    if old not in known:
        raise PairjuryError(f"No {kind} is called {old!r}. There are: {listed(known) or 'none'}.")
    if new == old:
        raise PairjuryError(f"The {kind} is called {old} already.")
    alike = [name for name in known - {old} if folded(name) == folded(new)]
    if alike and new not in known:
        raise PairjuryError(
            f"There is a {kind} called {alike[0]}. Spell it that way to merge the two, or choose a "
            "name that is easier to tell apart."
        )


def _family(db: Transaction, changes: Changes, old: str, new: str) -> Effects:
    members = [model for model, family in models.families(db).items() if family == old]
    rows = tables.models(pd.DataFrame({"model": members, "family": new}))
    declaring.Declarations(db, changes).add(rows, logged=False)
    return {}, {}, [f"Its models: {listed(members)}."]


def _model(db: Transaction, changes: Changes, old: str, new: str) -> Effects:
    if reason := merging.conflict(db, {old: new}):
        raise PairjuryError(f"{old} cannot be merged into {new}: {reason}")
    answers = catalogue.responses(db, "model", "sha256").dropna()
    declared = models.table(db)
    if len(kept := declared[declared["model"] == new].dropna(subset="family")):
        declaring.Declarations(db, changes).repeat(kept)
    votes, verdicts = _standing(db), judgments.table(db)
    involved = [
        int(rows.filter(["model_a", "model_b", "judge"]).eq(old).any(axis="columns").sum())
        for rows in (votes, verdicts)
    ]
    before = {"Labels": len(votes), "Judgments": len(verdicts)}
    votes, verdicts = (_two_sided(rows, old, new) for rows in (votes, verdicts))
    after = {"Labels": int(orientation.standing(votes).sum()), "Judgments": len(verdicts)}
    notes = [
        f"It has {counted((answers['model'] == old).sum(), 'answer')}, "
        f"{counted(involved[0], 'label')} and {counted(involved[1], 'judgment')}."
    ]
    if before != after:
        notes.append(
            "Verdicts that set the two against each other, or that repeat a person's vote, are "
            "kept but no longer count."
        )
    return before, after, notes


def _two_sided(rows: pd.DataFrame, old: str, new: str) -> pd.DataFrame:
    rows = rows.replace({"model_a": {old: new}, "model_b": {old: new}})
    return rows[pairs.two_sided(rows)]


def _annotator(db: Transaction, changes: Changes, old: str, new: str) -> Effects:
    votes = _standing(db)
    left = int(orientation.standing(votes.replace({"annotator": {old: new}})).sum())
    notes = [f"Their {counted((votes['annotator'] == old).sum(), 'label')} and links go with them."]
    if left < len(votes):
        notes.append(
            f"Both names labelled {counted(len(votes) - left, 'pair')}. There the later label "
            "stands, and the earlier is kept in the history."
        )
    rulings = decisions.latest(db, DecisionKind.RULING)
    holds = rulings.get(new, "rules")
    if new in people.names(db) and rulings.get(old, holds) != holds:
        entry = decisions.entry(db, DecisionKind.RULING, holds, person_id=people.ids(db, new)[0])
        changes.add(Decision, pd.DataFrame([entry]))
        notes.append(f"The ruling on {old} ({rulings[old]}) ends. Screening treats them as {new}.")
    return {"Labels": len(votes)}, {"Labels": left}, notes


def _standing(db: Transaction) -> pd.DataFrame:
    history = labels.history(db)
    return history[history["stands"]]


_PLANS = {Named.MODEL: _model, Named.FAMILY: _family, Named.ANNOTATOR: _annotator}
