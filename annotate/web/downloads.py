"""The files that a lead can download."""

from collections.abc import Mapping
from pathlib import PurePath

from annotate.formats.exports import SUFFIXES, encoded
from annotate.model.results import EXPORTS
from annotate.study import Study


def content(study: Study, name: str, query: Mapping[str, str]) -> bytes | None:
    """The file's bytes, or None if there is no such file."""
    if name == "audit.html":
        return study.report(query.get("by") or (), thorough="thorough" in query).html()
    path = PurePath(name)
    if "annotator" in query and path.suffix == ".xlsx":
        return study.workbook_content(query["annotator"])
    if path.stem not in EXPORTS or path.suffix not in SUFFIXES:
        return None
    rows = study.table(path.stem, texts="texts" in query, pseudonymise="pseudonymise" in query)
    return encoded(rows, path.suffix)
