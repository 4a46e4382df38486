"""The judges against the humans: findings first, then the figures."""

from collections.abc import Sequence
from html import escape
from urllib.parse import urlencode

import streamlit as st

from analysis.wording import counted
from annotate.model.audits import Asked, Evidence
from annotate.render import hypertext
from annotate.render.blocks import Section
from annotate.study import Report
from annotate.web.lead import pair_reader, parts
from annotate.web.lead.context import Lead


def page(lead: Lead) -> None:
    evidence = lead.results.evidence
    if evidence.judgments.empty:
        parts.say("There are no judgments yet.", "large")
        st.markdown("Run `pairjury judge`, or upload a file of verdicts under Set-up.")
        return
    with st.spinner("Auditing the judges"):
        report = _report(lead, evidence, Asked())
        findings, *figures = report.opening
    _draw([findings, *report.gate])
    actions = st.container()
    _draw(figures)
    # In a container, so that what it adds does not close the folds below it.
    with st.container():
        asked = _closer_look(lead, evidence)
    _disagreements(lead, report)
    st.header("In detail")
    fullest = _report(lead, evidence, asked)
    _draw([*fullest.details, *fullest.ending])
    with actions:
        _actions(lead, report, asked)


def _report(lead: Lead, evidence: Evidence, asked: Asked) -> Report:
    return _reports(evidence, id(evidence)).setdefault(asked, Report(evidence, asked, lead.results))


@st.cache_resource(max_entries=1, show_spinner=False)
def _reports(_evidence: Evidence, identity: int) -> dict[Asked, Report]:
    """The reports hold on to their evidence, so its id cannot come to mean another."""
    return {}


def _draw(sections: Sequence[Section]) -> None:
    for section in sections:
        if section.folded:
            st.expander(parts.literal(section.title)).html(hypertext.fragment(section.blocks))
            continue
        if section.title:
            st.header(parts.literal(section.title))
        parts.draw(section.blocks)


def _actions(lead: Lead, report: Report, asked: Asked) -> None:
    chosen = report.to_pick
    query = urlencode({"by": asked.by} | ({"thorough": 1} if asked.thorough else {}), doseq=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(chosen) and st.button(
            f"Send {counted(len(chosen), 'contested pair')} to the annotators",
            help="The pairs on which judges flip, split or contradict a verifier, the worst first. "
            "Being hand-picked, their labels stay out of the estimates.",
        ):
            parts.done(lead.study.pick().summary)
        # st.link_button opens a new tab, and st.download_button's address needs no sign-in.
        st.html(
            f'<a href="api/export/audit.html?{escape(query)}" class="pj-button">'
            "Download this report</a>",
            width="content",
        )


def _closer_look(lead: Lead, evidence: Evidence) -> Asked:
    st.header("Look closer")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        tags = lead.results.slicing_tags
        tag = st.selectbox(
            "Split every measure by a tag",
            tags,
            index=None,
            placeholder="Choose a tag" if tags else "The prompts have no tags",
            width=320,
        )
        thorough = st.toggle("Regressions and the specification curve")
    asked = Asked((tag,) if tag else (), thorough=thorough)
    with st.spinner("Working it out"):
        sections = _report(lead, evidence, asked).closer_look
    _draw(sections)
    return asked


def _disagreements(lead: Lead, report: Report) -> None:
    if not (cases := report.blind_cases()):
        return
    st.header("The worst disagreements")
    for pair, case in cases.items():
        with st.expander(parts.literal(f"{case.why} {case.title}")):
            st.html(hypertext.case_body(case))
            pair_reader.names(lead, pair)
