"""One spelling for each model, annotator and prompt, however the files write them.

Names that differ in case are one name. So are ids that differ as a spreadsheet changes numbers,
such as 001 and 1, and prompts that differ in line ends or outer spaces.
"""

import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from analysis import columns, tables
from analysis.wording import counted
from annotate.formats.reading import Table
from annotate.model.errors import about

_MODELS = ("model", "model_a", "model_b", "judge")
_MADE_ID = "p-[0-9a-f]{12}"
_NUMBER = r"0*(\d+?)(?:\.0+)?"
_SHOWN = 3


@dataclass(frozen=True)
class Known:
    """What a study holds already. `renamed` maps earlier names to today's."""

    models: Collection[str] = ()
    annotators: Collection[str] = ()
    prompts: pd.Series[str] = field(default_factory=lambda: pd.Series(dtype="str"))  # texts by id
    renamed_models: Mapping[str, str] = field(default_factory=dict)
    renamed_annotators: Mapping[str, str] = field(default_factory=dict)
    renamed_families: Mapping[str, str] = field(default_factory=dict)


def folded(name: str) -> str:
    """What is left of a name without case, doubled spaces and leading zeros."""
    plain = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    return (plain.lstrip("0") or "0") if plain.isdecimal() else plain


def unified(found: Sequence[Table], known: Known | None = None) -> list[Table]:
    known = known or Known()
    found = _with_names(found, _MODELS, known.models, known.renamed_models)
    found = _with_names(found, ("annotator",), known.annotators, known.renamed_annotators)
    found = [
        _respelled(t, ["family"], known.renamed_families) if t.kind == "models" else t
        for t in found
    ]
    return _with_prompts(found, known.prompts)


def spellings(
    given: Iterable[str], known: Collection[str], renamed: Mapping[str, str]
) -> dict[str, str]:
    """Each name that is to be read as another: as a known one, or else as the first alike."""
    usual = {folded(old): new for old, new in renamed.items()}
    usual |= {folded(name): name for name in sorted(known, reverse=True)}
    read = {name: usual.setdefault(folded(name), name) for name in given if name not in known}
    return {name: other for name, other in read.items() if name != other}


def _with_names(
    found: Sequence[Table], named: Sequence[str], known: Collection[str], renamed: Mapping[str, str]
) -> list[Table]:
    # The answers' own file speaks first: labels are more often typed by hand.
    ordered = sorted(found, key=lambda table: table.kind not in ("responses", "pairs"))
    given = [
        name
        for table in ordered
        for column in _present(table, named)
        for name in table.rows[column].dropna().unique()
    ]
    changes = spellings(given, set(known), renamed)
    return [_respelled(table, _present(table, named), changes) for table in found]


def _present(table: Table, named: Sequence[str]) -> list[str]:
    return [column for column in named if column in table.rows]


def _respelled(table: Table, named: Sequence[str], changes: Mapping[str, str]) -> Table:
    rows, used = table.rows, dict[str, str]()
    for column in named if changes else ():
        read = rows[column].map(changes).astype("str")
        used |= {name: changes[name] for name in rows[column][read.notna()].unique()}
        rows = rows.assign(**{column: read.fillna(rows[column])})
    if not used:
        return table
    if table.kind == "models" and "model" in named:  # a row under today's name speaks for it
        rows = rows[~(table.rows["model"].isin(used) & rows["model"].isin(table.rows["model"]))]
    if "model_a" in rows:
        same = (rows["model_a"] == rows["model_b"]) & (rows["variant_a"] == rows["variant_b"])
        with about(table.name):
            columns.refuse(
                table.rows["model_a"],
                same,
                "model_a and model_b are two spellings of one name. If they are two models, give "
                "them names that differ in more than case.",
            )
    return replace(table, rows=rows, notes=[*table.notes, _read_as(used)])


def _read_as(changes: Mapping[str, str]) -> str:
    shown = [f"{old!r:.60} as {new!r:.60}" for old, new in list(changes.items())[:_SHOWN]]
    more = f", and {len(changes) - _SHOWN:,} more alike" if len(changes) > _SHOWN else ""
    return f"Read {', '.join(shown)}{more}."


def _with_prompts(found: Sequence[Table], stored: pd.Series[str]) -> list[Table]:
    given = [
        pd.DataFrame({"key": t.rows["prompt_id"], "text": columns.column(t.rows, "prompt")})
        .sort_values("text", key=pd.isna, kind="stable")
        .drop_duplicates("key")
        for t in found
        if "prompt_id" in t.rows
    ]
    if not given:
        return list(found)
    new = pd.concat(given).sort_values("text", key=pd.isna, kind="stable").drop_duplicates("key")
    texts = pd.concat([stored, new.set_index("key")["text"]]).astype("str")
    texts = texts.groupby(level=0, sort=False).first()
    is_new = pd.Series(~texts.index.isin(stored.index), texts.index)
    by_text, ambiguous = _by_text(texts, is_new)
    by_number = _by_number(texts, is_new, [set(keys["key"]) for keys in given])
    return [
        _with_ids(table, by_text, by_number, ambiguous, texts)
        if "prompt_id" in table.rows
        else table
        for table in found
    ]


