"""How far the annotators agree."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from annotate.render import figures, summaries, wording
from annotate.render.blocks import Table
from annotate.render.wording import MEASURES, pick
from annotate.web.lead import parts
from annotate.web.lead.context import Lead

_CONFUSION = (
    "How often two labels of one pair said each thing, with its models in alphabetical order. "
    "A against B is a real disagreement; against a tie it is one of degree."
)


def page(lead: Lead) -> None:
    found = lead.results.agreement()
    estimates = found.estimates
    [headline] = pick(estimates, "alpha_symmetric").to_dict("records")
    if pd.isna(headline["estimate"]):
        parts.say(f"Agreement beyond chance cannot be measured. {headline['note']}", "large")
    else:
        parts.say(
            f"Agreement beyond chance is {wording.figure(headline)}, over {headline['n']:,} pairs "
            "with two labels or more.",
            "large",
        )
    if headline["n"]:
        meanings = [MEASURES[name].meaning for name in wording.COEFFICIENTS]
        parts.table(summaries.coefficients(estimates).assign(**{"What it says": meanings}))
        left, right = st.columns([3, 2], gap="large")
        with left:
            st.subheader("Annotator by annotator")
            parts.draw(figures.kappas(estimates))
        with right:
            st.subheader("Where labels differ")
            parts.draw([Table("", summaries.confusion(found.confusion), _CONFUSION)])
        left, right = st.columns(2, gap="large")
        with left:
            st.subheader("By confidence")
            _slices(estimates, "confidence", "The labels carry no confidence.")
        with right:
            st.subheader("By tag")
            _by_tag(lead)
    parts.notes(found.notes)


def _by_tag(lead: Lead) -> None:
    tags = lead.results.slicing_tags
    if not tags:
        parts.say("The prompts have no tags. A column such as category in their file adds one.")
    elif tag := st.selectbox("Tag", tags, index=parts.first_if_quick(lead.results.labels)):
        _slices(lead.results.agreement([tag]).estimates, tag, "No value has enough labels.")


def _slices(estimates: pd.DataFrame, tag: str, absent: str) -> None:
    rows = estimates[estimates["slice"].str.startswith(f"{tag}=")]
    rows = rows[rows["measure"] == "alpha_symmetric"].dropna(subset="estimate")
    if rows.empty:
        parts.say(absent)
        return
    rows = rows.assign(slice=rows["slice"].str.removeprefix(f"{tag}="))
    caption = "Symmetric alpha within each value of the tag."
    if tag == "confidence":
        caption = "Symmetric alpha by a pair's mean confidence. It should rise with it."
    parts.draw([replace(figures.ranked(rows, "slice"), title="", caption=caption)])
