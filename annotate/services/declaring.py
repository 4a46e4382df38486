"""What is declared of models: their family, lineage, revision and decoding."""

from collections.abc import Iterable, Mapping

import pandas as pd

from analysis import tables
from analysis.columns import TableError
from analysis.families import check_spellings
from analysis.wording import listed
from annotate.formats.exports import records
from annotate.model.errors import PairjuryError
from annotate.model.results import Counts
from annotate.model.settings import Settings
from annotate.model.vocabulary import ActionKind, DecisionKind
from annotate.services import publishing, texts
from annotate.store import catalogue, decisions, judgments, models
from annotate.store.database import Store, Transaction
from annotate.store.models import DETAILS
from annotate.store.staging import Changes
from annotate.store.tables import Decision, Declaration, Model, ResponseText


class Declarations:
    """The models as they will be once the changes stand."""

    def __init__(self, db: Transaction, changes: Changes) -> None:
        self._db, self._changes = db, changes
        self._ids = models.ids_by_name(db)
        self._stored = models.declarations(db)
        latest = self._stored.groupby("model", as_index=False)[DETAILS].last()
        self._details = {row.pop("model"): row for row in records(latest)}

    @property
    def families(self) -> dict[str, str]:
        return {name: row["family"] for name, row in self._details.items() if row["family"]}

    def ids(self, names: pd.Series[str]) -> pd.Series[int]:
        """Each model's id. Those that are new are added."""
        new = [name for name in names.unique() if name not in self._ids]
        added = self._changes.add_numbered(Model, pd.DataFrame({"name": new}))
        self._ids |= dict(zip(new, added.tolist(), strict=True))
        return names.map(self._ids).astype(int)

    def add(self, rows: pd.DataFrame, *, logged: bool = True) -> Counts:
        """A blank leaves what is stored. Changing a family once there are verdicts is disclosed."""
        self._check_spellings(rows)
        counts, families = Counts(), {}
        for row in records(rows):
            name = row["model"]
            old = self._details.get(name)
            new = {detail: row[detail] or (old or {}).get(detail) for detail in DETAILS}
            counts.present += new == old
            counts.replaced += old not in (None, new)
            counts.new += old is None
            if row["family"] and row["family"] != (was := (old or {}).get("family")):
                families[name] = was
            self._details[name] = new
        if counts.new or counts.replaced:
            self.repeat(rows)
        else:
            self._changes.reuse(Declaration, self._equal_to(rows))
        if logged:
            self._log(families)
        counts.masked = [answer for name in families for answer in self._mask_again(name)]
        return counts

    def repeat(self, rows: pd.DataFrame) -> None:
        """Say these again, so that they are the latest word."""
        self._changes.add(Declaration, rows[DETAILS].assign(model_id=self.ids(rows["model"])))

    def _equal_to(self, rows: pd.DataFrame) -> pd.Series[int]:
        """The stored rows that hold what these say."""
        stored = self._stored[self._stored["model"].isin(rows["model"])]
        latest = [stored.dropna(subset=d).groupby("model")["id"].max() for d in DETAILS]
        ids: pd.Series[int] = pd.concat([stored.groupby("model")["id"].max(), *latest])
        return ids

    def _check_spellings(self, rows: pd.DataFrame) -> None:
        """Only new spellings are refused, so a study that already holds two can go on."""
        given = dict(rows[["model", "family"]].dropna().to_numpy().tolist())
        try:
            check_spellings(self.families | given, accepted=set(self.families.values()))
        except TableError as error:
            raise PairjuryError(str(error)) from None

    def _log(self, earlier: Mapping[str, str | None]) -> None:
        db, entries = self._db, []
        judged = bool(earlier) and judgments.any_stored(db)
        involved = models.generators(db) | models.judges(db) if judged else set()
        for name, was in earlier.items():
            family = self._details[name]["family"]
            change = f"changed from {was} to {family}" if was else f"declared as {family}"
            late = f"{change} after the first verdict" if name in involved else None
            entries.append(
                decisions.entry(db, DecisionKind.FAMILY, family, subject=name, reason=late)
            )
        self._changes.add(Decision, pd.DataFrame(entries))

    def _mask_again(self, model: str) -> Iterable[dict[str, str]]:
        """The family is one more name that the model's answers may give away."""
        rows = catalogue.shown_texts(self._db, model)
        family = {model: self._details[model]["family"]}
        rows = rows.assign(masked=texts.masked(rows["shown"], rows["model"], family)).dropna()
        self._changes.update(ResponseText, records(rows[["masked"]].assign(row_id=rows["id"])))
        return [texts.excerpt(*row) for row in rows[["key", "model", "masked"]].to_numpy()]


def declare_families(store: Store, settings: Settings, families: Mapping[str, str]) -> None:
    rows = tables.models(pd.DataFrame({"model": list(families), "family": list(families.values())}))
    with store.work_lock():
        with store.read() as db:
            changes = Changes(db)
            declared = Declarations(db, changes)
            before = rows["model"].map(declared.families)
            if blank := rows["model"][rows["family"].isna() & before.notna()].tolist():
                raise PairjuryError(f"The family of {blank[0]} can be changed, but not left empty.")
            changed = rows[rows["family"].notna() & (rows["family"] != before)]
            declared.add(changed)
        if len(changed):
            summary = f"the family of {listed(changed['model'])}"
            publishing.publish(store, settings, changes, ActionKind.FAMILIES, summary)
