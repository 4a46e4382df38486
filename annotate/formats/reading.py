"""The one reader: from files to checked tables, with an account of how they were understood."""

import hashlib
import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

import pandas as pd

from analysis import columns, tables
from analysis.columns import TableError
from annotate.formats import containers, kinds, names, shapes, verdicts, workbook
from annotate.formats.cells import Sheet, utf8
from annotate.formats.tools.harnesses import BASELINE
from annotate.model.errors import PairjuryError, about


def _prompts(frame: pd.DataFrame) -> pd.DataFrame:
    checked = tables.responses(frame.assign(model="any"))
    return checked[["prompt_id", *(c for c in frame if c in checked and c != "prompt_id")]]


def _responses(frame: pd.DataFrame) -> pd.DataFrame:
    """Words are counted where they are needed, since that takes a second copy of every text."""
    text = columns.text(frame, "response")
    rows = tables.responses(frame.drop(columns="response", errors="ignore")).assign(response=text)
    columns.refuse(
        rows["model"],
        text.isna() & rows["words"].isna() & rows["correct"].isna(),
        'there is no response. Remove the row, or write "" for an empty answer.',
    )
    return rows


# In the order in which they are stored, since later ones point at earlier ones.
CHECKS: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "models": tables.models,
    "prompts": _prompts,
    "responses": _responses,
    "pairs": tables.pairs,
    "gold": tables.pairs,
    "labels": tables.labels,
    "judgments": tables.judgments,
    "workbook": workbook.answers,
    "tags": _prompts,
}
type Given = str | Path | pd.DataFrame | io.BytesIO  # the last with a `name`, as an upload has
_LEADING = ("prompt_id", "model", "model_a", "model_b", "winner", "annotator", "judge", "prompt")


@dataclass(frozen=True)
class Table:
    """A file's checked rows. `sha256` is of the rows, so saving it differently keeps it."""

    name: str
    kind: str
    rows: pd.DataFrame
    tags: pd.DataFrame
    sha256: str
    format: str
    notes: list[str] = field(default_factory=list)
    headers: set[str] = field(default_factory=set)  # as --map could have named them
    path: Path | None = None  # in full, if it was read from the disk

    @property
    def file_name(self) -> str:
        """Its name without the folder."""
        file, mark, sheet = self.name.partition(", sheet ")
        return f"{Path(file).name}{mark}{sheet}"

    def preview(self, width: int) -> pd.DataFrame:
        """The first rows as they were understood, without the columns that say nothing."""
        rows = self.rows.head(4).drop(columns=["simulated", "order_known"], errors="ignore")
        cells = pd.DataFrame({name: columns.text(rows, name) for name in rows.columns}).fillna("")
        cells = cells.map(lambda text: " ".join(text[: 9 * width].split()))
        first = [name for name in _LEADING if name in cells]
        cells = cells[[*first, *(name for name in cells if name not in first)]]
        return cells.loc[:, cells.ne("").any()].map(
            lambda text: text if len(text) <= width else f"{text[:width]}…"
        )


def parse_mapping(entries: Sequence[str]) -> dict[str, str]:
    mapping = {}
    for entry in entries:
        theirs, _, ours = (part.strip() for part in entry.rpartition("="))
        if not theirs or not ours:
            raise PairjuryError(f"Write {entry!r} as THEIRS=OURS, such as rater=annotator.")
        mapping[theirs] = ours
    return mapping


def typed_entries(text: str) -> list[str]:
    """Entries separated by commas, or the --map options of a message, pasted as they are."""
    parts = text.split("--map") if "--map" in text else text.split(",")
    return [part.strip(" '") for part in parts if part.strip()]


