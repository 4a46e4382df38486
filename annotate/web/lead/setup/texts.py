"""The two steps that the lead types: the models' families, and the instructions."""

import streamlit as st

from annotate.study import editing
from annotate.web.lead import parts
from annotate.web.lead.context import Lead


def families(lead: Lead) -> str | None:
    st.markdown(
        "A family is a model's maker, or its base model. Pairs are drawn evenly over families, and "
        "a judge can be tested for favouring its own only when all are declared."
    )
    models = lead.results.models
    if models.empty:
        parts.say("There are no models yet. Upload answers first.", "info")
        return None
    with st.form("families", border=False):
        chosen = {}
        for row in models.fillna("").to_dict("records"):
            with st.container(horizontal=True, vertical_alignment="center", width=560):
                parts.say(row["model"])
                chosen[row["model"]] = st.text_input(
                    f"Family of {parts.literal(row['model'])}",
                    row["family"],
                    placeholder="Its family",
                    label_visibility="collapsed",
                    width=200,
                )
        if st.form_submit_button("Save the families", type="primary"):
            with parts.attempt():
                editing.declare_families(lead.study, chosen, lead.member.id)
                st.session_state["advance"] = True
                parts.done("The families are saved.")
    return "saving"


def instructions(lead: Lead) -> str | None:
    with st.form("instructions", border=False):
        text = st.text_area(
            "What annotators read before their first pair, in Markdown",
            lead.study.settings.instructions,
            height=260,
        )
        if st.form_submit_button("Save the instructions", type="primary"):
            editing.change_settings(lead.study, {"instructions": text}, lead.member.id)
            named = editing.names_in_instructions(lead.study, lead.results.models)
            st.session_state["advance"] = not named
            parts.done(
                "The instructions are saved. Annotators see them when they next load the page."
            )
    if named := editing.names_in_instructions(lead.study, lead.results.models):
        parts.say(f"The instructions name {', '.join(named)}. Annotators will read that.", "bad")
    return "saving"
