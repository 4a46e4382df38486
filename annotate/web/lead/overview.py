"""Who is ahead, how far the labelling has come, and what to do next."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import streamlit as st

from analysis.wording import counted
from annotate.model.results import Progress
from annotate.render import figures, summaries, wording
from annotate.web.lead import parts
from annotate.web.lead.context import Lead

MOST_BARS = 12

_NEXT = {
    "import": ("Bring in a file of answers.", "Set-up"),
    "sample": ("Declare the models' families, and draw the pairs for people to label.", "Set-up"),
    "invite": ("Invite annotators, or label some pairs yourself.", "Set-up"),
    "label": ("Labelling is under way. You can label too.", "Label"),
    "recruit": (
        "Only someone new can give the last labels. Invite them, or go on without.",
        "Set-up",
    ),
    "adjudicate": ("Settle the pairs that the annotators left open.", "Adjudicate"),
    "export": ("Nothing is waiting. Take the results with you.", "Export"),
}


def page(lead: Lead) -> None:
    lead.review()
    progress = lead.progress
    if progress.step == "import" and "arrived" not in st.session_state:
        st.session_state["arrived"] = True
        st.switch_page(lead.pages["Set-up"])
    _next(lead)
    _tiles(progress)
    if progress.counts["labels"]:
        _standing(lead)
    _work(progress)
    _passed_on(lead)


def _next(lead: Lead) -> None:
    progress = lead.progress
    sentence, target = _NEXT[progress.step]
    others = {"Label": "Or label yourself"} if progress.step == "invite" else {}
    if progress.step == "recruit":
        if not any(p["labels"] for p in progress.people if p["name"] == lead.member.name):
            sentence, target = (
                "Give the last labels yourself: the others have had those pairs.",
                "Label",
            )
            others = {"Set-up": "Or invite someone"}
        waiting = progress.counts["to_adjudicate"]
        others |= {"Adjudicate": "Or adjudicate"} if waiting else {"Export": "Or export"}
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"**Next:** {sentence}", width="content")
        st.page_link(lead.pages[target], label=f"Go to {target}", icon=":material/arrow_forward:")
        for title, label in others.items():
            st.page_link(lead.pages[title], label=label)


def _tiles(progress: Progress) -> None:
    counts, pace = progress.counts, progress.seconds_per_label
    wanted = counts["labels_wanted"]
    left = ("Time left", "-", "known once labelling begins" if wanted else "no labels are wanted")
    if pace and wanted:
        hourly = progress.labels_per_hour
        clock = f"; {_duration(3600 * wanted / hourly)} at the team's rate" if hourly else ""
        left = ("Time left", _duration(pace * wanted), f"of one person's work{clock}")
    excluded = f"; {counts['excluded_labels']:,} excluded" * bool(counts["excluded_labels"])
    parts.tiles(
        ("Labels", f"{counts['labels']:,}", f"{wanted:,} still wanted{excluded}"),
        ("Pace", f"{pace:.{int(pace < 10)}f} s" if pace else "-", "a label, median of the latest"),
        left,
        ("To adjudicate", f"{counts['to_adjudicate']:,}", "unresolved, unsure or flagged"),
        ("Flags", f"{counts['flagged']:,}", f"and {counted(counts['skipped'], 'skip')}"),
    )


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:,.1f} h" if seconds >= 5400 else f"{max(1, seconds / 60):.0f} min"


def _standing(lead: Lead) -> None:
    agreement = lead.results.agreement()
    estimates = agreement.estimates
    st.header("Which model is ahead")
    parts.say(agreement.headline, "large")
    strengths, rates = (
        wording.in_rank_order(wording.pick(estimates, measure, rater="humans"), estimates)
        for measure in ("bt_strength", "win_rate")
    )
    # Between two models the win rate ranks rightly, and is easier to read.
    order = (strengths if len(strengths) > 2 else rates).dropna(subset="estimate")
    duels = wording.pick(estimates, "head_to_head", rater="humans").dropna(subset="estimate")
    if len(order) and len(duels):
        if len(duels) > figures.MOST_ROWS:
            duels = duels.sort_values("n", ascending=False, kind="stable")
        parts.draw([figures.ranked(order, "subject"), figures.ranked(duels, "subject")])
    with st.expander("Win rates, by the consensus too, and in pairs"):
        parts.table(summaries.win_rates(estimates))
        parts.table(summaries.head_to_head(estimates))
    parts.notes(agreement.notes)


def _work(progress: Progress) -> None:
    people = [
        person for person in progress.people if person["labels"] or person["access"] == "annotator"
    ]
    if not progress.strata and not people:
        return
    st.header("Progress")
    left, right = st.columns(2, gap="large")
    if progress.strata:
        with left:
            st.subheader("By stratum")
            _bars(map(_stratum, sorted(progress.strata, key=lambda row: -row["wanted"])))
    if people:
        with right if progress.strata else left:
            st.subheader("By annotator")
            people.sort(key=lambda person: -person["labels"])
            most = people[0]["labels"] or 1
            _bars(
                (p["name"], p["labels"] / most, f"{p['labels']:,}" + ", excluded" * p["excluded"])
                for p in people
            )


def _stratum(row: dict[str, Any]) -> tuple[str, float, str]:
    done = max(0, row["planned"] - row["wanted"])
    return row["stratum"], done / row["planned"], f"{done:,} of {row['planned']:,}"


def _bars(rows: Iterable[tuple[str, float, str]]) -> None:
    listed = list(rows)
    parts.bars(listed[:MOST_BARS])
    if len(listed) > MOST_BARS:
        with st.expander(f"All {len(listed):,}"):
            parts.table(pd.DataFrame(listed, columns=["Name", "", "Labels"])[["Name", "Labels"]])


def _passed_on(lead: Lead) -> None:
    passes = lead.results.passes
    if len(passes):
        st.header("Flagged and skipped")
        shown = passes.sort_values("flagged", ascending=False, kind="stable")
        shown = shown.assign(flagged=shown["flagged"].map({True: "flagged", False: "skipped"}))
        names = {"prompt_id": "Prompt", "flagged": "What", "annotator": "By", "reason": "Reason"}
        parts.table(shown[list(names)].rename(columns=names))
        st.page_link(
            lead.pages["Pairs"], label="Read them under Pairs", icon=":material/arrow_forward:"
        )
