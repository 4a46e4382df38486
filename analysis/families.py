"""Each model's family. One family under two spellings would clear a judge that favours it."""

from collections.abc import Collection, Mapping

import pandas as pd

from analysis import tables
from analysis.columns import TableError
from analysis.wording import listed


def families(models: pd.DataFrame | None) -> pd.Series[str]:
    """The family of each model that has one. Case is ignored, and other variants refused."""
    declared = tables.models(tables.or_empty(models)).groupby("model")["family"].first().dropna()
    declared = declared.groupby(declared.str.casefold()).transform("min")
    check_spellings({str(model): family for model, family in declared.items()})
    return declared


def check_spellings(declared: Mapping[str, str], accepted: Collection[str] = ()) -> None:
    """Refuse two spellings of one family, unless both are `accepted`. The keys are models."""
    first: dict[str, str] = {}
    for family in sorted(set(declared.values()), key=lambda name: (name not in accepted, name)):
        other = first.setdefault(_essence(family), family)
        if other != family and family not in accepted:
            one, two = (
                f"{name!r:.60} ({listed(m for m in declared if declared[m] == name)})"
                for name in (family, other)
            )
            raise TableError(
                f"The families {one} and {two} look like one family. Spell them alike or, if they "
                "are two, give them clearly different names."
            )


def unified(spellings: pd.Series[str]) -> pd.Series[str]:
    """Each family under one of its spellings."""
    known = spellings.dropna()
    return known.groupby(known.map(_essence)).transform("min").reindex(spellings.index)


def _essence(family: str) -> str:
    """Without case, punctuation and a last `ai`: OpenAI, open-ai and open are one."""
    plain = "".join(filter(str.isalnum, family.casefold()))
    return plain.removesuffix("ai") or plain or family
