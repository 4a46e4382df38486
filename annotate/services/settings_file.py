"""Read and change study.toml, and put changed rules on record."""

import io
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

lazy import tomlkit

from annotate.formats.backslashes import as_typed
from annotate.formats.writing import write_atomically
from annotate.model.errors import PairjuryError
from annotate.model.settings import Settings, checked
from annotate.model.vocabulary import DecisionKind
from annotate.store import decisions, identity, labels
from annotate.store.database import Store, Transaction
lazy from annotate.store import judgments

TEMPLATE = Path(__file__).with_name("study.toml")
_NEEDS_ESCAPES = re.compile(r"'''|[\x00-\x08\x0b-\x1f\x7f]")


class SettingsFile:
    def __init__(self, path: Path, store: Store) -> None:
        self.path, self.content = path, b""
        self.settings = self._read(store, path.read_bytes())

    def current(self, store: Store) -> Settings:
        if (content := self.path.read_bytes()) != self.content:
            self.settings = self._read(store, content)
        return self.settings

    def last_good(self, store: Store) -> Settings:
        """A half-typed study.toml must not stop labels being saved."""
        with suppress(PairjuryError, OSError):
            self.current(store)
        return self.settings

    def _read(self, store: Store, content: bytes) -> Settings:
        settings = _parsed(content, self.path)
        with store.read() as db:
            known = identity.settings(db) == content and not _changed_rules(db, settings)
        if not known:
            with store.write() as db:
                for name, (old, new) in _changed_rules(db, settings).items():
                    late = None if old is None else _late_change(db, name, old, new)
                    decisions.record(db, DecisionKind.RULE, new, subject=name, reason=late)
                identity.keep_settings(db, content)
        self.content = content
        return settings


def load(path: Path) -> Settings:
    return _parsed(path.read_bytes(), path)


def _parsed(content: bytes, path: Path) -> Settings:
    try:
        return checked(tomllib.loads(_text(content)), path)
    except UnicodeDecodeError as error:
        raise PairjuryError(f"{path} is not valid TOML in UTF-8: {error}.") from None
    except tomllib.TOMLDecodeError as error:
        problem = f"{path} is not valid TOML: {error}."
        if "\\" in error.doc.split("\n")[error.lineno - 1]:
            problem += (
                " Between double quotes a backslash starts an escape. Put the text between single "
                r"quotes, as in 'C:\models', or write each backslash twice."
            )
        raise PairjuryError(problem) from None


def change(path: Path, changes: Mapping[str, Any]) -> None:
    """Set values, given by section as in the file, and keep the file's comments."""
    document = tomlkit.parse(_text(path.read_bytes()))
    for name, value in changes.items():
        if isinstance(value, str):
            text = value.strip().replace("\r\n", "\n").replace("\r", "\n") + "\n"
            literal = not _NEEDS_ESCAPES.search(text)
            document[name] = tomlkit.string(text, literal=literal, multiline=True)
        else:
            document.setdefault(name, {}).update(value)
    checked(document.unwrap(), path)
    write_atomically(path, tomlkit.dumps(document).encode())


def _text(content: bytes) -> str:
    return as_typed(io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read())


def _changed_rules(db: Transaction, settings: Settings) -> dict[str, tuple[str | None, str]]:
    """Each one's old and new value. A new study has no old ones."""
    if not (known := decisions.latest(db, DecisionKind.RULE)):
        return {name: (None, value) for name, value in settings.rules.items()}
    # Format 0001 logged fewer rules. For the others, the last good study.toml is the record.
    if settings.rules.keys() - known and (kept := identity.settings(db)) is not None:
        with suppress(PairjuryError):
            known = _parsed(kept, TEMPLATE).rules | known
    rules = settings.rules.items()
    return {name: (known[name], new) for name, new in rules if known.get(name, new) != new}


def _late_change(db: Transaction, name: str, old: str, new: str) -> str | None:
    change = "changed" if name == "instructions" else f"changed from {old} to {new}"
    if name.startswith("gate."):
        return f"{change} after judging began" if judgments.any_stored(db) else None
    return f"{change} after labelling began" if labels.any_stored(db) else None
