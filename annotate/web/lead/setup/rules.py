"""Quality control, screening and consensus, as study.toml declares them."""

from typing import Any, get_args

import streamlit as st

from analysis.wording import counted
from annotate.model.settings import Method
from annotate.web.lead import parts
from annotate.web.lead.context import Lead

_QUALITY = {
    "gold_rate": "Gold checks per real pair",
    "repeat_rate": "Side-swapped repeats per real pair",
    "practice_pass": "Pass mark for the practice round",
}
_SCREENING = {
    "side_share": "Largest share for one side",
    "tie_share": "Largest share of ties",
    "gold_errors": "Largest share of gold missed",
    "margin": "Margin over the others' share",
    "significance": "Significance level",
    "time_ratio": "Least time, as a share of the others'",
    "peer_ratio": "Least correlation, as a share of the others'",
}


def step(lead: Lead) -> str:
    st.markdown(
        "The defaults suit most studies. Settle these before labelling: later changes to the "
        "screening or the consensus are disclosed with the results."
    )
    settings = lead.study.settings
    with st.form("rules", border=False):
        first, second = st.columns(2, gap="large")
        with first:
            st.subheader("Consensus")
            methods = get_args(Method)
            consensus = {
                "method": st.selectbox("Method", methods, methods.index(settings.consensus.method)),
                "low_confidence": st.number_input(
                    "Adjudicate at a mean confidence up to",
                    0.0,
                    5.0,
                    settings.consensus.low_confidence,
                    0.5,
                ),
                "tiebreak": st.checkbox(
                    "Draw one more label where there is no plurality", settings.consensus.tiebreak
                ),
            }
            st.subheader("Quality control")
            quality = _shares(_QUALITY, settings.quality.model_dump())
        with second:
            st.subheader("Screening")
            screening = _shares(_SCREENING, settings.screening.model_dump())
        if st.form_submit_button("Save the rules", type="primary"):
            lead.study.configure(consensus=consensus, quality=quality, screening=screening)
            st.session_state["advance"] = True
            parts.done("The rules are saved.")
    _gold(lead)
    return "saving"


def _shares(titles: dict[str, str], values: dict[str, Any]) -> dict[str, float]:
    return {
        name: round(st.number_input(title, 0.0, 1.0, values[name], 0.01, "%g"), 6)
        for name, title in titles.items()
    }


def _gold(lead: Lead) -> None:
    st.subheader("Gold and practice pairs")
    counts = lead.progress.counts
    st.markdown(
        f"There are {counts['gold_pairs']:,} gold and {counts['practice_pairs']:,} practice pairs. "
        "To add some, upload a file with `prompt_id`, `model_a`, `model_b` and `expected` (and "
        "`purpose` and `explanation` for practice), or promote unanimous ones under Pairs."
    )
    clear = lead.results.clearest()
    if clear and st.button(f"Promote the {counted(len(clear), 'clearest unanimous pair')} to gold"):
        lead.study.promote(dict.fromkeys(clear))
        parts.done(f"Promoted {counted(len(clear), 'pair')} to gold.")
