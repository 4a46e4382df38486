"""Each annotator's evidence, what the rules made of it, and the lead's last word."""

from typing import Any, Literal

import pandas as pd
import streamlit as st

from analysis.wording import counted
from annotate.render import wording
from annotate.web.lead import parts
from annotate.web.lead.context import Lead

# Column, title, format, meaning.
_EVIDENCE = [
    ("peer_agreement", "Agrees with peers", "{:.0%}", "of their shared labels match a peer's"),
    ("peer_correlation", "Correlation", "{:.2f}", "with peers' votes; 0 is guessing"),
    ("left_share", "Picks A", "{:.0%}", "of decisive votes; fair is near 50%"),
    ("tie_share", "Ties", "{:.0%}", "of all their votes"),
    ("median_seconds", "Time", "{:.1f} s", "a label, median"),
    ("gold_accuracy", "Gold", "{:.0%}", "of hidden checks right"),
    ("self_consistency", "Repeats", "{:.0%}", "the same with the sides swapped"),
    ("mean_confidence", "Confidence", "{:.1f}", "on average, of 5"),
    ("confidence_sd", "Confidence varies", "{:.1f}", "by this SD; 0 is one level every time"),
    ("drift", "Drift", "{:+z.0%}", "in agreement, later half minus earlier"),
]
_RULINGS: dict[Literal["keep", "exclude", "rules"], str] = {
    "rules": "Follow the rules",
    "keep": "Keep",
    "exclude": "Exclude",
}


def page(lead: Lead) -> None:
    people = lead.results.annotators.sort_values("excluded", ascending=False, kind="stable")
    if people.empty:
        parts.say(
            "Nobody with a name has labelled yet. Anonymous labels are not screened.", "large"
        )
        return
    counts = people["status"].value_counts()
    parts.say(
        f"Of {counted(len(people), 'annotator')}, {counts.get('passed', 0):,} passed, "
        f"{counts.get('excluded', 0):,} excluded, and {counts.get('too little evidence', 0):,} "
        "with too little evidence to tell.",
        "large",
    )
    parts.say(
        "The rules under Set-up apply by themselves. Excluding deletes nothing: the labels stop "
        "counting, and their pairs go back to the queue.",
        "quiet",
    )
    _held_back(lead)
    listed = people[["annotator", "status", "labels"]].rename(columns=str.title)
    for column, title, form, _ in _EVIDENCE[:7]:
        if people[column].notna().any():
            listed[title] = [_written(value, form) for value in people[column]]
    parts.table(listed)

    st.header("One annotator")
    name = st.selectbox("Annotator", people["annotator"].tolist(), key="annotator", width=400)
    [person] = people[people["annotator"] == name].to_dict("records")
    parts.say(
        f"{person['status'].capitalize()}. {person['reason']}",
        "bad" if person["excluded"] else "info",
    )
    parts.tiles(
        *((title, _written(person[c], form), meaning) for c, title, form, meaning in _EVIDENCE)
    )
    left, right = st.columns(2, gap="large")
    with left:
        _with_and_without(lead, name, person["excluded"])
    with right:
        _overrule(lead, name, person["ruling"])


def _held_back(lead: Lead) -> None:
    if failed := lead.study.held_back():
        with st.container(border=True):
            name = st.selectbox(
                f"Held back by the practice round: {len(failed):,}",
                list(failed),
                format_func=lambda name: "{}: {} of {} right".format(name, *failed[name]),
            )
            if st.button("Let them label anyway"):
                lead.study.waive_practice(name)
                parts.done(f"{name} can label now, and is screened like anyone.")


def _written(value: Any, form: str) -> str:
    return "-" if pd.isna(value) else form.format(value)


def _with_and_without(lead: Lead, name: str, excluded: bool) -> None:
    st.subheader("Results with and without them")
    if parts.first_if_quick(lead.results.labels) is None and not st.toggle("Work them out"):
        return
    now, other = (
        lead.results.agreement(),
        lead.results.with_ruling(name, "keep" if excluded else "exclude"),
    )
    columns = {}
    for title, found in zip(
        ("With", "Without"), (other, now) if excluded else (now, other), strict=True
    ):
        [alpha] = wording.pick(found.estimates, "alpha_symmetric").to_dict("records")
        rates = wording.pick(found.estimates, "win_rate", rater="humans").to_dict("records")
        columns[title] = {"Agreement": wording.figure(alpha)} | {
            f"Win rate of {row['subject']}": wording.figure(row) for row in rates
        }
    parts.table(pd.DataFrame(columns).reset_index(names=""))


def _overrule(lead: Lead, name: str, ruling: Any) -> None:
    st.subheader("Overrule")
    standing = list(_RULINGS).index("rules" if pd.isna(ruling) else ruling)
    with st.form(f"overrule {name}", border=False):
        chosen = st.radio(
            "Decision", list(_RULINGS), standing, _RULINGS.__getitem__, horizontal=True
        )
        reason = st.text_input("Reason", placeholder="Kept with the results")
        if st.form_submit_button("Record the decision"):
            with parts.attempt():
                lead.study.overrule(name, chosen, reason)
                parts.done(f"Recorded for {name}: {_RULINGS[chosen].lower()}.")
    log = lead.results.decisions
    log = log[(log["kind"] == "ruling") & (log["subject"] == name)]
    log = log.assign(time=log["time"].dt.strftime("%Y-%m-%d"), value=log["value"].map(_RULINGS))
    parts.table(
        log[["time", "lead", "value", "reason"]].set_axis(
            ["Date", "By", "Decision", "Reason"], axis=1
        )
    )
