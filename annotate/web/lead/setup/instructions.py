"""Edit what annotators read first."""

import streamlit as st

from annotate.web.lead import parts
from annotate.web.lead.context import Lead


def step(lead: Lead) -> str | None:
    with st.form("instructions", border=False):
        text = st.text_area(
            "What annotators read before their first pair, in Markdown",
            lead.study.settings.instructions,
            height=260,
        )
        if st.form_submit_button("Save the instructions", type="primary"):
            lead.study.configure(instructions=text)
            named = lead.study.results().names_in_instructions()
            st.session_state["advance"] = not named
            parts.done(
                "The instructions are saved. Annotators see them when they next load the page."
            )
    if named := lead.study.results().names_in_instructions():
        parts.say(f"The instructions name {', '.join(named)}. Annotators will read that.", "bad")
    return "saving"
