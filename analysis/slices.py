"""Which pairs enter the figures, and how tags divide them."""

from collections.abc import Sequence

import pandas as pd

from analysis import tables
from analysis.columns import TableError
from analysis.wording import counted

MOST_VALUES = 50


def original(pairs: pd.DataFrame) -> pd.Series[bool]:
    """Which rows compare two original answers. Variants are probes and would skew the figures."""
    return (pairs["variant_a"] == "") & (pairs["variant_b"] == "")


def variant_notes(pairs: pd.DataFrame) -> list[str]:
    """A sentence on the pairs that `original` leaves out, if there are any."""
    if not (variants := len(pairs.loc[~original(pairs), tables.PAIR].drop_duplicates())):
        return []
    return [
        f"The main estimates leave out {counted(variants, 'pair')} with a variant answer, "
        "which only the probes read. To compare variants as models, give each its own name."
    ]


def slices(by: Sequence[str], *sources: pd.DataFrame) -> tuple[dict[str, pd.Index], list[str]]:
    """The prompt ids under each `TAG=value`, and notes on what no slice holds.

    Where tables disagree on a prompt's tag, the earlier source stands.
    """
    found: dict[str, pd.Index] = {}
    notes: list[str] = []
    if not by:
        return found, notes
    tags = pd.concat([tables.tags(source) for source in sources]).groupby(level=0).first()
    for tag in dict.fromkeys([by] if isinstance(by, str) else by):
        if tag not in tags:
            known = ", ".join(sorted(map(str, tags.columns))) or "none"
            raise TableError(
                f"There is no tag {tag!r}; a tag is a column with one value per prompt. "
                f"The tags here: {known}."
            )
        sizes = tags[tag].value_counts().sort_index()
        for value in sorted(sizes.nlargest(MOST_VALUES).index):
            found[f"{tag}={value}"] = tags.index[tags[tag] == value]
        if len(sizes) > MOST_VALUES:
            notes.append(
                f"Only the {MOST_VALUES} commonest of {len(sizes):,} {tag} values are shown."
            )
        if untagged := tags[tag].isna().sum():
            notes.append(
                f"The slices by {tag} leave out {counted(untagged, 'prompt')} without one."
            )
    return found, notes
