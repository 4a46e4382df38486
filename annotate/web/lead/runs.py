"""Runs of judges and generators, their failures, and the list of their calls."""

from typing import Any

import pandas as pd
import streamlit as st

from analysis.wording import counted, listed
from annotate.web.lead import call_reader, parts
from annotate.web.lead.context import Lead

MOST_LISTED = 500


def page(lead: Lead) -> None:
    runs = lead.reader.runs()
    if runs.empty:
        parts.say("No judge has run yet.", "large")
        st.markdown(
            "Add a `[judges.NAME]` section to `study.toml`. Then, in the study's folder, see the "
            "cost with `pairjury judge --dry-run`, and start with `pairjury judge`."
        )
        return
    parts.table(_overview(runs))
    named = {
        f"{row['name']}: {row['kind']} {row['run']}".strip(): row for row in runs.to_dict("records")
    }
    st.subheader("Calls")
    which, search, only = st.columns([2, 2, 1], vertical_alignment="bottom")
    title = which.selectbox("Run", list(named), key="run")
    prompt = search.text_input("Prompt id", placeholder="Any").strip()
    failures = only.toggle("Failures only")
    about = named[title]
    if pd.notna(about["id"]):
        _about(lead, about)
    calls = lead.reader.calls(about, failures=failures, prompt=prompt)
    if calls.empty:
        parts.say("No call fits.")
        return
    call_reader.show(lead, about, _chosen(lead, calls, f"calls {title} {prompt} {failures}"))


def _overview(runs: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Name": runs["name"],
            "Work": runs["kind"],
            "Answered": runs["ok"].astype(int),
            "Failed": runs["failed"].astype(int),
            "Run": runs["run"],
            "Model": runs["model"].fillna("imported"),
            "Rubric": runs["rubric_version"].map("version {:.0f}".format, na_action="ignore"),
            "In flight": runs["flying"].astype("Int64"),
            "Cost": runs["cost"].map(lambda cost: f"{cost:,.4f}" if cost > 0 else ""),
        }
    )


def _about(lead: Lead, about: dict[Any, Any]) -> None:
    totals, served = lead.reader.totals(int(about["id"]))
    rows = {
        "Outcome": totals["outcome"],
        "Attempts": totals["attempts"],
        "Tokens in": totals["input_tokens"].astype("Int64"),
        "Tokens out": totals["output_tokens"].astype("Int64"),
        "Mean seconds": totals["seconds"].map("{:.2f}".format),
        "For example": totals["detail"],
    }
    parts.say("Every attempt so far, with those that were tried again.", "quiet")
    parts.table(pd.DataFrame(rows))
    with st.expander("Settings and rubric"):
        parts.say(
            f"{about['provider']}, {about['model']}. Served as: {listed(served) or 'unknown'}."
        )
        st.code(f"{about['decoding']}\n\n{about['rubric']}", None, wrap_lines=True)


def _chosen(lead: Lead, calls: pd.DataFrame, key: str) -> dict[Any, Any]:
    more = f" The first {MOST_LISTED} are listed." * (len(calls) > MOST_LISTED)
    parts.say(f"{counted(len(calls), 'call')}.{more} Tick one to read it below.", "quiet")
    # Stored order is alphabetical by model, and would name them.
    calls = calls.assign(order=lead.reader.scramble(calls["item"].tolist()))
    shown = calls.sort_values(["prompt_id", "order"]).head(MOST_LISTED)
    items = shown["item"].tolist()

    listing = {"Prompt": shown["prompt_id"], "Outcome": shown["outcome"]}
    if "winner" in shown:
        # Not A and B: below, those are the reader's sides, and half of the calls had the others.
        listing["Chose"] = shown["winner"].replace({"a": "first shown", "b": "second shown"})
        labelled = shown["pair_id"].isin(lead.results.stored_labels["pair_id"])
        listing["Human labels"] = labelled.map({True: "yes", False: "no"})
        listing["Reason"] = shown["reason"].str[:200]
    return shown.to_dict("records")[parts.ticked(pd.DataFrame(listing), items, "call", key)]
