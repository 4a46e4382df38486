"""The application: studies, their files, the labelling app and the command line."""

from importlib import import_module
from typing import TYPE_CHECKING

from annotate.errors import PairjuryError

if TYPE_CHECKING:
    from annotate.study.study import Study
    from annotate.web.background import serve

__all__ = ["PairjuryError", "Study", "serve"]

_HOMES = {"Study": "annotate.study.study", "serve": "annotate.web.background"}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `pairjury --help` does not wait for the database libraries.
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(name)
