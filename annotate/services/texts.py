"""The hashes, word counts and masks of many answers at once."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis import columns
from annotate.formats.cells import batches, hashes
from annotate.model.messages import MASK
from annotate.services import masking

# Spaces outside ASCII, and control characters that are no spaces.
_ODD_SPACE = "[\x00-\x08\x0e-\x1b\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"


def prepared(rows: pd.DataFrame, families: Mapping[str, str]) -> pd.DataFrame:
    """The rows with the hash, word count and masked text of each answer that they hold."""
    # Arrow searches without the interpreter, which meanwhile works on another column.
    with ThreadPoolExecutor(2) as pool:
        found: dict[str, Future[Any]] = {}
        for side in ("",) if "model" in rows else ("_a", "_b"):
            text = columns.column(rows, f"response{side}")
            found[f"masked{side}"] = pool.submit(masked, text, rows[f"model{side}"], families)
            found[f"sha256{side}"] = pool.submit(hashes, text)
            found[f"words{side}"] = pool.submit(_word_counts, text)
    made = {name: work.result() for name, work in found.items()}
    if "model" in rows:
        made["words"] = rows["words"].fillna(made["words"])
    return rows.assign(**made)


def _word_counts(texts: pd.Series[str]) -> pd.Series[float]:
    counts = [count for batch in batches(texts) for count in _words(batch)]
    return pd.Series(counts, texts.index, dtype=float).where(texts.notna())


def _words(texts: Any) -> list[int]:
    """The count that `str.split` gives, without making each word."""
    nothing, space = pa.array(["", " "], texts.type)
    spaced = pc.binary_join_element_wise(nothing, texts.fill_null(""), space)  # none is empty
    _, offsets, data = spaced.buffers()
    edges = np.frombuffer(offsets, np.int64)[: len(texts) + 1]
    ink = np.frombuffer(data, np.uint8)[: edges[-1]] > ord(" ")
    starts = np.append(ink[1:] > ink[:-1], False)
    counts: list[int] = np.add.reduceat(starts, edges[:-1], dtype=np.int32).tolist()
    for place in _matching(texts, _ODD_SPACE).to_pylist():
        counts[place] = len(texts[place].as_py().split())
    return counts


def masked(
    texts: pd.Series[str], models: pd.Series[str], families: Mapping[str, str]
) -> pd.Series[str]:
    """What raters see in place of each text; null where they see the text itself."""
    shown: list[str | None] = [None] * len(texts)
    authors, start = models.tolist(), 0
    signs = masking.signs({*authors, *families.values()})

    def hide(text: str, row: int) -> str | None:
        return masked_text(text, authors[row], families.get(authors[row]))

    for batch in batches(texts, megabytes=8):  # RE2 builds its automaton anew for each
        for row in {row for line, row in _suspect_lines(batch, *signs) if hide(line, start + row)}:
            shown[start + row] = hide(batch[row].as_py(), start + row)
        start += len(batch)
    return pd.Series(shown, texts.index, dtype="str")


def _suspect_lines(texts: Any, opener: str, evidence: str) -> Iterator[tuple[str, int]]:
    """Each line that may name its author, with its text's place."""
    places = _matching(texts, opener)
    # A carriage return still ends a sign-off, and keeps the name under it in the same piece.
    split = pc.split_pattern(
        pc.replace_substring_regex(texts.take(places), masking.SIGN_OFF, "\\1\r"), "\n"
    )
    lines, owners = pc.list_flatten(split), places.take(pc.list_parent_indices(split))
    suspect = _matching(lines, opener)
    suspect = suspect.take(_matching(lines.take(suspect), evidence))
    return zip(lines.take(suspect).to_pylist(), owners.take(suspect).to_pylist(), strict=True)


def _matching(texts: Any, pattern: str) -> Any:
    return pc.indices_nonzero(pc.match_substring_regex(texts, pattern))


def masked_text(text: str | None, model: str, family: str | None) -> str | None:
    shown = text and masking.mask(text, [model, family or model])
    return shown if shown != text else None


def excerpt(prompt_id: str, model: str, shown: str) -> dict[str, str]:
    """The words that raters see around the first mask."""
    at = shown.find(MASK)
    start, end = max(0, at - 50), at + 80
    words = shown[start:end].split()
    if start and MASK not in " ".join(words[:2]):
        words[0] = "..."
    if end < len(shown) and MASK not in " ".join(words[-2:]):
        words[-1] = "..."
    return {"prompt_id": prompt_id, "model": model, "shown": " ".join(words)}
