"""Erase a person's name for good. Their labels stay, under a random one."""

import hashlib
import re
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

lazy import pandas as pd

from annotate.model.card import CROWD_PREFIX
from annotate.model.vocabulary import DecisionKind
from annotate.services import membership
from annotate.store import decisions, erasure, identity, people, staging
from annotate.store.database import Store, Transaction
lazy from annotate.formats import identities
lazy from annotate.formats.reading import Table
lazy from annotate.store import catalogue, labels

_SHORTEST_IN_PROSE = 3  # a name such as "a" or "12" is also a word
_PERSONAL = re.compile(
    r"^name$|(?:^|_)(?:ip|e?mail|phone|address|session|(?:user|full|first|last|sur|real)_?name"
    r"|user|annotator|labell?er|rater|reviewer|worker|voter|participant)(?:_|$)"
)
_WORD_EDGE = r"(?<![^\W_])|(?![^\W_])"
# A file's name may run its words together, as in SamLabels2.csv.
_FILE_EDGE = rf"{_WORD_EDGE}|(?<=\d)(?!\d)|(?<!\d)(?=\d)|(?-i:(?<=[a-z])(?=[A-Z]))"


def erase(store: Store, name: str) -> str:
    """Returns the name that they now have."""
    alias = f"erased-{secrets.token_hex(4)}"
    with store.work_lock():
        with store.read() as db:
            persons = people.ids(db, name.strip()) or membership.ids(db, name)
            names = {name.strip(), *erasure.earlier_names(db, persons)}
            names -= set(people.names(db)) - {name.strip()}
            anywhere, in_prose = (
                _mention(names, edge=_FILE_EDGE),
                _mention(names, _SHORTEST_IN_PROSE),
            )
            texts = [
                (place, row, changed)
                for place, row, text in erasure.texts(db)
                if text
                != (changed := (in_prose if place in erasure.PROSE else anywhere).sub(alias, text))
            ]
            personal = personal_tags(catalogue.tags(db), labels.history(db))
            tags = [
                tag
                for tag in erasure.tags(db, persons)
                if _is_theirs(tag.name, tag.value, tag.theirs, tag.name in personal, in_prose)
            ]
            strata = _strata_without(erasure.strata(db), {(tag.name, tag.value) for tag in tags})
            hashes = set(_hashes(db, names))

        def finish(db: Transaction) -> None:
            people.revoke(db, persons)
            erasure.anonymise(db, persons, alias, hashes)
            decisions.record(db, DecisionKind.ERASED, "erased", person_id=persons[0])

        # The name itself goes last, so that after a kill the same command finds it and finishes.
        steps = (
            staging.batches(erasure.rewrite, texts),
            staging.batches(erasure.rename_strata, strata),
            staging.batches(erasure.delete_tags, [tag.id for tag in tags]),
        )
        staging.in_turns(store, chain(*steps, [finish]))
        erasure.scrub(store)
    return alias


def _strata_without(strata: list[str], tags: set[tuple[str, str]]) -> list[tuple[str, str]]:
    """The old and new names of the strata that have any of these tags."""
    gone = "|".join(re.escape(f", {name}={value}") for name, value in tags) or "(?!)"
    pattern = re.compile(f"(?:{gone})(?=, |$)")
    return [(old, new) for old in strata if (new := pattern.sub("", old)) != old]


def personal_tags(tags: pd.DataFrame, votes: pd.DataFrame) -> set[str]:
    """With one label a prompt, a column about its annotator, such as an address, becomes a tag."""
    votes = votes[["prompt_id", "annotator"]].dropna()
    found = set()
    for name, values in tags.items():
        people_to_a_value = votes.groupby(votes["prompt_id"].map(values))["annotator"].nunique()
        if _is_personal(str(name), values) or people_to_a_value.median() == 1:
            found.add(str(name))
    return found


def _is_personal(name: str, values: Iterable[object]) -> bool:
    return bool(_PERSONAL.search(name)) or any("@" in str(value) for value in values)


def _is_theirs(
    name: str, value: str, labelled: bool, personal: bool, mention: re.Pattern[str]
) -> bool:
    """A tag such as a topic can go with one annotator by chance, and must not be lost for that."""
    if labelled and _is_personal(name, [value]):
        return True
    return bool(mention.search(value) if personal else labelled and mention.fullmatch(value))


def without_erased(db: Transaction, found: Sequence[Table]) -> list[Table]:
    """The tables as if they had been imported before the erasures."""
    if not (erased := erasure.erased(db)):
        return list(found)
    present = set(people.names(db))
    return [_without(db, table, erased, present) for table in found]


def _without(db: Transaction, table: Table, erased: dict[str, str], present: set[str]) -> Table:
    rows = table.rows
    named = [n for n in rows.get("annotator", pd.Series()).dropna().unique() if n not in present]
    hashes = dict(zip(named, _hashes(db, named), strict=True))
    aliases = {name: erased[hashed] for name, hashed in hashes.items() if hashed in erased}
    table = replace(table, name=_with_aliases(db, table.name, erased, present))
    if not aliases:
        return table
    theirs, mention = rows["annotator"].isin(aliases), _mention(aliases, _SHORTEST_IN_PROSE)
    tags = {}
    for name in map(str, table.tags):
        values = rows[name].astype("str")
        gone = [
            _is_theirs(name, value, labelled, labelled, mention)
            for value, labelled in zip(values.fillna(""), theirs, strict=True)
        ]
        tags[name] = values.mask(pd.Series(gone, values.index))
    notes = rows["note"].mask(theirs)
    for name, alias in aliases.items():
        notes = notes.str.replace(_mention([name], _SHORTEST_IN_PROSE), alias, regex=True)
    rows = rows.assign(annotator=rows["annotator"].replace(aliases), note=notes, **tags)
    return replace(table, rows=rows)


def _with_aliases(db: Transaction, file: str, erased: dict[str, str], present: set[str]) -> str:
    """The file's name, in which any few words in a row may be an erased name."""
    words = list(re.finditer(rf"[^\W_]+?(?:{_FILE_EDGE})", file))
    spans = [(a.start(), b.end()) for n, a in enumerate(words) for b in reversed(words[n : n + 6])]
    hashes = _hashes(db, [file[start:end] for start, end in spans])
    for (start, end), hashed in zip(spans, hashes, strict=True):
        if hashed in erased and file[start:end] not in present:
            return file[:start] + erased[hashed] + _with_aliases(db, file[end:], erased, present)
    return file


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", identities.folded(name))


def _mention(names: Iterable[str], shortest: int = 1, edge: str = _WORD_EDGE) -> re.Pattern[str]:
    """Any of the names, in any case, and with whatever a file's name has between its words."""
    spelt = [re.findall(r"[^\W_]+", name.removeprefix(CROWD_PREFIX)) or [name] for name in names]
    long_enough = [
        words for words in spelt if len("".join(words)) >= shortest or not words[0].isascii()
    ]
    patterns = sorted((r"[\W_]*".join(map(re.escape, words)) for words in long_enough), key=len)
    either = "|".join(reversed(patterns)) or "(?!)"
    return re.compile(f"(?:{edge})(?:{either})(?:{edge})", re.I)


def _hashes(db: Transaction, names: Iterable[str]) -> list[str]:
    salt = identity.study_id(db)
    spelt = (" ".join([salt, *(_words(name) or [name])]) for name in names)
    return [hashlib.sha256(text.encode()).hexdigest() for text in spelt]