def _alike(values: pd.Series[str]) -> list[list[str]]:
    """The keys that share each value."""
    return [list(keys) for keys in values.groupby(values).groups.values()]


def _tidy(texts: pd.Series[str]) -> pd.Series[str]:
    """Without what editors and spreadsheets change."""
    return texts.str.replace(r"[ \t]*(?:\r\n?|\n)", "\n", regex=True).str.strip()


def _by_text(texts: pd.Series[str], is_new: pd.Series[bool]) -> tuple[dict[str, str], set[str]]:
    """A prompt that came without an id is the one with the same text. Several may have it."""
    made = pd.Series(texts.index.str.fullmatch(_MADE_ID), texts.index)
    if not (made & is_new).any():
        return {}, set()
    tidy = _tidy(texts.dropna())
    # Where only an id was given, the text that it was made from may be another prompt's.
    bare = texts.index[made & is_new & texts.isna()]
    ids = texts[~made].dropna().map(tables.prompt_id_of) if len(bare) else texts.iloc[:0]
    changes = {made_id: str(key) for key, made_id in ids[ids.isin(bare)].items()}
    ambiguous = set(ids[ids.isin(bare) & ids.duplicated()])
    twins = tidy[tidy.duplicated(keep=False)]
    new = set(texts.index[made & is_new])
    for keys in _alike(twins):
        named = [key for key in keys if not made[key]]
        exact = {key: [n for n in named if texts[n] == texts[key]] or named for key in keys}
        for key in new.intersection(keys):
            if len(exact[key]) > 1:
                ambiguous.add(key)
            elif (usual := [*exact[key], *keys][0]) != key:
                changes[key] = usual
    return changes, ambiguous


def _by_number(
    texts: pd.Series[str], is_new: pd.Series[bool], files: list[set[str]]
) -> dict[str, str]:
    """Two ids for one number are one prompt, unless they have two texts or share a file."""
    keys = texts.index.to_series()
    numbers = keys[keys.str.fullmatch(_NUMBER)].str.replace(f"^{_NUMBER}$", r"\1", regex=True)
    twins = numbers[numbers.duplicated(keep=False)]
    stored = set(texts.index).difference(texts.index[is_new]) if len(twins) else set()
    changes: dict[str, str] = {}
    for alike in _alike(twins):
        apart = any(len(file.intersection(alike)) > 1 for file in [*files, stored])
        if not apart and _tidy(texts[alike].dropna()).nunique() <= 1:
            usual = max(alike, key=lambda key: (key in stored, "." not in key, len(key)))
            changes |= {key: usual for key in alike if key != usual}
    return changes


def _with_ids(
    table: Table,
    by_text: Mapping[str, str],
    by_number: Mapping[str, str],
    ambiguous: set[str],
    texts: pd.Series[str],
) -> Table:
    rows, notes = table.rows, list(table.notes)
    keys, text = rows["prompt_id"], columns.column(rows, "prompt")
    with about(table.name):
        columns.refuse(
            text,
            keys.isin(ambiguous),
            "several prompts have this text. Add a prompt_id column to say which is meant.",
        )
    if renumbered := keys[keys.isin(by_number)].unique().tolist():
        notes.append(
            _read_as({key: by_number[key] for key in renumbered}).removesuffix(".")
            + ": a spreadsheet changes ids that look like numbers."
        )
    changes = {**by_text, **by_number}
    keys = _mapped(keys, changes)
    usual = texts.reindex(keys).set_axis(keys.index)
    differs = text.notna() & usual.notna() & (text != usual)
    respaced = differs.copy()
    respaced[differs] = (_tidy(text[differs]) == _tidy(usual[differs])).to_numpy()
    if respaced.any():
        rows = rows.assign(prompt=text.mask(respaced, usual))
        notes.append(
            f"Matched {counted(keys[respaced].nunique(), 'prompt')} that differed only in line "
            "ends or outer spaces."
        )
    tags = table.tags.rename(index=changes).groupby(level=0).last() if changes else table.tags
    return replace(table, rows=rows.assign(prompt_id=keys), tags=tags, notes=notes)


def _mapped(keys: pd.Series[str], changes: Mapping[str, str]) -> pd.Series[str]:
    return keys.map(changes).astype("str").fillna(keys) if changes else keys