def read_files(
    files: Sequence[Given | Table],
    mapping: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> list[Table]:
    found, problems = [], []
    for number, given in enumerate(files, 1):
        if isinstance(given, Table):
            found.append(given)
            continue
        name = str(given) if isinstance(given, str | Path) else f"{type(given).__name__} {number}"
        if isinstance(given, io.BytesIO):
            name = getattr(given, "name", name)
        try:
            with about(name), _opened(given) as file:
                path = Path(given).expanduser().resolve() if isinstance(given, str | Path) else None
                found += [replace(t, path=path) for t in read_sheets(name, file, mapping, encoding)]
        except OSError as error:
            problems.append(f"Cannot read {name}: {error.strerror or 'it is no ordinary file'}.")
        except PairjuryError as error:
            problems.append(str(error))
    if problems:
        raise PairjuryError(" ".join(problems[: columns.SHOWN_PROBLEMS]))
    met = {BASELINE}.union(*(table.headers for table in found))
    for theirs, ours in shapes.Remapping(mapping or {}).renames.items():
        if found and theirs not in met and ours != verdicts.SKIP:
            found[0].notes.append(f"--map {theirs}={ours} did nothing: no file has that column.")
    return found


def _opened(given: Given) -> IO[bytes]:
    if isinstance(given, io.BytesIO):
        return io.BytesIO(given.getvalue())
    if isinstance(given, str | Path):
        return Path(given).expanduser().open("rb")
    if not isinstance(given, pd.DataFrame):
        raise TableError("give each file as a path or a DataFrame, in an argument of its own.")
    named = any(name and name not in given for name in given.index.names)
    try:
        return io.BytesIO(given.to_parquet(index=named))
    except (ValueError, TypeError, NotImplementedError, OverflowError) as error:
        cause = f"{error.args[-1]!s:.200}"
        raise TableError(f"each column needs its own name and one type. {cause}.") from None


def read_sheets(
    name: str,
    file: IO[bytes],
    mapping: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> list[Table]:
    """A table for each sheet that is one. `mapping` is what --map says."""
    remapping = shapes.Remapping(mapping or {})
    known = names.KNOWN | set(map(names.squashed, remapping.renames))
    with about(name):
        sheets = [s for s in containers.sheets(name, file, encoding, known) if len(s.rows)]
        if not sheets:
            raise TableError("the file has no rows.")
    found, others = [], []
    for sheet in sheets:
        title = f"{name}, sheet {sheet.title}" if len(sheets) > 1 else name
        with about(title):
            try:
                found.append(_checked(title, sheet, remapping))
            except kinds.UnrecognisedError as error:
                others.append((len(sheet.rows), sheet.title, f"{title}: {error}"))
    if not found:
        raise PairjuryError(max(others)[2])
    if found[0].kind != "workbook":
        found[0].notes.extend(
            f"Left out the sheet {title}, which is none of the tables: {count:,} rows."
            for count, title, _ in others
        )
    return found


def _checked(name: str, sheet: Sheet, remapping: shapes.Remapping) -> Table:
    """A check stops at its first cause. Trying again without the rows named finds further ones."""
    rows, problems, left = sheet.rows, list[str](), columns.SHOWN_PROBLEMS
    while left > 0 and len(rows):
        try:
            table = _table(name, replace(sheet, rows=rows, notes=list(sheet.notes)), remapping)
        except TableError as error:
            places = error.rows
            if not places and not problems:
                raise
            if places:
                problems.append(str(error))
            left -= len(places) or left
            rows = rows.drop(index=places, errors="ignore")
        else:
            if not problems:
                return table
            break
    raise TableError("; ".join([*(p.removesuffix(".") for p in problems[:-1]), problems[-1]]))


def _table(name: str, sheet: Sheet, remapping: shapes.Remapping) -> Table:
    kind = shapes.shape(sheet, remapping)
    nested = [c for c in sheet.rows.columns if sheet.rows[c].dtype == object and kind != "workbook"]
    for column in set(nested) & names.OURS - set(names.MODEL_COLUMNS[2:]):
        cells = sheet.rows[column]
        lists = cells.map(lambda cell: isinstance(cell, list | dict))
        columns.refuse(cells, lists, f"{column} must be one value, not a list or an object.")
    nested = [column for column in nested if column not in names.OURS]
    rows = CHECKS[kind](sheet.rows.drop(columns=nested))
    if kind == "workbook":
        return Table(name, kind, rows, pd.DataFrame(), _digest(kind, rows), "offline workbook")
    if kind in ("labels", "judgments") and not rows["order_known"].all():
        sheet.notes.append("The order shown is not on record, so it gives no position figures.")
    if kind == "judgments":
        sheet.notes += _verdict_notes(rows, columns.name(sheet.rows, "repeat").isna())
    if empty := sum(rows[name].eq("").sum() for name in names.TEXTS if name in rows):
        sheet.notes.append(f"Answers that are empty, and kept as such: {empty:,}.")
    tags = pd.DataFrame() if kind == "models" else tables.tags(rows)
    known = set(names.MODEL_COLUMNS) if kind == "models" else tables.STANDARD | set(tags.columns)
    unused = [c for c in rows.columns if c not in known and columns.name(rows, c).notna().any()]
    if unused := unused + nested:
        sheet.notes.append(f"Not kept, as they are no tags: {', '.join(unused):.300}.")
    kept = rows[sorted(known & set(rows.columns))]
    return Table(
        name, kind, kept, tags, _digest(kind, kept), sheet.format, sheet.notes, sheet.headers
    )


def _verdict_notes(rows: pd.DataFrame, unnumbered: pd.Series[bool]) -> Iterator[str]:
    if len(failures := rows["failure"].dropna()):
        seen = ", ".join(f"{value!r:.30}" for value in failures.value_counts().index[:3])
        yield f"Kept as failures, since they are no verdict: {len(failures):,} ({seen})."
    if again := (unnumbered.to_numpy() & (rows["repeat"] > 0)).sum():
        yield (
            f"Numbered as repeats, since their judge already has a verdict on that pair in that "
            f"order: {again:,}. If they saw the other order, swap their model_a and model_b."
        )


def _digest(kind: str, rows: pd.DataFrame) -> str:
    digest = hashlib.sha256(",".join([kind, *rows.columns]).encode())
    for name in rows.columns:
        if isinstance(rows[name].dtype, pd.StringDtype):
            for texts in utf8(rows[name]):
                # Neither of these two bytes occurs in UTF-8.
                digest.update(b"\xff".join([b"\xfe" if t is None else t for t in texts] + [b""]))
        else:
            digest.update(pd.util.hash_pandas_object(rows[name], index=False).to_numpy().tobytes())
    return digest.hexdigest()
