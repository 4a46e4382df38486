"""Filter and search the pairs, and read one with its votes."""

import pandas as pd
import streamlit as st

from analysis.wording import counted
from annotate.web.lead import pair_reader, parts
from annotate.web.lead.context import Lead

MOST_LISTED = 500


def page(lead: Lead) -> None:
    pairs = lead.results.pairs
    if pairs.empty:
        parts.say("There are no pairs yet. Draw a sample under Set-up.", "large")
        return
    found, filters = _filtered(lead, pairs)
    if found.empty:
        parts.say("No pair fits.")
        return
    more = f" The first {MOST_LISTED} are listed." * (len(found) > MOST_LISTED)
    parts.say(f"{counted(len(found), 'pair')}.{more} Tick one to read it below.", "quiet")
    padded = found["prompt_id"].str.replace(r"\d+", lambda digits: digits[0].zfill(20), regex=True)
    found = found.assign(place=padded)  # p2 before p10
    listed = found.sort_values("place", kind="stable").head(MOST_LISTED)
    listed = listed.assign(order=lead.reader.scramble(listed.index.tolist()))
    listed = listed.sort_values(["place", "order"])
    listed["opening"] = listed["prompt_id"].map(lead.reader.openings(listed["prompt_id"]))
    shown = listed.index.tolist()
    pair_reader.show(lead, shown[parts.ticked(_listing(listed), shown, "pair", f"pairs {filters}")])


def _filtered(lead: Lead, pairs: pd.DataFrame) -> tuple[pd.DataFrame, object]:
    kinds = {"flagged": pairs["flags"] > 0, "skipped": pairs["skips"] > 0}
    kinds |= {purpose: pairs["gold"] == purpose for purpose in ("gold", "practice")}
    kinds |= {status: pairs["status"] == status for status in sorted(pairs["status"].unique())}
    tags = lead.results.tags
    values = [
        (tag, v) for tag in lead.results.slicing_tags for v in sorted(tags[tag].dropna().unique())
    ]
    search, status, tagged = st.columns([2, 1, 1])
    words = search.text_input(
        "Search", placeholder="Words in a prompt, an answer or a note"
    ).strip()
    kind = status.selectbox("Status", list(kinds), index=None, placeholder="Any", key="status")
    value = tagged.selectbox("Tag", values, None, ": ".join, placeholder="Any")
    if kind:
        pairs = pairs[kinds[kind]]
    if value:
        pairs = pairs[pairs["prompt_id"].isin(tags.index[tags[value[0]] == value[1]])]
    if words:
        pairs = pairs[pairs.index.isin(lead.reader.mentioning(words))]
    return pairs, (words, kind, value)


def _listing(pairs: pd.DataFrame) -> pd.DataFrame:
    votes = pairs[["votes_a", "votes_tie", "votes_b"]].fillna(0).astype(int).to_numpy()
    return pd.DataFrame(
        {
            "Prompt": pairs["prompt_id"],
            "Status": pairs["status"],
            "Votes": [
                f"{max(a, b)} to {min(a, b)}" + f", {counted(t, 'tie')}" * bool(t)
                for a, t, b in votes
            ],
            "Begins": pairs["opening"],
            "Confidence": pairs["mean_confidence"].round(1),
            "Wanted": pairs["wanted"],
            "Flags": pairs["flags"],
            "Skips": pairs["skips"],
            "Used as": pairs["gold"],
        }
    )
