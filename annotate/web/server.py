"""Run the app under uvicorn, with Streamlit's unsafe and slow defaults changed."""

import logging
import os
import socket
from collections.abc import Callable

import streamlit as st
import uvicorn
from starlette.middleware import Middleware
from streamlit.web import bootstrap

from annotate.model.errors import Option, PairjuryError
from annotate.study import Study
from annotate.web import app, routes, upkeep
from annotate.web.access import Guard, Sessions

_STREAMLIT = {
    "browser.gatherUsageStats": False,
    "client.disableDataExport": True,  # its CSV files would let a note run as a formula
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",
    "global.developmentMode": False,
    "logger.enableRich": False,
    "logger.level": "warning",
    "runner.postScriptGC": False,
    "server.baseUrlPath": "",
    "server.enableAgentApi": False,
    "server.enableStaticServing": False,
    "server.fileWatcherType": "none",
    "server.headless": True,
    "server.maxUploadSize": 1024,
    "theme.baseRadius": "0.5rem",
    "theme.headingFontSizes": ["1.875rem", "1.375rem", "1.125rem"],
    "theme.headingFontWeights": [600, 600, 600],
    "theme.metricValueFontSize": "1.75rem",
    "theme.light.primaryColor": "#2f62c9",
    "theme.light.secondaryBackgroundColor": "#f3f5f8",
    "theme.light.textColor": "#1f2630",
    "theme.dark.primaryColor": "#4274d8",
    "theme.dark.backgroundColor": "#14171d",
    "theme.dark.secondaryBackgroundColor": "#1f242d",
    "theme.dark.textColor": "#e4e7ec",
}


def serve(
    study: Study, host: str, port: int, url: str | None, ready: Callable[[str], None]
) -> None:
    """Serve until interrupted. `ready` gets the address as soon as the port is ours."""
    listener = _listen(host, port)
    bootstrap.load_config_options(_STREAMLIT)
    sessions = Sessions(study, url)

    def main() -> None:
        app.page(sessions)

    asgi = st.App(
        main,
        routes=routes.routes(sessions),
        on_script_error=app.failed,
        middleware=[Middleware(Guard, sessions=sessions)],
        exception_handlers={PairjuryError: routes.failed, Exception: routes.failed},
    )
    server = uvicorn.Server(uvicorn.Config(asgi, log_level="warning", timeout_graceful_shutdown=3))
    # Sign-in links hold tokens. Streamlit gives this logger a handler, whatever uvicorn is told.
    logging.getLogger("uvicorn.access").disabled = True
    name = socket.gethostname() if host in ("0.0.0.0", "::") else host
    url = url or f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
    study.served_at(url)
    ready(url)
    with upkeep.keeping_up(study):
        server.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise PairjuryError(
            t"Cannot listen on {host}, port {port}: {cause}. "
            t"Choose another {Option('port')} or {Option('host')}."
        ) from None
    # Accepted sockets inherit this. Without it, each reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
