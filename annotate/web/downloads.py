"""The files that a lead can download."""

from collections.abc import Mapping
from pathlib import PurePath

from annotate.formats.exports import SUFFIXES, encoded
from annotate.study import exporting
from annotate.study.labelling import workbooks
from annotate.study.study import Study


def content(study: Study, name: str, query: Mapping[str, str]) -> bytes | None:
    """The file's bytes, or None if there is no such file."""
    if name == "audit.html":
        return study.report(query.get("by") or (), thorough="thorough" in query).html()
    if "annotator" in query and name == workbooks.file_name(query["annotator"]):
        return workbooks.content(study, query["annotator"])
    path = PurePath(name)
    if path.stem not in exporting.EXPORTS or path.suffix not in SUFFIXES:
        return None
    wishes = {wish: wish in query for wish in ("texts", "pseudonymise")}
    return encoded(exporting.table(study.results(), path.stem, **wishes), path.suffix)
