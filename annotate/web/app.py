"""What each person sees: a lead their pages, an annotator the card, a stranger a notice."""

import streamlit as st

from annotate.web import card
from annotate.web.access import Sessions
lazy from annotate.web.lead import navigation  # loads pandas, which annotators never need


def page(sessions: Sessions) -> None:
    st.set_page_config(page_title="pairjury", layout="wide")
    member = sessions.member(st.context.cookies)
    if member is not None and member.lead:
        navigation.run(sessions, member)
    elif member is not None:
        st.navigation(
            [st.Page(lambda: card.show(member, sessions.who(member), "label"), title="pairjury")]
        ).run()
    else:
        st.navigation([st.Page(_stranger, title="pairjury")]).run()


def _stranger() -> None:
    st.title("pairjury")
    st.write("Open your personal link to sign in. The study's lead can send you one.")


def failed(_error: Exception) -> bool:
    """In place of Streamlit's own notice. The traceback goes to the server's log."""
    st.error("This page cannot be shown just now. Try again; the server's log says why.")
    return True
