"""The slow work on answers' texts, done before the write transaction that holds up labelling."""

import hashlib
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis import columns
from annotate.files.cells import BATCH, batches
from annotate.study import masking
from annotate.study.importing.counts import Masked

# Spaces outside ASCII, and control characters that are no spaces.
_ODD_SPACE = "[\x00-\x08\x0e-\x1b\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"


def prepared(rows: pd.DataFrame, families: Mapping[str, str]) -> pd.DataFrame:
    """The rows with the hash, word count and masked text of each answer that they hold."""

    def of(side: str) -> pd.DataFrame:
        text = columns.column(rows, f"response{side}")
        found = pd.DataFrame(_facts(text), rows.index, ["sha256", "words"])
        found = found.astype({"sha256": "str", "words": float})
        if not side:
            found["words"] = rows["words"].fillna(found["words"])
        found["masked"] = masked(text, rows[f"model{side}"], families)
        return found.add_suffix(side)

    # Arrow searches one side's texts without the interpreter, which meanwhile works on the other's.
    with ThreadPoolExecutor() as pool:
        sides = list(pool.map(of, ("",) if "model" in rows else ("_a", "_b")))
    return rows.assign(**{name: found[name] for found in sides for name in found.columns})


def _facts(texts: "pd.Series[str]") -> Iterator[tuple[str, int] | tuple[None, None]]:
    for batch in batches(texts):
        encoded = batch.cast(pa.large_binary()).to_pylist()
        odd = pc.match_substring_regex(batch, _ODD_SPACE).to_pylist()
        for text, words, recount in zip(encoded, _words(batch), odd, strict=True):
            if text is None:
                yield None, None
            else:
                words = len(text.decode().split()) if recount else words
                yield hashlib.sha256(text).hexdigest(), words


def _words(texts: Any) -> list[int]:
    """The count that `str.split` gives, twenty times faster, for texts without `_ODD_SPACE`."""
    nothing, space = pa.array(["", " "], texts.type)
    spaced = pc.binary_join_element_wise(nothing, texts.fill_null(""), space)  # none is empty
    _, offsets, data = spaced.buffers()
    edges = np.frombuffer(offsets, np.int64)[: len(texts) + 1]
    ink = np.frombuffer(data, np.uint8)[: edges[-1]] > ord(" ")
    starts = np.append(ink[1:] > ink[:-1], False)
    return list(np.add.reduceat(starts, edges[:-1], dtype=np.int32).tolist())


def masked(
    texts: "pd.Series[str]", models: "pd.Series[str]", families: Mapping[str, str]
) -> "pd.Series[str]":
    """What raters see in place of each text; null where they see the text itself."""
    shown: list[str | None] = [None] * len(texts)
    authors = models.tolist()

    def hide(text: str, row: int) -> str | None:
        return masked_text(text, authors[row], families.get(authors[row]))

    for number, batch in enumerate(batches(texts)):
        start = number * BATCH
        rows = {
            row
            for line, row in _suspect_lines(batch)
            if line.lower().endswith(masking.SIGNED) or hide(line, start + row)
        }
        for row in rows:
            shown[start + row] = hide(batch[row].as_py(), start + row)
    return pd.Series(shown, texts.index, dtype="str")


def _suspect_lines(texts: Any) -> Iterator[tuple[str, int]]:
    """Each line that may name its author, with its text's place."""
    places = pc.indices_nonzero(pc.match_substring_regex(texts, masking.MAY_NAME))
    split = pc.split_pattern(texts.take(places), "\n")
    lines, owners = pc.list_flatten(split), places.take(pc.list_parent_indices(split))
    suspect = pc.match_substring_regex(lines, masking.MAY_NAME)
    return zip(lines.filter(suspect).to_pylist(), owners.filter(suspect).to_pylist(), strict=True)


def masked_text(text: str | None, model: str, family: str | None) -> str | None:
    shown = text and masking.mask(text, [model, family or model])
    return shown if shown != text else None


def excerpt(prompt_id: str, model: str, shown: str) -> Masked:
    at = shown.find(masking.MASK)
    start, end = max(0, at - 50), at + 80
    words = shown[start:end].split()
    if start and masking.MASK not in " ".join(words[:2]):
        words[0] = "..."
    if end < len(shown) and masking.MASK not in " ".join(words[-2:]):
        words[-1] = "..."
    around = " ".join(words)
    return Masked(prompt_id=prompt_id, model=model, shown=around)
