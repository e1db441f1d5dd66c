"""Serves the page to this computer alone.

Other sites can make a browser send requests here, and other users of the computer can reach the port. So
every request must name this host, come from this page, and carry the secret that is in the page's address.
"""

from __future__ import annotations

import logging
import mimetypes
import secrets
import socket

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

from rulenerc.diagnostics import RulenercError, error
from rulenerc.studio.api import BackgroundApi, StudioApi
from rulenerc.studio.disk import ChangedOnDiskError, in_one_line
from rulenerc.studio.session import StudioSession
from rulenerc.studio.views.result_view import Json

HOST = "127.0.0.1"
SECRET_HEADER = "X-Studio-Secret"
_MAX_REQUEST_BYTES = 64 << 20
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    # The editor writes its own style sheet into the page.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def make_app(session: StudioSession, secret: str) -> Flask:
    """Return the application. Each public method of `StudioApi` and `BackgroundApi` is served at `/api/NAME`."""
    # Windows takes these from its registry, where scripts are often "text/plain", and a browser refuses to run those.
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app, api, background = Flask(__name__, static_url_path=""), StudioApi(session), BackgroundApi(session)
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=_MAX_REQUEST_BYTES)

    @app.before_request
    def check_origin_and_secret() -> None:
        origin = f"http://{request.host}"
        if request.headers.get("Origin", origin) != origin:
            abort(403, "The studio answers only its own page.")
        given = request.headers.get(SECRET_HEADER, "")
        if request.method == "POST" and not secrets.compare_digest(given.encode(), secret.encode()):
            abort(403, "Open the address that `rulenerc studio` printed, with all that follows the #.")

    @app.after_request
    def add_security_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.post("/api/<name>")
    def answer(name: str) -> Json:
        handlers, lock = (background, session.background) if name in vars(BackgroundApi) else (api, session.lock)
        if name.startswith("_") or name not in vars(type(handlers)):
            abort(404)
        with lock:
            answered: Json = getattr(handlers, name)(**request.get_json())
        return answered

    @app.errorhandler(RulenercError)
    def refusal(raised: RulenercError) -> tuple[Json, int]:
        return {"error": in_one_line(raised)}, 409 if isinstance(raised, ChangedOnDiskError) else 422

    @app.errorhandler(HTTPException)
    def failure(raised: HTTPException) -> tuple[Json, int]:
        return {"error": raised.description}, raised.code or 500

    return app


def listen(session: StudioSession, port: int) -> tuple[BaseWSGIServer, str]:
    """Return a server that has yet to `serve_forever`, and its page's address. Port 0 is any free one."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    secret = secrets.token_urlsafe(24)
    try:
        listener = socket.create_server((HOST, port))
    except OSError as failure:
        raise error(f"cannot listen on port {port}", hint="choose another, or leave out --port") from failure
    with listener:
        server = make_server(HOST, port, make_app(session, secret), threaded=True, fd=listener.fileno())
        return server, f"http://{HOST}:{listener.getsockname()[1]}/#{secret}"
