"""Upload files, see how they were understood, and import them."""

from collections.abc import Sequence
from typing import Literal

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from annotate.formats import containers, reading
from annotate.web.lead import parts
from annotate.web.lead.context import Lead

PREVIEW_CHARACTERS = 90
_REPEATS: dict[Literal["same", "new"] | None, str] = {
    None: "Ask me",
    "same": "They are the stored votes",
    "new": "They are further votes",
}


def step(lead: Lead) -> str | None:
    st.markdown(
        "Start with the answers: a row each, with the columns `prompt`, `model` and `response`. "
        "Other columns, such as a category, become tags. Labels, judgments, models and gold pairs "
        "come in the same way, as do filled-in workbooks and the files of FastChat, AlpacaEval, "
        "Arena-Hard, Chatbot Arena and Label Studio."
    )
    counts = lead.progress.counts
    if counts["prompts"]:
        parts.tiles(
            *(
                (name.title(), f"{counts[name]:,}", "")
                for name in ("prompts", "responses", "models", "labels", "judgments")
            )
        )
    round_ = st.session_state.get("uploads", 0)
    uploads = st.file_uploader(
        "Files", containers.SUFFIXES, accept_multiple_files=True, key=f"upload {round_}"
    )
    if not uploads:
        st.session_state.pop("read", None)
        return None
    with st.expander("Options: --map, --encoding and --repeats"):
        maps = st.text_input(
            "Rename columns, or say what a winner means (--map)",
            placeholder="who=annotator, 1=a, 2=b, 0=tie",
        )
        encoding = st.text_input(
            "Encoding, if letters look wrong (--encoding)", placeholder="cp1250"
        )
        repeats = st.radio(
            "Anonymous votes that equal others (--repeats)",
            list(_REPEATS),
            0,
            _REPEATS.__getitem__,
        )
    with parts.attempt():
        found = _read(uploads, maps, encoding)
        if st.session_state.get("import"):
            report = lead.study.import_files(*found, repeats=repeats)
            st.session_state["uploads"] = round_ + 1
            del st.session_state["read"]
            st.session_state["advance"] = "responses" in set(report["table"])
            parts.done(f"Imported {report[['new', 'replaced']].sum(axis=None):,} rows.")
        _preview(found, lead.study.import_files(*found, repeats=repeats, dry_run=True))
        st.button("Import", type="primary", key="import")
    return "importing"


def _read(uploads: Sequence[UploadedFile], maps: str, encoding: str) -> list[reading.Table]:
    """Kept from the preview for the import, which would otherwise read it all again."""
    asked = [upload.file_id for upload in uploads], maps, encoding
    if st.session_state.get("read", [None])[0] != asked:
        mapping = reading.parse_mapping(reading.typed_entries(maps))
        found = reading.read_files(uploads, mapping, encoding.strip() or None)
        st.session_state["read"] = asked, found
    return list(st.session_state["read"][1])


def _preview(found: list[reading.Table], report: pd.DataFrame) -> None:
    for file in report.to_dict("records"):
        tags = f" Tags: {', '.join(file['tags'])}." if file["tags"] else ""
        counts = (
            "{file} ({format}) holds {table}, not yet imported: {new:,} new, {present:,} already "
            "there, {replaced:,} replacing others."
        )
        parts.say(counts.format_map(file) + tags, "info")
        for table in found:
            if (table.name, table.kind) == (file["file"], file["table"]):
                parts.table(table.preview(PREVIEW_CHARACTERS))
        parts.notes(file["notes"])
        if masked := file["masked"]:
            parts.say(f"Answers that name their maker, masked for raters: {len(masked):,}")
            parts.table(pd.DataFrame(masked).set_axis(["Prompt", "Model", "As shown"], axis=1))
