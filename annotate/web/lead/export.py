"""Downloads, through a route that checks the lead's cookie."""

from html import escape
from urllib.parse import quote, urlencode

import streamlit as st

from annotate.model.results import EXPORTS, MOST_WORKBOOK_PAIRS, WORKBOOK_DAYS, WORKBOOK_PAIRS
from annotate.web.lead import parts
from annotate.web.lead.context import Lead

_KINDS = {"csv": "CSV", "jsonl": "JSONL", "parquet": "Parquet", "xlsx": "Excel"}


def page(lead: Lead) -> None:
    parts.say(
        "Most studies need Consensus, or with judges, Joined. Each file is made when you ask for "
        "it, and names the models."
    )
    with st.container(horizontal=True):
        options = {
            "texts": st.checkbox("Add the prompt and both answers to each pair"),
            "pseudonymise": st.checkbox("Number the people, and leave out their notes"),
        }
    query = urlencode({option: 1 for option, wanted in options.items() if wanted})
    rows = "".join(
        f'<div class="pj-export"><b>{name.title()}</b><span>{escape(meaning)}</span>'
        f"<nav>{''.join(_link(name, kind, query) for kind in _KINDS)}</nav></div>"
        for name, meaning in EXPORTS.items()
    )
    st.html(rows)
    _workbook(lead)


def _link(name: str, kind: str, query: str) -> str:
    address = f"api/export/{name}.{kind}" + f"?{escape(query)}" * bool(query)
    return f'<a href="{address}" aria-label="{name} as {kind}">{_KINDS[kind]}</a>'


def _workbook(lead: Lead) -> None:
    st.subheader("Labelling offline")
    parts.say(
        f"A blinded Excel workbook reserves pairs for one person for {WORKBOOK_DAYS} days. "
        "When it comes back, import it like any other file.",
        "quiet",
    )
    form = st.form("workbook", border=False)
    with form.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Annotator", width=260)
        pairs = st.number_input("Pairs", 1, MOST_WORKBOOK_PAIRS, WORKBOOK_PAIRS, width=140)
        asked = st.form_submit_button("Make workbook")
    if asked:
        with parts.attempt():
            count, file = lead.study.reserve_workbook(name, pairs)
            address = f"api/export/{quote(file)}?{urlencode({'annotator': name})}"
            link = f'<a href="{escape(address)}">Download {escape(file)}</a>'
            st.html(f'<p class="pj good">{count:,} pairs are reserved. {link}</p>')
