"""Take back an action, or the taking back of one. Nothing is deleted."""

from typing import Literal

import pandas as pd

from analysis.wording import counted
from annotate.model.errors import Command, PairjuryError
from annotate.model.results import Change
from annotate.model.settings import Settings
from annotate.model.vocabulary import ActionKind, DecisionKind, Named
from annotate.services import merging, publishing
from annotate.store import actions, counts, decisions, labels, models, names, people, sample
from annotate.store.database import Record, Store, Transaction
from annotate.store.staging import Changes


def listing(store: Store) -> pd.DataFrame:
    """What can be taken back, the newest first."""
    with store.read() as db:
        log = {action.id: action for action in actions.log(db)}
    rows = pd.DataFrame(
        [
            (action.id, action.time, action.kind, action.summary, action.lead)
            for action in reversed(log.values())
            if action.stands and not _is_moot(_chain(log, action.id))
        ],
        columns=["id", "time", "kind", "summary", "lead"],
    )
    return rows.assign(time=labels.times(rows["time"]))


def undo(store: Store, settings: Settings, which: int | Literal["last"], dry_run: bool) -> Change:
    with store.work_lock():
        with store.read() as db:
            log = {action.id: action for action in actions.log(db)}
            chain = _chain(log, _chosen(log, which))
            first, changes = chain[-1], Changes(db)
            _check(db, log, chain)
            before, begun = counts.undoable(db), labels.any_stored(db)
            notes = _notes(db, first)
        with store.read(flipped=first.id) as db:
            if not first.stands:
                _check_restored(db, first)
            after = counts.undoable(db)
        if (lost := before["Labels"] - after["Labels"]) > 0:
            left_out = counted(lost, "label")
            notes.append(f"The results leave out {left_out}, which the history keeps.")
        what = f"{first.kind} {first.id} ({first.summary})"
        summary = f"{'Undo' if first.stands else 'Restore'} {what}"

        def finish(db: Transaction) -> None:
            for action in chain:
                actions.set_standing(db, action.id, not action.stands)
            names.apply(db, first.id, forward=not first.stands)
            value = "undone" if first.stands else "restored"
            late = f"The {_TITLES[first.kind]} ({_disclosed(first)}) was {value}" if begun else None
            subject = f"{first.kind} {first.id}"
            decisions.record(db, DecisionKind.UNDONE, value, subject=subject, reason=late)

        if not dry_run:
            publishing.publish(
                store,
                settings,
                changes,
                ActionKind.UNDO,
                summary,
                target=chain[0].id,
                finish=finish,
            )
    done = {True: ("Would undo", "Would restore"), False: ("Undid", "Restored")}[dry_run]
    if begun:
        notes.append("Labelling has begun, so this is disclosed with the results.")
    said = f"{done[not first.stands]} {what}."
    if not dry_run:
        said += f" Undoing {changes.action} reverses this."
    return Change(said, affected(before, after), notes, stored=not dry_run)


_TITLES = {
    ActionKind.IMPORT: "import",
    ActionKind.VERIFY: "verification",
    ActionKind.SAMPLE: "draw",
    ActionKind.PICK: "pick",
    ActionKind.FAMILIES: "change of families",
    ActionKind.GOLD: "change of gold pairs",
    ActionKind.RENAME: "renaming",
}


def affected(before: dict[str, int], after: dict[str, int]) -> pd.DataFrame:
    rows = [(what, before[what], after[what]) for what in before if before[what] != after[what]]
    return pd.DataFrame(rows, columns=["what", "before", "after"])


def _disclosed(action: Record) -> str:
    """Reports go to others, and the name of a file or a person is not theirs to read."""
    return str(action.summary) if action.kind in ("sample", "pick") else f"number {action.id}"


def _chosen(log: dict[int, Record], which: int | Literal["last"]) -> int:
    if which == "last":
        standing = [a.id for a in log.values() if a.stands and a.kind != ActionKind.UNDO]
        if not standing:
            raise PairjuryError(t"There is nothing to undo. {Command('undo')} lists what there is.")
        return int(max(standing))
    if which not in log:
        raise PairjuryError(t"There is no action {which}. {Command('undo')} lists them.")
    return which


def _chain(log: dict[int, Record], action: int) -> list[Record]:
    """The action, what it undid, and so on down to the first, which is no undo."""
    target = log[action].target_id
    return [log[action], *(_chain(log, target) if target else [])]


def _is_moot(chain: list[Record]) -> bool:
    """Each link must undo the next. Another undo of the same action may have come between."""
    return any(action.stands != (place % 2 == 0) for place, action in enumerate(chain))


def _last_undo(log: dict[int, Record], first: int) -> int:
    return max(action for action in log if _chain(log, action)[-1].id == first)


def _check(db: Transaction, log: dict[int, Record], chain: list[Record]) -> None:
    first = chain[-1]
    latest = _last_undo(log, first.id)
    if _is_moot(chain):
        raise PairjuryError(
            t"Action {chain[0].id} has been undone already. {Command('undo', str(latest))} "
            t"{'undoes' if first.stands else 'restores'} {first.kind} {first.id}."
        )
    if first.kind == ActionKind.RENAME:
        _check_names(db, first)
    restores_import = first.kind == ActionKind.IMPORT and not first.stands
    if restores_import and (later := actions.sharing_prompts(db, first.id, latest)):
        raise PairjuryError(
            t"Import {later} has come since, with some of the same prompts. Take it back first "
            t"with {Command('undo', str(later))}, or import the files of {first.id} again."
        )


def _check_restored(db: Transaction, action: Record) -> None:
    """`db` shows the action as standing, but with the names of today."""
    renamings = names.renamings(db, action.id)
    renamed = {row.old: row.new for row in renamings if row.kind == Named.MODEL}
    changed = "some of its prompts or answers have another text by now."
    if reason := (changed if actions.has_two_texts(db) else merging.conflict(db, renamed)):
        raise PairjuryError(f"The {_TITLES[action.kind]} {action.id} cannot be restored: {reason}")


def _check_names(db: Transaction, action: Record) -> None:
    if not (renamings := names.renamings(db, action.id)):
        raise PairjuryError("This person's names were erased, so the renaming stays as it is.")
    _, _, kind, _, old, new = renamings[0]
    if later := names.standing_after(db, action.id, kind, [old, new]):
        raise PairjuryError(
            t"One of these names was changed again since. Take that back first, with "
            t"{Command('undo', str(later))}."
        )
    taken = models.names(db) if kind == Named.MODEL else people.names(db)
    if kind != Named.FAMILY and action.stands and old in taken:
        raise PairjuryError(f"Another {kind} is called {old} by now. Rename that one first.")


def _notes(db: Transaction, action: Record) -> list[str]:
    if action.stands and action.kind == ActionKind.SAMPLE:
        [labelled] = [draw.labelled for draw in sample.draws(db) if draw.action_id == action.id]
        if labelled:
            return [
                f"The labels on {counted(labelled, 'pair')} of this draw still count, weighted as "
                "the smaller random sample that they are."
            ]
    if action.stands and action.kind == ActionKind.PICK:
        return ["Any labels that its pairs have got still count."]
    if action.stands and action.kind == ActionKind.RENAME:
        return [f"What came under the name {names.renamings(db, action.id)[0].old} has it again."]
    return []
