"""Find or add the prompts, responses and pairs that a table's rows point at."""

import numpy as np
import pandas as pd
from sqlalchemy import Connection

from analysis import columns, orientation, tables
from annotate.formats.exports import records
from annotate.study.importing.counts import Counts
from annotate.study.importing.texts import excerpt
from annotate.study.storage.bulk import add_rows, added_ids, chunks, query
from annotate.study.storage.database import run_many
from annotate.study.storage.schema import Pair, Prompt, Response, Tag

_RESPONSE = ["prompt_row", "model", "variant"]
_FACTS = ["text", "masked", "sha256", "words", "correct"]


def with_prompts(db: Connection, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with `prompt_row`, their prompt's id in the database."""
    found = query(db, "SELECT key, text, id FROM prompt").astype({"key": "str", "text": "str"})
    stored = found.set_index("key")["text"]
    text = columns.column(rows, "prompt")
    keys = _with_stored_ids(rows["prompt_id"], text, stored)
    prompts = pd.DataFrame({"key": keys, "text": text})
    prompts = pd.concat([prompts.dropna(), prompts[text.isna()]]).drop_duplicates("key")
    settled = pd.concat([stored.dropna(), prompts.set_index("key")["text"]])
    settled = settled[~settled.index.duplicated()]
    columns.refuse(
        keys,
        text.notna() & (text != settled.reindex(keys).set_axis(keys.index)),
        "this prompt_id already has another prompt text. Give a changed prompt a new id.",
    )
    new = prompts[~prompts["key"].isin(stored.index)]
    ids = [*found["id"].tolist(), *added_ids(db, Prompt, new)]
    run_many(
        db,
        "UPDATE prompt SET text = :text WHERE key = :key AND text IS NULL",
        records(prompts[prompts["key"].isin(stored.index[stored.isna()])].dropna()),
    )
    by_key = pd.Series(ids, pd.concat([found["key"], new["key"]]))
    return rows.assign(prompt_id=keys, prompt_row=keys.map(by_key))


def _with_stored_ids(
    keys: pd.Series[str], text: pd.Series[str], stored: pd.Series[str]
) -> pd.Series[str]:
    """A prompt that came without an id is the stored one with the same text."""
    unnamed = keys.str.fullmatch("p-[0-9a-f]{12}") & ~keys.isin(stored.index)
    if not unnamed.any():
        return keys
    made = stored.dropna().map(tables.prompt_id_of)
    columns.refuse(
        text,
        unnamed & keys.isin(made[made.duplicated()]),
        "several stored prompts have this text. Add a prompt_id column to say which is meant.",
    )
    found = keys.map({made_id: key for key, made_id in made.items()}).astype("str")
    return keys.mask(unnamed & found.notna(), found)


def store_tags(db: Connection, rows: pd.DataFrame, names: list[str]) -> Counts:
    counts = Counts()
    for name in names:
        tags = pd.DataFrame({"prompt_id": rows["prompt_row"], "value": columns.name(rows, name)})
        tags = tags.dropna().drop_duplicates("prompt_id", keep="last").assign(name=name)
        found = query(db, "SELECT prompt_id, value FROM tag WHERE name = :name", name=name)
        stored = tags["prompt_id"].map(found.set_index("prompt_id")["value"]).astype("str")
        add_rows(db, Tag, tags[stored.isna()])
        changed = records(tags[stored.notna() & (stored != tags["value"])])
        sql = "UPDATE tag SET value = :value WHERE prompt_id = :prompt_id AND name = :name"
        run_many(db, sql, changed)
        if overwritten := len(changed):
            counts.notes.append(
                f"The tag {name} has a new value on {overwritten:,} of the prompts."
            )
    return counts


def store_responses(db: Connection, rows: pd.DataFrame) -> tuple[pd.Series[int], Counts]:
    """Each prepared row's response id. A text fills in a response that was only named, and then
    never changes."""
    sql = "SELECT prompt_id AS prompt_row, model, variant, id, sha256, words, correct FROM response"
    stored = _lookup(db, rows, sql, _RESPONSE)
    # Of the rows that name one response, the first that has its text speaks for them all.
    group = rows.groupby(_RESPONSE, sort=False).ngroup().to_numpy()
    order = np.lexsort((rows["sha256"].isna(), group))
    speaker = order[np.searchsorted(group[order], group)]
    speaks = speaker == np.arange(len(rows))
    hashes, had = rows["sha256"], stored["sha256"].astype("str")
    columns.refuse(
        rows["model"],
        hashes.notna() & (hashes != had.fillna(hashes.iloc[speaker].set_axis(rows.index))),
        "this model already has another answer to this prompt, and labels point at exact texts. "
        "Give a new one its own model name, variant or prompt_id. If a spreadsheet has saved "
        "this file, it may have changed line ends or letters: import the original.",
    )
    new = speaks & stored["id"].isna()
    filled = speaks & ~new & hashes.notna() & had.isna()
    given, old = (frame[["words", "correct"]].astype("Float64") for frame in (rows, stored))
    differs = (given.notna() & given.ne(old).fillna(True)).any(axis="columns")
    changed = speaks & ~new & ~filled & differs
    values = rows[["model", "variant", "masked", "sha256", "correct"]].assign(
        prompt_id=rows["prompt_row"], text=rows["response"], words=rows["words"].astype("Int64")
    )
    ids = stored["id"].astype("Int64").fillna(0).to_numpy(int, copy=True)
    ids[new] = added_ids(db, Response, values, new)
    fields = ", ".join(f"{name} = coalesce(:{name}, {name})" for name in _FACTS)
    updates = values[_FACTS].assign(id=ids)
    for batch in chunks(updates, filled):
        run_many(db, f"UPDATE response SET {fields} WHERE id = :id", records(batch))
    run_many(
        db,
        """UPDATE response SET words = coalesce(:words, words),
           correct = coalesce(:correct, correct) WHERE id = :id""",
        records(updates.loc[changed, ["id", "words", "correct"]]),
    )
    added, replaced = int((new | filled).sum()), int(changed.sum())
    shown = rows.loc[(new | filled) & rows["masked"].notna(), ["prompt_id", "model", "masked"]]
    counts = Counts(added, len(rows) - added - replaced, replaced)
    counts.masked = [excerpt(*row) for row in shown.to_numpy()]
    return pd.Series(ids[speaker], rows.index), counts


def with_pairs(db: Connection, rows: pd.DataFrame, *, listed: bool) -> tuple[pd.DataFrame, Counts]:
    """The prepared rows, still in the order shown, with `pair_id` and `swapped` for their texts."""
    stems = ("model", "variant", "response", "sha256", "words", "masked")
    sides = [
        rows[["prompt_id", "prompt_row"]].assign(
            **{stem: columns.column(rows, f"{stem}_{side}") for stem in stems}, correct=None
        )
        for side in "ab"
    ]
    ids, responses = store_responses(db, pd.concat(sides))
    rows = rows.drop(columns=["prompt", "response_a", "response_b"], errors="ignore")
    a, b = np.split(ids.to_numpy(), 2)
    swapped = orientation.oriented(rows[tables.PAIR])["swapped"]
    ends = pd.DataFrame({"first_id": np.where(swapped, b, a), "second_id": np.where(swapped, a, b)})
    pairs = _pairs(db, ends, listed=listed)
    counts = Counts(masked=responses.masked)
    if listed:
        unlisted = pairs.loc[pairs["listed"].eq(False), ["id"]].drop_duplicates()
        run_many(db, "UPDATE pair SET listed = TRUE WHERE id = :id", records(unlisted))
        counts.new = pairs.loc[pairs["listed"].ne(True), "id"].nunique()
        counts.present = len(rows) - counts.new
    return rows.assign(pair_id=pairs["id"].to_numpy(), swapped=swapped), counts


def pair_ids_of(db: Connection, ends: pd.DataFrame) -> pd.Series[int]:
    """The id of each (first_id, second_id), adding the pairs that are not yet stored."""
    return _pairs(db, ends, listed=False)["id"]


def _pairs(db: Connection, ends: pd.DataFrame, *, listed: bool) -> pd.DataFrame:
    """Each pair's `id`, and whether it was `listed` before: null for one that is added now."""
    key = ["first_id", "second_id"]
    pairs = _lookup(db, ends, "SELECT first_id, second_id, id, listed FROM pair", key)
    missing = pairs["id"].isna().to_numpy()
    new = pairs.loc[missing, key]
    added = added_ids(db, Pair, new.drop_duplicates().assign(listed=listed))
    pairs.loc[missing, "id"] = added.start + new.groupby(key, sort=False).ngroup().to_numpy()
    return pairs.astype({"id": int})


def _lookup(db: Connection, rows: pd.DataFrame, sql: str, key: list[str]) -> pd.DataFrame:
    """For each row, the stored row with the same key, or nulls."""
    stored = query(db, sql).astype(rows[key].dtypes.to_dict())
    return rows[key].merge(stored, how="left", on=key).set_axis(rows.index)
