"""The page on which someone from a crowd platform consents and joins."""

import secrets
from html import escape

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from annotate.model.card import CROWD_PREFIX
from annotate.model.errors import DatabaseError, PairjuryError
from annotate.render.markup import render
from annotate.web.access import Sessions

# What Prolific and Mechanical Turk add to a link, and a name for any other platform.
_ID_PARAMETERS = ("PROLIFIC_PID", "workerId", "id")
# A plain form, since the reply to it has to set the cookie.
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>pairjury</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
<style>
:root {{ color-scheme: light dark; font: 1rem/1.55 system-ui, sans-serif; }}
main {{ max-width: 38rem; margin: 10vh auto; padding: 0 1.25rem; overflow-wrap: anywhere; }}
h1 {{ font-size: 1.6rem; }}
.marked {{ list-style: none; }}
button {{ margin-top: 0.5rem; padding: 0.7rem 1.25rem; border: 0; border-radius: 0.5rem;
  background: #2f62c9; color: white; font: inherit; font-weight: 600; cursor: pointer; }}
</style><main>{}</main></html>"""
_CONSENT = """<h1>Before you begin</h1>{}<p>If you do not agree, close this page.</p>
<form method="post"><button>I agree, and want to take part</button></form>"""


def notice(text: str, status: int) -> Response:
    return HTMLResponse(_PAGE.format(f"<h1>pairjury</h1><p>{escape(text)}</p>"), status)


def arrive(sessions: Sessions, request: Request) -> Response:
    token = request.path_params["token"]
    participant = next(filter(None, map(request.query_params.get, _ID_PARAMETERS)), "")
    member = sessions.member(request.cookies)
    if member and member.name == CROWD_PREFIX + participant:
        return sessions.admit(request, request.cookies[sessions.cookie])
    secret = request.cookies.get(cookie := f"{sessions.cookie}-joining", "")
    if sessions.study.sign_in(personal := sessions.study.crowd_token(token, participant, secret)):
        return sessions.admit(request, personal)
    try:
        if request.method == "POST" and not secret:
            return notice("This study needs cookies. Allow them, and open the link again.", 400)
        if request.method == "POST":
            return sessions.admit(request, sessions.study.join_crowd(token, participant, secret))
        terms = render(sessions.study.crowd_consent(token, participant))
    except DatabaseError:
        raise
    except PairjuryError as error:
        return notice(str(error), 403)
    page = HTMLResponse(_PAGE.format(_CONSENT.format(terms)), headers={"Cache-Control": "no-store"})
    return sessions.remember(request, page, cookie, secret or secrets.token_urlsafe(24))
