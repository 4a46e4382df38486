"""The error that a user can put right. Each interface words the commands and options in it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from string.templatelib import Template, convert

lazy from analysis.columns import TableError
lazy from annotate.model.results import RunSummary


@dataclass(frozen=True)
class Command:
    """Something to do next, by the name of its method of `Study`."""

    name: str
    argument: str = ""


@dataclass(frozen=True)
class Option:
    """An argument to give, by its name in Python."""

    name: str
    value: str = ""


type Fix = Command | Option


class PairjuryError(Exception):
    """A sentence or two with the cause and the fix, shown without a traceback."""

    def __init__(self, message: str | Template) -> None:
        self.parts = [message] if isinstance(message, str) else list(_parts(message))
        super().__init__(self.worded(_in_python))

    @property
    def fixes(self) -> list[Fix]:
        return [part for part in self.parts if not isinstance(part, str)]

    def worded(self, word: Callable[[Fix], str]) -> str:
        return "".join(part if isinstance(part, str) else word(part) for part in self.parts)


class UsageError(PairjuryError):
    """An option that does not go with the others."""

    def __init__(self, option: Option, problem: str) -> None:
        super().__init__(t"{option}: {problem}.")
        self.option, self.problem = option, problem


class DatabaseError(PairjuryError):
    """The database's trouble, and not the caller's."""


class RunStoppedError(PairjuryError):
    """Calls are left. `summary` says what was done until then."""

    def __init__(self, summary: RunSummary) -> None:
        problems = " ".join(summary.problems)
        super().__init__(
            t"{problems} Raise it with {Option('max_cost')}." if summary.capped else problems
        )
        self.summary = summary


class RunInterrupt(KeyboardInterrupt):
    """Ctrl-C ended a run, after the replies in flight were stored."""

    def __init__(self, summary: RunSummary) -> None:
        self.summary = summary


def _parts(message: Template) -> Iterator[str | Fix]:
    for part in message:
        if isinstance(part, str):
            yield part
        elif isinstance(part.value, Command | Option):
            yield part.value
        elif isinstance(part.value, PairjuryError):
            yield from part.value.parts
        else:
            yield format(convert(part.value, part.conversion), part.format_spec)


def _in_python(fix: Fix) -> str:
    if isinstance(fix, Option):
        return f"{fix.name}={fix.value!r}" if fix.value else fix.name
    owner = "Study" if fix.name in ("open", "create", "restore") else "study"
    argument = fix.argument if fix.argument.isdigit() or not fix.argument else repr(fix.argument)
    return f"`{owner}.{fix.name}({argument})`"


@contextmanager
def about(subject: str | Option) -> Iterator[None]:
    """Put a file's name, or an option's, on any complaint about a table."""
    try:
        yield
    except TableError as error:
        raise PairjuryError(t"{subject}: {error}") from None
