"""The application: studies, their files, the labelling app and the command line."""

from annotate.model.errors import PairjuryError

# Lazy, so that `pairjury --help` does not wait for the database libraries.
lazy from annotate.files import Files
lazy from annotate.study import Study
lazy from annotate.web.background import serve

__all__ = ["Files", "PairjuryError", "Study", "serve"]
