"""Takes a post of events that arrives in one piece straight from the socket, as most do.

An ASGI task and its messages cost more than admitting an event. Any other request, and any post that comes
in pieces, goes to uvicorn untouched and reaches the same `Intake` through the app.
"""

import asyncio
from functools import partial
from typing import Any, cast

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from newstrail_collector.batches import Refusal
from newstrail_collector.collector_app import EVENTS_PATH, CollectorApp
from newstrail_collector.intake import Answer
from newstrail_core.records import Record

_REQUEST_LINE = f"POST {EVENTS_PATH} HTTP/1.1\r\n".encode()


class _WholePost:
    """Gathers a request from the parser's callbacks."""

    def __init__(self) -> None:
        self._parser = httptools.HttpRequestParser(self)
        self.headers: list[tuple[bytes, bytes]] = []
        self.body = b""
        self._begun = self._completed = 0

    def read(self, data: bytes) -> bool:
        """Whether the bytes are exactly one request, after which the connection stays open."""
        self.headers, self.body, self._begun, self._completed = [], b"", 0, 0
        try:
            self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade):
            self._completed = 0
        if self._begun == self._completed == 1:
            return True
        self._parser = httptools.HttpRequestParser(self)
        return False

    def on_message_begin(self) -> None:
        self._begun += 1

    def on_header(self, name: bytes, value: bytes) -> None:
        self.headers.append((name.lower(), value.rstrip()))

    def on_body(self, body: bytes) -> None:
        self.body += body

    def on_message_complete(self) -> None:
        self._completed += self._parser.should_keep_alive()


class DirectPosts(HttpToolsProtocol):
    """uvicorn's protocol for one connection, with that short cut in front."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._app = cast(CollectorApp, self.config.app)
        self._intake = self._app.intake
        self._post = _WholePost()
        self._inside_request = self._answer_due = self._closing = False
        self._held = b""

    def data_received(self, data: bytes) -> None:
        if self._answer_due:  # answers must keep the order of the requests
            self._held += data
            self.flow.pause_reading()
        elif self._is_whole_post(data) and self._app.lets_in(self._post.headers):
            self._unset_keepalive_if_required()
            self._take(self._post.headers, self._post.body)
        else:
            super().data_received(data)

    def on_message_begin(self) -> None:
        self._inside_request = True
        super().on_message_begin()

    def on_message_complete(self) -> None:
        self._inside_request = False
        super().on_message_complete()

    def shutdown(self) -> None:
        if self._answer_due:
            self._closing = True
        else:
            super().shutdown()

    def _is_whole_post(self, data: bytes) -> bool:
        return data.startswith(_REQUEST_LINE) and self._is_idle() and self._post.read(data)

    def _is_idle(self) -> bool:
        answered = self.cycle is None or self.cycle.response_complete
        return answered and not self._inside_request and not self.flow.write_paused

    def _take(self, headers: list[tuple[bytes, bytes]], body: bytes) -> None:
        try:
            sender = self._intake.identify(self.client[0] if self.client else "", headers)
            records, durable = self._intake.submit(sender, body)
        except Refusal as refusal:
            self._send(self._intake.refuse(refusal))
        else:
            self._answer_due = True
            durable.add_done_callback(partial(self._conclude, records))

    def _conclude(self, records: list[Record], durable: asyncio.Future[bool]) -> None:
        self._answer_due = False
        self._send(self._intake.conclude(records, durable=durable.result()))
        held, self._held = self._held, b""
        if held and not self.transport.is_closing():
            self.data_received(held)

    def _send(self, answer: Answer) -> None:
        if not self.transport.is_closing():
            self.transport.write(answer.as_http)
        if self._closing:
            self.transport.close()
        self.on_response_complete()
