"""One call as a lead reads it: the verdict beside the humans', and every attempt."""

import json
from typing import Any

import pandas as pd
import streamlit as st

from annotate.model.vocabulary import turned
from annotate.web.lead import pair_reader, parts
from annotate.web.lead.context import Lead

MOST_SHOWN = 50_000  # characters


def show(lead: Lead, about: dict[Any, Any], call: dict[Any, Any]) -> None:
    attempts = []
    if pd.notna(about["id"]):
        attempts = lead.reader.attempts(int(about["id"]), call["item"])
    if about["kind"] == "judge":
        _verdict(lead, about["name"], call, attempts[-1]["criteria"] if attempts else {})
    elif about["kind"] in ("generate", "length"):
        parts.say("Opening an attempt shows you an answer whose author you then know.", "quiet")
    for number, attempt in enumerate(attempts, 1):
        with st.expander(f"Attempt {number}: {attempt['outcome']}"):
            _attempt(attempt)


def _verdict(lead: Lead, judge: str, call: dict[Any, Any], criteria: dict[str, Any]) -> None:
    """On the reader's sides, like the humans' votes below it."""
    pair = call["pair_id"]
    turn = bool(call["swapped"]) != lead.reader.swapped(pair)
    if pd.isna(call["winner"]):
        parts.say(f"{judge} gave no verdict: {call['outcome']}.", "bad")
    else:
        winner = turned(call["winner"], turn)
        said = "called it a tie" if winner == "tie" else f"chose Answer {winner.upper()} below"
        reason = f" Its reason: {call['reason']}" if pd.notna(call["reason"]) else ""
        parts.say(f"{judge} {said}.{reason}", "info")
    if turn:
        parts.say("The judge saw the other order: where its words say A, they mean B.", "quiet")
    scores = criteria | {"overall": {"a": call["score_a"], "b": call["score_b"]}}
    rows = [
        {"Answer": side.upper()}
        | {n.capitalize(): s[turned(side, turn)] for n, s in scores.items()}
        for side in "ab"
    ]
    if len((table := pd.DataFrame(rows).dropna(axis="columns", how="all")).columns) > 1:
        parts.table(table.convert_dtypes())
    if pair in lead.results.pairs.index:
        pair_reader.show(lead, pair)
    else:
        pair_reader.texts(lead, pair)
        parts.say("Nobody has labelled this pair: it is outside the human sample.")


def _attempt(attempt: dict[str, Any]) -> None:
    facts = (
        attempt["url"],
        attempt["status"] and f"HTTP {attempt['status']}",
        f"{attempt['seconds']:.2f} s",
        attempt["served_model"],
        attempt["fingerprint"],
    )
    parts.say(" · ".join(filter(None, facts)), "quiet")
    if attempt["detail"]:
        parts.say(attempt["detail"], "bad")
    request = json.dumps(json.loads(attempt["request"]), indent=1, ensure_ascii=False)
    for title, text in (("Reply", attempt["reply"]), ("Request", request)):
        if text:
            parts.say(title + f", its first {MOST_SHOWN:,} characters" * (len(text) > MOST_SHOWN))
            st.code(text[:MOST_SHOWN], None, wrap_lines=True, height=240)
