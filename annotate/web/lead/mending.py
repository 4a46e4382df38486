"""Take back an action, or rename something. Each is shown first, and then confirmed."""

from collections.abc import Callable

import streamlit as st

from annotate.model.results import Change
from annotate.model.vocabulary import Named
from annotate.render import summaries
from annotate.web.lead import parts
from annotate.web.lead.context import Lead


def page(lead: Lead) -> None:
    parts.say("Nothing is deleted, no label is lost, and an undo can itself be undone.", "quiet")
    # New widgets after each change, so that the second half of a double click finds none.
    actions = lead.study.undo()
    turn = actions["id"].max() if len(actions) else 0
    left, right = st.columns([3, 2], gap="large")
    with left:
        st.subheader("Take back an action")
        if actions.empty:
            parts.say("There is nothing to undo yet. Imports, draws and renamings appear here.")
        else:
            titles = {
                row["id"]: "{id} · {kind}: {summary}".format_map(row)
                for row in actions.to_dict("records")
            }
            chosen = st.selectbox(
                "Action",
                list(titles),
                None,
                titles.__getitem__,
                key=f"undo {turn}",
                placeholder="Choose one",
            )
            if chosen is not None:
                _confirm(
                    lambda dry_run: lead.study.undo(chosen, dry_run=dry_run),
                    "Undo it",
                    f"undo {turn} {chosen}",
                )
            parts.table(summaries.actions(actions))
    with right:
        st.subheader("Rename or merge")
        _rename(lead, turn)


def _rename(lead: Lead, turn: object) -> None:
    kind = Named(
        st.radio(
            "What to rename", [kind.value for kind in Named], 0, str.capitalize, horizontal=True
        )
    )
    if kind == Named.ANNOTATOR:
        names = [person["name"] for person in lead.progress.people]
    else:
        names = sorted(lead.results.models[kind.value].dropna().unique())
    key = f"{kind} {turn}"
    old = st.selectbox("Present name", names, None, key=f"old {key}", placeholder="Choose one")
    new = st.text_input("New name", key=f"new {key}", placeholder="An existing name merges the two")
    if old and new.strip():
        _confirm(
            lambda dry_run: lead.study.rename(kind, old, new, dry_run=dry_run),
            "Rename it",
            f"{key} {old} {new}",
        )


def _confirm(change: Callable[[bool], Change], label: str, key: str) -> None:
    with st.container(border=True), parts.attempt():
        if st.session_state.get(key):
            parts.done(change(False).summary)
        preview = change(True)
        parts.say(preview.summary)
        parts.table(summaries.affected(preview.affected))
        parts.notes(preview.notes)
        st.button(label, key=key, type="primary")
