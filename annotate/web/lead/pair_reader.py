"""One pair as a lead reads it: its texts, its votes, and what can be done with it."""

from html import escape

import pandas as pd
import streamlit as st

from annotate.model.results import BlindedPair
from annotate.model.vocabulary import turned
from annotate.web import card
from annotate.web.lead import parts
from annotate.web.lead.context import Lead

_CSS = card.source("pair.css")
_JS = card.source("reader.js")
_TURNED = " (saw A and B the other way round)"
_VERDICTS = {"a": "A", "b": "B", "tie": "Tie", "discard": "Discarded"}


def show(lead: Lead, pair: int) -> None:
    about = lead.results.pairs.loc[[pair]].to_dict("records")[0]
    status = f"Prompt {about['prompt_id']}: {about['status']}"
    if pd.notna(about["winner"]):
        winner = turned(about["winner"], lead.reader.swapped(pair))
        status += f". The consensus is {_VERDICTS[winner]}"
    parts.say(f"{status}.")
    _votes(lead, pair)
    with st.container(horizontal=True):
        names(lead, pair)
        again = about["status"] in ("adjudicated", "discarded")
        if about["showable"] and st.button("Adjudicate again" if again else "Send to adjudication"):
            lead.study.send_to_adjudication(pair)
            parts.done("The pair is waiting on the Adjudicate page.")
        if about["promotable"]:
            _promote(lead, pair)
        elif pd.notna(about["gold"]) and st.button(f"Stop using as {about['gold']}"):
            lead.study.retire(pair)
            parts.done("The pair is no longer used to check annotators.")
    texts(lead, pair)


def texts(lead: Lead, pair: int) -> None:
    blinded = lead.reader.texts(pair)
    if blinded["a"]["raw"] or blinded["b"]["raw"]:
        frame = '<div class="pair"></div>'
        reader = st.components.v2.component("pairjury_reader", html=frame, css=_CSS, js=_JS)
        reader(data={"html": _markup(blinded)})
    else:
        parts.say("The study has no text of either answer.", "info")


def _markup(pair: BlindedPair) -> str:
    turns = "".join(
        f'<div class="turn by-{turn["role"].lower()}"><h2>{escape(turn["role"])}</h2>'
        f'<div class="text">{turn["html"]}</div></div>'
        for turn in pair["prompt"]
    )
    empty = '<p class="absent">This answer is empty.</p>'
    answers = "".join(
        f'<section class="answer"><h2>Answer {side}</h2>'
        f'<div class="body text">{answer["html"] or empty}</div></section>'
        for side, answer in (("A", pair["a"]), ("B", pair["b"]))
    )
    return f'<section class="prompt">{turns}</section><div class="answers">{answers}</div>'


def _votes(lead: Lead, pair: int) -> None:
    votes = lead.reader.votes(lead.results, pair)
    people = lead.results.annotators
    excluded = votes["annotator"].isin(people.loc[people["excluded"], "annotator"])
    kind = votes["purpose"].mask(~votes["stands"] & (votes["purpose"] != "first look"), "replaced")
    kind = kind.mask(votes["withdrawn"], "withdrawn")
    other_order = votes["turned"].map({True: _TURNED, False: ""})
    rows = {
        "Annotator": votes["annotator"].fillna("anonymous"),
        "Verdict": votes["winner"].map(_VERDICTS),
        "Confidence": votes["confidence"],
        "Seconds": votes["seconds"].round().astype("Int64"),
        "Counts as": kind.mask(kind == "sample", "a vote").mask(
            excluded & (kind == "sample"), "excluded"
        ),
        "Note": votes["note"] + other_order.astype("str"),
    }
    parts.table(pd.DataFrame(rows))
    if len(votes):
        parts.say(
            "A and B are as they stand below, whichever way round each person saw them.", "quiet"
        )
    for row in lead.reader.passes(pair):
        what = "Flagged" if row["flagged"] else "Skipped"
        parts.say(f"{what} by {row['annotator']}: {row['reason']}{_TURNED * row['turned']}")


def names(lead: Lead, pair: int) -> None:
    logged = "This is logged, and the pair then goes to another adjudicator if there is one."
    if shown := st.session_state.get(f"names {pair}"):
        parts.say("A is {}, and B is {}.".format(*shown), "info")
    elif st.button("Show model names", key=f"show {pair}", help=logged):
        st.session_state[f"names {pair}"] = lead.reader.show_names(pair)
        st.rerun()


def _promote(lead: Lead, pair: int) -> None:
    with st.popover("Use to check annotators"), st.form(f"promote {pair}", border=False):
        explanation = st.text_area(
            "Explanation, for a practice pair",
            help="Sides are random, so describe the answers and do not call them A and B.",
        )
        hidden = st.form_submit_button("Make it a hidden gold check")
        if st.form_submit_button("Add it to the practice round") or hidden:
            explained = {pair: explanation.strip() or None}
            lead.study.promote(explained, "gold" if hidden else "practice")
            parts.done(f"The pair is now {'a gold check' if hidden else 'in the practice round'}.")
