"""Keeps other web pages from reading the dashboard or acting through it."""

from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse

LOOPBACK = ("127.0.0.1", "localhost")
ACTION_HEADER = "X-Newstrail"
"""Another origin cannot set it without a preflight, which is never granted."""
HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


async def guard(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
    refusal = _refusal(request)
    response = PlainTextResponse(refusal, 403) if refusal else await call_next(request)
    response.headers.update(HEADERS)
    return response


def _refusal(request: Request) -> str | None:
    headers = request.headers
    # A page that has rebound its own name to this address still sends that name.
    if headers.get("host", "").partition(":")[0].lower() not in LOOPBACK:
        return "Open the dashboard as 127.0.0.1 or localhost. A proxy must send that as the Host header."
    foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if request.method == "GET":
        allowed = not foreign or headers.get("sec-fetch-dest") == "document"  # following a link is harmless
    else:
        allowed = not foreign and ACTION_HEADER in headers
    return None if allowed else "Other web pages may not use the dashboard."
