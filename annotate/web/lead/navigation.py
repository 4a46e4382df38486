"""The lead's menu, and what stands at the top of every page."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from annotate.model.vocabulary import Member
from annotate.web import card
from annotate.web.access import Sessions
from annotate.web.lead import (
    agreement,
    annotators,
    export,
    judges,
    mending,
    overview,
    pairs,
    parts,
    runs,
    setup,
)
from annotate.web.lead.context import Lead


def run(sessions: Sessions, member: Member) -> None:
    lead = Lead(sessions.study.acting_as(member), member, sessions.who(member), {})
    for title, page in _PAGES.items():
        draw = page if page in (_label, _adjudicate) else partial(_titled, title, page)
        path = title.lower().replace("-", "")
        lead.pages[title] = st.Page(partial(draw, lead), title=title, url_path=path)
    current = st.navigation(list(lead.pages.values()), position="top")
    st.html(parts.STYLE)
    with parts.attempt():
        current.run()


def _titled(title: str, page: Callable[[Lead], None], lead: Lead) -> None:
    st.title(title)
    _ = lead.study.settings  # so that every page says when study.toml is broken
    # Always there, so that a message coming or going moves nothing below it.
    with st.container():
        if lead.study.is_simulated():
            parts.say("Simulated data: labels or verdicts here were made by a program.", "info")
        if message := st.session_state.pop("done", None):
            parts.say(message, "good")
    page(lead)


def _label(lead: Lead) -> None:
    card.show(lead.member, lead.who, "label")


def _adjudicate(lead: Lead) -> None:
    lead.review()
    card.show(lead.member, lead.who, "adjudicate")


_PAGES: dict[str, Callable[[Lead], None]] = {
    "Overview": overview.page,
    "Set-up": setup.page,
    "Label": _label,
    "Agreement": agreement.page,
    "Annotators": annotators.page,
    "Pairs": pairs.page,
    "Adjudicate": _adjudicate,
    "Runs": runs.page,
    "Judges": judges.page,
    "Export": export.page,
    "Undo": mending.page,
}
