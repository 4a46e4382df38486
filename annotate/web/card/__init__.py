"""The labelling card: a Streamlit component that talks to the study through `routes.exchange`."""

from pathlib import Path

import streamlit as st

from annotate.model.card import Desk
from annotate.model.vocabulary import Member


def source(*names: str) -> str:
    return "\n".join(Path(__file__).with_name(name).read_text("utf-8") for name in names)


_HTML = source("card.html")
_CSS = source("pair.css", "card.css")
_JS = source("outbox.js", "clock.js", "differences.js", "hand.js", "view.js", "card.js")

# The card fills the window, and works on through an outage that Streamlit would cover with a modal.
_PAGE = """<style>
[data-testid="stMain"] {{ --card-top: {top}; }}
[data-testid="stHeader"] {{ display: {header}; }}
[data-testid="stDialog"] {{ display: none; }}
[data-stale="true"] {{ opacity: 1 !important; }}
</style>"""


def show(member: Member, who: str, desk: Desk) -> None:
    top, header = ("3.75rem", "flex") if member.lead else ("0px", "none")
    st.html(_PAGE.format(top=top, header=header))
    card = st.components.v2.component("pairjury_card", html=_HTML, css=_CSS, js=_JS)
    # A flat dict of scalars: anything else makes Streamlit import pandas.
    card(key=desk, data={"who": who, "name": member.name, "desk": desk})
