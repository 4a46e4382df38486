"""Invite people, and revoke their links."""

from typing import Any
from urllib.parse import urljoin, urlsplit

import pandas as pd
import streamlit as st

from annotate.web.lead import parts
from annotate.web.lead.context import Lead


def step(lead: Lead) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Invite")
        _invite(lead)
        parts.say("For someone who labels offline, make a workbook under Export.", "quiet")
    with right:
        st.subheader("Who was invited")
        invited = [person for person in lead.progress.people if person["access"] != "no link"]
        parts.table(_listing(invited))
        active = [
            p["name"] for p in invited if p["access"] != "revoked" and p["name"] != lead.member.name
        ]
        name = st.selectbox("Revoke the links of", active, index=None, placeholder="Choose someone")
        if st.button("Revoke", disabled=name is None) and name:
            lead.study.revoke(name)
            parts.done(f"The links of {name} no longer work. Their labels are kept.")
    with st.expander("An open link, for a crowd platform"):
        _crowd(lead)
    with st.expander("Erase someone's identity"):
        _erase(lead)


def _listing(invited: list[dict[str, Any]]) -> pd.DataFrame:
    rows = [(p["name"], p["access"] + ", excluded" * p["excluded"], p["labels"]) for p in invited]
    return pd.DataFrame(rows, columns=["Name", "Access", "Labels"])


def _base() -> str:
    return urljoin(st.context.url or "", ".")


def _crowd(lead: Lead) -> None:
    with st.form("crowd", border=False):
        consent = st.text_area("What participants consent to, in Markdown")
        first, second, third = st.columns(3)
        terms = (
            consent,
            first.text_input("Completion code"),
            second.number_input("Most people", 1, 100_000, 30),
            third.number_input("Pairs for each", 1, 5000, 40),
        )
        if st.form_submit_button("Make an open link"):
            with parts.attempt():
                st.session_state["open link"] = lead.study.open_crowd(*terms, url=_base())
    if link := st.session_state.get("open link"):
        st.code(link, language=None, wrap_lines=True)
        st.caption("The platform must add `?PROLIFIC_PID=`, `?workerId=` or `?id=` and the id.")
    if lead.progress.counts["open_links"] and st.button("Close the open links"):
        lead.study.close_crowds()
        st.session_state.pop("open link", None)
        parts.done("Nobody else can join. Those who have joined can finish.")


def _erase(lead: Lead) -> None:
    st.markdown("Their name, links and notes go for good. Their labels stay, under a random name.")
    names = [
        person["name"] for person in lead.progress.people if person["name"] != lead.member.name
    ]
    name = st.selectbox("Whose identity", names, index=None, placeholder="Choose someone")
    if st.button("Erase for good", disabled=name is None) and name:
        alias = lead.study.erase(name)
        parts.done(f"They are now {alias}. Earlier exports and backups still hold the name.")


def _invite(lead: Lead) -> None:
    base = _base()
    with st.form("invite", clear_on_submit=True, border=False):
        name = st.text_input("Name")
        as_lead = st.checkbox("As a lead, who sees results and can adjudicate")
        if st.form_submit_button("Make a link", type="primary"):
            with parts.attempt():
                link = lead.study.invite(name, lead=as_lead, url=base)
                st.session_state.setdefault("links", {})[name] = link
                st.rerun()
    for invited, link in reversed(st.session_state.get("links", {}).items()):
        parts.say(f"Send this to {invited} alone. It is not shown again once you close this tab.")
        st.code(link, language=None, wrap_lines=True)
    if urlsplit(base).hostname in ("127.0.0.1", "localhost"):
        st.caption(
            "These links work only on this machine. For a team:  `pairjury serve --host 0.0.0.0`."
        )
