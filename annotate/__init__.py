"""The application: studies, their files, the labelling app and the command line."""

from annotate.errors import PairjuryError

# Lazy, so that `pairjury --help` does not wait for the database libraries.
lazy from annotate.study.study import Study
lazy from annotate.web.background import serve

__all__ = ["PairjuryError", "Study", "serve"]
