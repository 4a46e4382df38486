"""The routes beside Streamlit's: sign-in, the card's exchange, downloads and health."""

import asyncio
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from urllib.parse import quote

from pydantic import ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from annotate.model import card as cards
from annotate.model.errors import PairjuryError
from annotate.web import crowd
from annotate.web.access import Sessions
lazy from annotate.web import downloads

MAX_BODY_BYTES = 4 * 2**20
_PRIVATE = {"Cache-Control": "no-store"}


def routes(sessions: Sessions) -> list[Route]:
    # Writers take turns anyway. More threads would only snatch the interpreter from the one that
    # has the turn, and while an import holds it they would use up the threads of other routes.
    writer = ThreadPoolExecutor(1)

    def join(request: Request) -> Response:
        if member := sessions.study.sign_in(token := request.path_params["token"]):
            if member.lead:  # their pages can load while their browser loads Streamlit
                threading.Thread(
                    target=import_module, args=["annotate.web.lead.navigation"]
                ).start()
            return sessions.admit(request, token)
        problem = "This link is incomplete or was revoked. Ask the study's lead for a new one."
        return crowd.notice(problem, 403)

    def health(_request: Request) -> Response:
        sessions.study.id()
        return PlainTextResponse("ok", headers=_PRIVATE)

    def answer(request: Request, body: bytes) -> Response:
        member = sessions.member(request.cookies)
        if not member or request.headers.get("x-pairjury-who") != sessions.who(member):
            return PlainTextResponse("Open your personal link to sign in.", 401)
        try:
            asked = cards.Request.model_validate_json(body)
        except ValidationError:
            return PlainTextResponse("This is not a request that the card makes.", 400)
        if asked.desk == "adjudicate" and not member.lead:
            return PlainTextResponse("Only a lead can adjudicate.", 403)
        return JSONResponse(sessions.study.exchange(member, asked), headers=_PRIVATE)

    async def card(request: Request) -> Response:
        if int(request.headers.get("content-length", MAX_BODY_BYTES + 1)) > MAX_BODY_BYTES:
            return PlainTextResponse("A request must state its length, of at most 4 MiB.", 413)
        try:
            body = await request.body()
        except ClientDisconnect:
            return Response(status_code=400)
        return await asyncio.wrap_future(writer.submit(answer, request, body))

    def download(request: Request) -> Response:
        member = sessions.member(request.cookies)
        if not member or not member.lead:
            return PlainTextResponse("Only a lead can download results.", 403)
        name = request.path_params["name"]
        content = downloads.content(sessions.study, name, request.query_params)
        if content is None:
            return PlainTextResponse("There is no such export.", 404)
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}", **_PRIVATE}
        return Response(content, headers=headers, media_type="application/octet-stream")

    return [
        Route("/join/{token}", join),
        Route("/crowd/{token}", partial(crowd.arrive, sessions), methods=["GET", "POST"]),
        Route("/health", health),
        Route("/api/exchange", card, methods=["POST"]),
        Route("/api/export/{name}", download),
    ]


def failed(_request: Request, error: Exception) -> Response:
    """The cause goes to whoever runs the server. It may name files, so it is not sent."""
    if isinstance(error, PairjuryError):
        logging.getLogger("pairjury").error("%s", error)
    return PlainTextResponse("The study cannot answer just now. The server's log says why.", 503)
