"""What every lead's page is given."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import streamlit as st

from annotate.model.results import Progress
from annotate.model.vocabulary import Member
from annotate.study import Reader, Results, Study


@dataclass
class Lead:
    """Made anew for each run of a page. What is done to `study` is recorded under their name."""

    study: Study
    member: Member
    who: str
    pages: dict[str, Any]

    @cached_property
    def results(self) -> Results:
        """Shared by all leads until the next label or decision."""
        return _results(self.study, (self.study.folder, *self.study.version()))

    @cached_property
    def progress(self) -> Progress:
        return self.study.progress()

    @cached_property
    def reader(self) -> Reader:
        return self.study.reader()

    def review(self) -> None:
        """Bring the queues up to date with the results."""
        self.study.review(lambda: self.results)


@st.cache_resource(max_entries=1, show_spinner=False)
def _results(_study: Study, version: tuple[object, ...]) -> Results:
    return _study.results()
