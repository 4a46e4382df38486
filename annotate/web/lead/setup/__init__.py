"""From a file of answers to people labelling, one step at a time."""

from collections.abc import Callable

import streamlit as st

from annotate.web.lead.context import Lead
from annotate.web.lead.setup import families, files, instructions, invitations, rules, sample

# Each step returns what would be left undone by going on, if anything.
_STEPS: dict[str, Callable[[Lead], str | None]] = {
    "1 · Files": files.step,
    "2 · Families": families.step,
    "3 · Instructions": instructions.step,
    "4 · Rules": rules.step,
    "5 · Sample": sample.step,
    "6 · People": invitations.step,
}


def page(lead: Lead) -> None:
    names = list(_STEPS)
    if "step" not in st.session_state:
        st.session_state["step"] = names[{"import": 0, "sample": 1}.get(lead.progress.step, 5)]
    if st.session_state.pop("advance", False):  # a step's own work is done
        st.session_state["step"] = names[names.index(st.session_state["step"]) + 1]
    st.segmented_control("Step", names, required=True, key="step", label_visibility="collapsed")
    name = st.session_state["step"]
    with st.container():
        undone = _STEPS[name](lead)
    if name == names[-1]:
        st.page_link(
            lead.pages["Overview"], label="Go to Overview", icon=":material/arrow_forward:"
        )
    else:
        following = names[names.index(name) + 1][4:]
        label = f"Skip to {following}, without {undone}" if undone else f"Next: {following}"
        st.button(label, on_click=st.session_state.update, args=[{"advance": True}])
