"""`POST /v1/events`, in plain ASGI: FastAPI's routing and validation would cost more than all the rest."""

import asyncio
from collections.abc import Callable
from http import HTTPStatus

from starlette.types import Receive, Scope, Send

from newstrail_collector.batches import Refusal, read_batch
from newstrail_collector.commits import GroupCommit
from newstrail_collector.floods import FloodGuard
from newstrail_collector.metrics import Counters
from newstrail_collector.rate_limit import WINDOW_SECONDS, RateLimit
from newstrail_collector.senders import Senders
from newstrail_core.admission import Admission
from newstrail_core.settings.collector_settings import CollectorSettings
from newstrail_core.wire import MAX_BODY_BYTES

MAX_UPLOADING_BYTES = 32 << 20
UPLOAD_SECONDS = 20
BYTES_PER_EVENT = 1024  # a body is charged for its size too, however few events it holds

_ANY_ORIGIN = (b"access-control-allow-origin", b"*")
_ACCEPTED = {"type": "http.response.start", "status": 204, "headers": [_ANY_ORIGIN]}
_NO_BODY = {"type": "http.response.body"}
_TRY_AGAIN = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)


class Intake:
    def __init__(
        self,
        admission: Admission,
        commits: GroupCommit,
        settings: CollectorSettings,
        clock: Callable[[], float],
    ) -> None:
        self.counters = Counters()
        self.floods = FloodGuard()
        self._admission = admission
        self._commits = commits
        self._clock = clock
        self._senders = Senders(settings)
        self._rate = RateLimit(settings.events_per_second)
        self._uploading_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._accept(scope, receive)
        except Refusal as refusal:
            self.counters.count_refusal(refusal.status)
            await _refuse(send, refusal)
        else:
            await send(_ACCEPTED)
            await send(_NO_BODY)

    async def _accept(self, scope: Scope, receive: Receive) -> None:
        peer = (scope["client"] or ("",))[0]
        rate_key, flood_key, agent, client = self._senders.identify(peer, scope["headers"])
        if rate_key and not self._rate.allows(rate_key):
            raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, "This address has sent too many events.")
        body, records = b"", []
        try:
            message = await receive()
            body = message.get("body", b"")
            if message.get("more_body"):
                body = await self._read_rest(body, receive)
            if len(body) > MAX_BODY_BYTES:
                raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"Send at most {MAX_BODY_BYTES} bytes.")
            if not self._commits.has_room:
                raise _unavailable()
            records = read_batch(body, self._admission, client, round(self._clock() * 1000))
        finally:
            if rate_key:
                self._rate.charge(rate_key, max(1, len(records), len(body) // BYTES_PER_EVENT))
        if flood_key:
            records = self.floods.screen(records, flood_key, agent, self._clock())
        if records and not await self._commits.submit(records, len(body)):
            raise _unavailable()
        self.counters.count_batch(records)

    async def _read_rest(self, start: bytes, receive: Receive) -> bytes:
        """Stops once the body is too large. Slow uploads share a bounded amount of memory."""
        body = bytearray(start)
        self._uploading_bytes += len(body)
        try:
            async with asyncio.timeout(UPLOAD_SECONDS):
                while len(body) <= MAX_BODY_BYTES:
                    if self._uploading_bytes > MAX_UPLOADING_BYTES:
                        raise _unavailable()
                    message = await receive()
                    body += (chunk := message.get("body", b""))
                    self._uploading_bytes += len(chunk)
                    if not message.get("more_body"):
                        break
            return bytes(body)
        except TimeoutError:
            raise Refusal(HTTPStatus.REQUEST_TIMEOUT, "The body came too slowly.") from None
        finally:
            self._uploading_bytes -= len(body)


def _unavailable() -> Refusal:
    return Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "Events cannot be stored now: send them again later.")


async def _refuse(send: Send, refusal: Refusal) -> None:
    body = f"{refusal.message}\n".encode()
    headers = [_ANY_ORIGIN, (b"content-type", b"text/plain"), (b"content-length", b"%d" % len(body))]
    if refusal.status in _TRY_AGAIN:
        headers.append((b"retry-after", b"%d" % WINDOW_SECONDS))
    await send({"type": "http.response.start", "status": refusal.status.value, "headers": headers})
    await send({"type": "http.response.body", "body": body})
