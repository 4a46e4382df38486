"""Who is asking, and what every request must pass before it reaches a route or a page."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from annotate.model.vocabulary import Member
from annotate.study import Study
from annotate.web.limits import RateLimit

COOKIE_SECONDS = 180 * 24 * 3600
_HEADERS = {
    # Should anything slip past the sanitiser, the browser still fetches nothing from elsewhere.
    "Content-Security-Policy": "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_OPEN_TO_ALL = ("/_stcore/health", "/_stcore/host-config", "/_stcore/stream")


class Sessions:
    """Signs people in to one study."""

    def __init__(self, study: Study, url: str | None = None) -> None:
        """`url` is the app's public address, where a proxy stands before it."""
        self.study, self.url = study, urlsplit(url or "")
        self._id = study.id()
        self.cookie = f"pairjury-{self._id}"
        self.admitted: set[str] = set()  # for the rate limit only: a made-up cookie earns nothing

    def member(self, cookies: Mapping[str, str]) -> Member | None:
        """Asked of the database every time, so that a revoked link stops at once."""
        if member := self.study.sign_in(token := cookies.get(self.cookie, "")):
            self.admitted.add(token)
        return member

    def admit(self, request: HTTPConnection, token: str) -> Response:
        """Set the cookie, and go on to the app from a route one level below it."""
        response = RedirectResponse("../", 303, {"Cache-Control": "no-store"})
        return self.remember(request, response, self.cookie, token)

    def remember(
        self, request: HTTPConnection, response: Response, name: str, value: str
    ) -> Response:
        # Lax, since a strict cookie is withheld when the link is opened from webmail or a chat.
        response.set_cookie(
            name,
            value,
            COOKIE_SECONDS,
            path=self.url.path.rstrip("/") or "/",
            httponly=True,
            samesite="lax",
            secure="https" in (request.url.scheme, self.url.scheme),
        )
        return response

    def who(self, member: Member) -> str:
        """Whose outbox a label is from, where people or studies share a browser."""
        return f"{self._id}-{member.id}"


class Guard:
    """Refuses floods, and writes and websockets from other origins, and keeps Streamlit's own
    routes for leads. Streamlit sees no websocket's origin, or it might look up our outside address.
    """

    def __init__(self, app: ASGIApp, sessions: Sessions) -> None:
        self.app, self.sessions = app, sessions
        # A whole class or crowd may share one address; people at the card are counted by cookie.
        self._by_address, self._by_cookie = RateLimit(50, 2000), RateLimit(100, 500)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "lifespan" or not (
            refusal := await self._refusal(HTTPConnection(scope))
        ):
            await self.app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await refusal(scope, receive, send_with_headers)

    async def _refusal(self, request: HTTPConnection) -> Response | None:
        path, origin = request.scope["path"], request.headers.get("origin")
        ours = (request.headers.get("host"), self.sessions.url.netloc or None)
        writes = request.scope.get("method") not in ("GET", "HEAD")
        if writes and origin is not None and origin.partition("://")[2] not in ours:
            return PlainTextResponse("Not allowed from another site.", 403)
        if request.scope["type"] == "websocket":
            del MutableHeaders(scope=request.scope)["origin"]
        if not path.startswith("/static/") and not self._within_rate(request):
            return PlainTextResponse("Too many requests. Wait a moment.", 429, {"Retry-After": "1"})
        if path.startswith(("/_stcore/", "/media/")) and path not in _OPEN_TO_ALL:
            member = await run_in_threadpool(self.sessions.member, request.cookies)
            if not (member and member.lead):
                return PlainTextResponse("Only a lead may use this.", 403)
        return None

    def _within_rate(self, request: HTTPConnection) -> bool:
        cookie = request.cookies.get(self.sessions.cookie, "")
        if cookie in self.sessions.admitted:
            return self._by_cookie.allows(cookie)
        return self._by_address.allows(request.client.host if request.client else "")
