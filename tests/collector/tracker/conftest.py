import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from fastapi.testclient import TestClient

from newstrail_collector.collector_app import create_app
from newstrail_core.admission import Admission, Client
from newstrail_core.settings import Settings
from tests.browser import browser, page  # noqa: F401

SCRIPT = TestClient(create_app(None, Settings(), [])).get("/clicks.js").text


class Site(ThreadingHTTPServer):
    """A news site on localhost that also notes what its tracker posts."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://localhost:{self.server_port}"
        self.files = {"/clicks.js": SCRIPT}
        self.requested, self.posts, self.events = [], [], []
        self.answer = lambda body: 204

    def page(self, path, body="", head="", attributes=""):
        tracker = f'<script defer src="/clicks.js" {attributes}></script>'
        self.files[path.partition("?")[0]] = f"<!doctype html><meta charset=utf-8>{head}{tracker}<body>{body}"
        return self.url + path

    def of(self, kind):
        return [event for event in self.events if event["type"] == kind]

    def wait_for(self, kind, count=1):
        self.wait_until(lambda: len(self.of(kind)) >= count)
        return self.of(kind)

    def wait_until(self, condition):
        deadline = time.monotonic() + 45
        while not condition():
            assert time.monotonic() < deadline, (self.requested, self.events)
            time.sleep(0.02)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.requested.append(self.path)
        self.send_response(200)
        self.send_header("Content-Type", "text/javascript" if path.endswith(".js") else "text/html")
        self.end_headers()
        self.wfile.write(self.server.files.get(path, "").encode())

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.answer(body)
        if status == 204:
            self.server.events += json.loads(body)["events"]
        self.server.posts.append(json.loads(body))
        self.send_response(status)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site():
    """Fails the test if the collector would reject any event that was posted."""
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()
    admission = Admission(Settings(), ["localhost"])
    for event in server.events:
        assert admission.admit(json.dumps(event).encode(), Client(), 0).detail is None
