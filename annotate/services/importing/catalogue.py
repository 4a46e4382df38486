"""Find or add the prompts, responses and pairs that a table's rows point at."""

from functools import cached_property

import numpy as np
import pandas as pd

from analysis import columns
from annotate.model.results import Counts
from annotate.services import pairing, texts
from annotate.services.declaring import Declarations
from annotate.store import catalogue
from annotate.store.database import Transaction
from annotate.store.staging import Changes
from annotate.store.tables import (
    Assessment,
    Listing,
    Prompt,
    PromptText,
    Response,
    ResponseText,
    Row,
    Tag,
)

_RESPONSE = ["prompt_row", "model", "variant"]


class Catalogue:
    """The study as it will be once the changes stand. An id of 0 is no row.

    Rows that were withdrawn come back where a file has them again, and with them the pairs and
    labels that rest on their texts.
    """

    def __init__(self, db: Transaction, changes: Changes) -> None:
        self._db, self._changes = db, changes
        self.models = Declarations(db, changes)
        prompts = catalogue.prompts(db, texts=True)
        self._prompts = prompts.assign(text_id=_ids(prompts["text_id"])).set_index("key")

    @property
    def prompt_texts(self) -> pd.Series[str]:
        return self._prompts["text"]

    def with_prompts(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, int]:
        """The rows with `prompt_row` and `prompt_text_id`, and how many texts are new."""
        keys, text = rows["prompt_id"], columns.column(rows, "prompt")
        given = pd.DataFrame({"key": keys, "text": text}).sort_values(
            "text", key=pd.isna, kind="stable"
        )
        given = given.drop_duplicates("key").set_index("key")
        stored = self._prompts.reindex(given.index)
        settled = stored["text"].fillna(given["text"])
        columns.refuse(
            keys,
            text.notna() & (text != settled.reindex(keys).set_axis(keys.index)),
            "this prompt_id already has another prompt text. Give a changed prompt a new id, or "
            "undo the import that brought the other.",
        )
        withdrawn = catalogue.withdrawn_prompts(self._db).set_index("key")["id"]
        ids = _ids(stored["id"].fillna(withdrawn.reindex(given.index)))
        ids = self._found_or_added(Prompt, ids, given.index.to_frame(name="key"))
        wanted = pd.DataFrame({"prompt_id": ids, "text": settled}).dropna()
        earlier = _lookup(wanted, catalogue.withdrawn_prompt_texts(self._db))["id"]
        text_ids = _ids(stored["text_id"]).loc[wanted.index]
        text_ids = self._found_or_added(
            PromptText, text_ids.mask(text_ids == 0, _ids(earlier)), wanted
        )
        now = pd.DataFrame(
            {"id": ids, "text_id": _ids(text_ids.reindex(ids.index)), "text": settled}
        )
        self._prompts = pd.concat([self._prompts.drop(now.index, errors="ignore"), now])
        found = now[["id", "text_id"]].reindex(keys).set_axis(keys.index)
        new = int((settled.notna() & stored["text"].isna()).sum())
        # A file that only names a prompt must not keep a wrong text for it.
        self._changes.reuse(PromptText, text_ids[given["text"].loc[text_ids.index].notna()])
        self._changes.reuse(Prompt, ids)
        return rows.assign(prompt_row=found["id"], prompt_text_id=found["text_id"]), new

    def add_tags(self, rows: pd.DataFrame, names: list[str]) -> Counts:
        counts = Counts()
        for name in names:
            tags = pd.DataFrame(
                {"prompt_row": rows["prompt_row"], "value": columns.name(rows, name)}
            )
            tags = tags.dropna().drop_duplicates("prompt_row", keep="last").assign(name=name)
            stored = _lookup(tags[["prompt_row", "name"]], self._tags)
            same = stored["value"] == tags["value"]
            self._changes.reuse(Tag, _ids(stored.loc[same, "id"]))
            self._changes.add(Tag, tags[~same].rename(columns={"prompt_row": "prompt_id"}))
            both = pd.concat([self._tags, tags[~same].assign(id=0)])
            self._tags = both.drop_duplicates(["prompt_row", "name"], keep="last")
            changed = int((~same & stored["value"].notna()).sum())
            counts += Counts(int(stored["value"].isna().sum()), int(same.sum()), changed)
            if changed:
                counts.notes.append(
                    f"The tag {name} has a new value on {changed:,} of the prompts."
                )
        return counts

    def add_responses(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, Counts]:
        """Each prepared row's `id` and `text_id`. A text fills in a response that had none."""
        # Of the rows that name one response, the first that has its text speaks for them all.
        group = rows.groupby(_RESPONSE, sort=False).ngroup().to_numpy()
        order = np.lexsort((rows["sha256"].isna(), group))
        first = order[np.diff(group[order], prepend=-1) > 0]
        given = (rows if len(first) == len(rows) else rows.iloc[first]).reset_index(drop=True)
        stored = _lookup(given[_RESPONSE], self._responses)
        settled = stored["sha256"].fillna(given["sha256"])
        columns.refuse(
            rows["model"],
            rows["sha256"].notna() & (rows["sha256"].array != settled.array[group]),
            "this model already has another answer to this prompt, and labels point at exact "
            "texts. If that one is wrong, undo its import. Otherwise give this one its own model "
            "name, variant or prompt_id. If a spreadsheet has saved this file, it may have changed "
            "line ends or letters: import the original.",
        )
        named = given[["variant"]].assign(
            prompt_id=given["prompt_row"], model_id=self.models.ids(given["model"])
        )
        ids = self._found_or_added(Response, _ids(stored["id"]), named)
        self._changes.reuse(Response, ids)
        text_ids, filled = self._with_texts(given.assign(response_id=ids), _ids(stored["text_id"]))
        now = given[_RESPONSE].assign(id=ids, text_id=text_ids, sha256=settled)
        now["words"] = stored["words"].mask(filled, given["words"])
        first_said, changed = self._assess(given, now)
        self._responses = pd.concat([self._responses, now]).drop_duplicates(_RESPONSE, keep="last")
        new = filled | (first_said & (text_ids == 0)) | (stored["id"].isna() & (text_ids == 0))
        added, replaced = int(new.sum()), int((changed & ~new).sum())
        counts = Counts(added, len(rows) - added - replaced, replaced)
        shown = given.loc[filled & given["masked"].notna(), ["prompt_id", "model", "masked"]]
        counts.masked = [texts.excerpt(*row) for row in shown.to_numpy()]
        return now[["id", "text_id"]].iloc[group], counts

    def with_ends(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, Counts]:
        """The prepared rows with the ids of both responses and their texts, in the order shown."""
        stems = ("model", "variant", "response", "sha256", "words", "masked")
        sides = [
            rows[["prompt_id", "prompt_row"]].assign(
                **{stem: columns.column(rows, f"{stem}_{side}") for stem in stems}, correct=None
            )
            for side in "ab"
        ]
        found, counts = self.add_responses(pd.concat(sides))
        a, b = np.split(found.to_numpy(), 2)
        rows = rows.drop(columns=["prompt", "response_a", "response_b"], errors="ignore")
        ends = {"first_id": a[:, 0], "second_id": b[:, 0]}
        return rows.assign(**ends, first_text_id=a[:, 1], second_text_id=b[:, 1]), counts

    def with_pairs(self, rows: pd.DataFrame, *, tied: bool = False) -> pd.DataFrame:
        found = self._pairs.of(rows, tied=tied)
        return rows.assign(pair_id=found["id"], swapped=found["reversed"])

    def add_listings(self, rows: pd.DataFrame) -> Counts:
        ends = np.sort(rows[pairing.ENDS].to_numpy())
        given = pd.DataFrame(ends, columns=pairing.ENDS).drop_duplicates()
        stored = _lookup(given, self._listings)["id"]
        self._changes.reuse(Listing, _ids(stored))
        new = given[stored.isna()]
        self._changes.add(Listing, new)
        self._listings = pd.concat([self._listings, new.assign(id=0)])
        return Counts(len(new), len(rows) - len(new))

    def _found_or_added(
        self, table: type[Row], ids: pd.Series[int], rows: pd.DataFrame
    ) -> pd.Series[int]:
        ids, missing = ids.copy(), (ids == 0).to_numpy()
        new = rows if missing.all() else rows[missing]
        ids[missing] = self._changes.add_numbered(table, new).to_numpy()
        return ids

    def _with_texts(
        self, given: pd.DataFrame, stored: pd.Series[int]
    ) -> tuple[pd.Series[int], pd.Series[bool]]:
        """Each response's text id, and whether it had no text before."""
        filled = given["sha256"].notna() & (stored == 0)
        wanted = given[["response_id", "sha256", "masked", "words", "response"]]
        wanted = (wanted if filled.all() else wanted[filled]).rename(columns={"response": "text"})
        earlier = _lookup(wanted[["response_id", "sha256"]], self._texts[~self._texts["live"]])
        ids = stored.copy()
        ids[filled] = self._found_or_added(
            ResponseText, _ids(earlier["id"]), wanted.astype({"words": int})
        )
        self._changes.reuse(ResponseText, ids[given["sha256"].notna()])
        return ids, filled

    def _assess(
        self, given: pd.DataFrame, now: pd.DataFrame
    ) -> tuple[pd.Series[bool], pd.Series[bool]]:
        """Keep the `words` and `correct` that are given. Returns for which rows they are the first
        word on the response, and for which they change something."""
        changed = known = pd.Series(False, given.index)
        for name in ("words", "correct"):
            value = given[name].astype("Float64")
            asked = pd.DataFrame({"response_id": now["id"], "name": name})
            stored = _lookup(asked, self._assessments)
            old = stored["value"].astype("Float64")
            if name == "words":
                old = old.fillna(now["words"].astype("Float64"))
            differs = (value.notna() & value.ne(old).fillna(True)).astype(bool)
            self._changes.reuse(Assessment, _ids(stored.loc[value.notna() & ~differs, "id"]))
            new = asked[differs].assign(value=value[differs].astype(int))
            self._changes.add(Assessment, new)
            both = pd.concat([self._assessments, new.assign(id=0)])
            self._assessments = both.drop_duplicates(["response_id", "name"], keep="last")
            changed, known = changed | differs, known | old.notna()
        return changed & ~known, changed

    @cached_property
    def _texts(self) -> pd.DataFrame:
        return catalogue.every_response_text(self._db)

    @cached_property
    def _responses(self) -> pd.DataFrame:
        """Of rows that a merge has given one name, the one with a text."""
        live = self._texts[self._texts["live"]].set_index("response_id")
        rows = catalogue.every_response(self._db).join(
            live.rename(columns={"id": "text_id"}), on="id"
        )
        return rows.sort_values(["text_id", "id"]).drop_duplicates(_RESPONSE).drop(columns="live")

    @cached_property
    def _assessments(self) -> pd.DataFrame:
        rows = catalogue.assessments(self._db)
        holds = rows["text_id"].isna() | rows["text_id"].isin(
            self._texts["id"][self._texts["live"]]
        )
        return rows[holds].drop_duplicates(["response_id", "name"], keep="last")

    @cached_property
    def _tags(self) -> pd.DataFrame:
        return catalogue.tag_rows(self._db).drop(columns="prompt_id")

    @cached_property
    def _listings(self) -> pd.DataFrame:
        return catalogue.listings(self._db)

    @cached_property
    def _pairs(self) -> pairing.Pairs:
        return pairing.Pairs(self._db, self._changes)


def _ids(values: pd.Series[float] | pd.Series[int]) -> pd.Series[int]:
    return values.fillna(0).astype(int)


def _lookup(keys: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    """For each row, the stored row with the same keys, or nulls."""
    stored = stored.astype(keys.dtypes.to_dict()).drop_duplicates(list(keys.columns))
    return keys.merge(stored, how="left").set_axis(keys.index)
