"""Declare each model's family."""

import streamlit as st

from annotate.web.lead import parts
from annotate.web.lead.context import Lead


def step(lead: Lead) -> str | None:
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
                lead.study.declare_families(chosen)
                st.session_state["advance"] = True
                parts.done("The families are saved.")
    return "saving"
