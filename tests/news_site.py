"""A news site with subdomains under `localhost`, and a real collector whose requests can be watched."""

import json
import threading
import time
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import uvicorn
from starlette.requests import Request
from starlette.responses import Response

from newstrail_collector.collector_app import create_app
from newstrail_collector.server import LOOPBACK, listen
from newstrail_collector.spool_stream import SpoolStream
from newstrail_collector.tracker import tracker_script
from newstrail_core.settings import Settings

PATIENCE_SECONDS = 90


class NewsSite(ThreadingHTTPServer):
    """It serves its own copy of the tracker. Its host is new each time, and so are its cookies."""

    def __init__(self, folder):
        super().__init__((LOOPBACK, 0), Pages)
        self.folder, self.host = folder, f"news-{uuid.uuid4().hex[:8]}.localhost"
        self.url = self.origin("www")
        self.files = {"/clicks.js": tracker_script([self.host])}
        self.requested, self.posts, self.events = [], [], []
        self.refusal = lambda body: None
        self.cached_script = None  # stands in for the collector's own
        self.collector_port, self.collector = 0, None

    def origin(self, subdomain):
        return f"http://{subdomain}.{self.host}:{self.server_port}"

    @property
    def collector_url(self):
        return f"http://stats.{self.host}:{self.collector_port}"

    def page(self, path, body="", head="", attributes="", subdomain="www"):
        tracker = (
            f'<script defer src="/clicks.js" data-collector="{self.collector_url}" {attributes}></script>'
        )
        style = "<style>body, h1, p { margin: 0 }</style>"
        html = f"<!doctype html><meta charset=utf-8>{style}{head}{tracker}<body>{body}"
        self.files[path.partition("?")[0]] = html
        return self.origin(subdomain) + path

    def start_collector(self):
        self.app = create_app(SpoolStream(self.folder, Settings()), Settings(), [self.host])
        listener = listen(LOOPBACK, self.collector_port)
        self.collector_port = listener.getsockname()[1]
        config = uvicorn.Config(self.watch, interface="asgi3", ws="none", log_config=None, access_log=False)
        self.collector = uvicorn.Server(config)
        self.thread = threading.Thread(target=self.collector.run, args=([listener],))
        self.thread.start()

    def stop_collector(self):
        self.collector.should_exit = True
        self.thread.join()

    async def watch(self, scope, receive, send):
        """Notes each post, and each event that was acknowledged for the first time."""
        if scope.get("path") == "/clicks.js" and self.cached_script:
            return await Response(self.cached_script, media_type="text/javascript")(scope, receive, send)
        if scope.get("method") != "POST":
            return await self.app(scope, receive, send)
        body = await Request(scope, receive).body()
        status = self.refusal(body)
        self.posts.append(post := json.loads(body))
        if status:
            return await Response(None, status, {"Access-Control-Allow-Origin": "*"})(scope, receive, send)

        async def replay():
            return {"body": body}

        async def answer(message):
            if message.get("status") == 204:
                for event in post["events"]:
                    if event not in self.events:
                        self.events.append(event)
            await send(message)

        return await self.app(scope, replay, answer)

    def of(self, kind):
        return [event for event in self.events if event["type"] == kind]

    def wait_for(self, kind, count=1):
        self.wait_until(lambda: len(self.of(kind)) >= count)
        return self.of(kind)

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, (self.requested, self.events)
            time.sleep(0.02)


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.requested.append(self.path)
        self.send_response(200)
        self.send_header("Content-Type", "text/javascript" if path.endswith(".js") else "text/html")
        self.end_headers()
        self.wfile.write(self.server.files.get(path, "").encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def running_site(folder):
    with NewsSite(folder) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        site.start_collector()
        try:
            yield site
        finally:
            site.stop_collector()
            site.shutdown()


class Reader:
    """A reader at a Chromium tab whose clock moves only when told to, however slow the machine is."""

    # Counts the page's requests that are still under way.
    WATCH_FETCH = """{
        const original = fetch;
        window.underWay = 0;
        window.fetch = (...values) => (underWay++, original(...values).finally(() => underWay--));
    }"""

    def __init__(self, page):
        self.page = page
        page.context.add_init_script(self.WATCH_FETCH)
        start = time.time()
        page.clock.install(time=start - 600)
        page.clock.pause_at(start)

    def open(self, url, page=None, **options):
        (page or self.page).goto(url, **options)
        self.wait(1)

    def wait(self, seconds):
        """Lets time pass in all tabs, and then waits for the answers to their requests."""
        self.page.clock.run_for(round(seconds * 1000))
        for page in self.page.context.pages:
            while page.evaluate("window.underWay"):
                time.sleep(0.01)

    def read(self, seconds):
        for start in range(0, seconds, 4):
            self.page.keyboard.press("Shift")
            self.wait(min(4, seconds - start))

    def scroll_to(self, selector, share, scroller="document.scrollingElement"):
        """Brings the screen's lower edge to that share of the element's height."""
        self.page.evaluate(f"""{{
            const {{top, height}} = document.querySelector("{selector}").getBoundingClientRect();
            {scroller}.scrollTop += top + {share} * height - innerHeight;
        }}""")

    def leave(self):
        """As when the tab closes, but the page stays to show when its last batch has arrived."""
        self.page.evaluate("dispatchEvent(new Event('pagehide'))")
        self.wait(0)
