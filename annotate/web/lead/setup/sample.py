"""Plan the label budget, and draw the pairs."""

import streamlit as st

from annotate.model.results import MOST_CANDIDATES
from annotate.render import summaries
from annotate.web.lead import parts
from annotate.web.lead.context import Lead

_DESIGNS = {
    "Full overlap": "Every pair gets the same number of labels. Best for a consensus on each pair.",
    "Economical": "One label a pair, and a second where screening needs it. Best for win rates.",
}


def step(lead: Lead) -> str | None:
    counts = lead.progress.counts
    if not counts["responses"]:
        parts.say("There are no answers to draw pairs from. Upload some first.", "info")
        return None
    if counts["sampled_pairs"]:
        parts.say(f"The sample has {counts['sampled_pairs']:,} pairs. You can draw more.")
    left, right = st.columns([2, 3], gap="large")
    with left:
        st.subheader("Draw pairs")
        annotators = _draw(lead)
    with right:
        st.subheader("How many you need")
        points = st.number_input(
            "Wanted interval on a win rate, ± points", 0.5, 25.0, 5.0, 0.5, "%g"
        )
        planned = lead.results.plan(points / 100, annotators=annotators)
        parts.table(summaries.designs(planned.designs))
        if planned.shortfall:
            parts.say(planned.shortfall, "info")
        with st.expander("Assumptions"):
            parts.notes(planned.assumptions)
        parts.table(summaries.questions(planned.questions))
    if drawn := st.session_state.get("drawn"):
        st.subheader("Your last draw")
        parts.table(summaries.strata(drawn.strata))
    return None if counts["sampled_pairs"] else "drawing"


def _draw(lead: Lead) -> int:
    pairs = st.number_input("Pairs", 1, MOST_CANDIDATES, 200, 50)
    annotators = st.number_input("Annotators", 1, 10_000, 3)
    full = st.radio("Design", list(_DESIGNS), captions=list(_DESIGNS.values())) == "Full overlap"
    usual = min(annotators, lead.study.settings.design.labels_per_pair)
    each = st.number_input("Labels a pair", 1, 1000, usual) if full else None
    by = st.multiselect("Also stratify by", lead.results.slicing_tags, placeholder="No tag")
    seed = st.number_input("Seed", 0, 2**31 - 1, 0)
    # A new button after each draw, so that the second half of a double click finds none.
    if st.button("Draw", type="primary", key=f"draw {lead.progress.counts['sampled_pairs']}"):
        with parts.attempt():
            drawn = lead.study.sample(
                pairs,
                by,
                labels_per_pair=each,
                design="full" if full else "economical",
                annotators=annotators,
                seed=seed,
            )
            st.session_state["drawn"] = drawn
            parts.done(" ".join([drawn.summary, *drawn.notes]))
    return annotators
