"""An error's fix, as it is typed in a terminal."""

import shlex

from annotate.model.errors import Command, Fix, PairjuryError

# Where the command line's name is not Python's with dashes.
COMMANDS = {
    "create": "init",
    "import_files": "import",
    "back_up": "backup",
    "open_crowd": "crowd open",
    "close_crowds": "crowd close",
    "report": "audit",
}
OPTIONS = {
    "folder": "study",
    "mapping": "map",
    "tags": "tag",
    "writers": "writer",
    "judges": "judge",
    "file": "from",
}


def worded(error: PairjuryError) -> str:
    return error.worded(_typed)


def _typed(fix: Fix) -> str:
    if isinstance(fix, Command):
        return f"`pairjury {_with(COMMANDS.get(fix.name, fix.name), fix.argument)}`"
    return _with(f"--{OPTIONS.get(fix.name, fix.name).replace('_', '-')}", fix.value)


def _with(name: str, value: str) -> str:
    return f"{name} {shlex.quote(value)}" if value else name
