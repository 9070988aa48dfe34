"""Serves `clicks.js`: minified, compressed and cacheable."""

import gzip
import json
from collections.abc import Iterable
from importlib.resources import files

from fastapi import Request, Response
from xxhash import xxh3_64_hexdigest

CACHING = "public, max-age=3600, stale-while-revalidate=86400"


def tracker_script(hosts: Iterable[str]) -> str:
    """The tracker, set to share visits and consent among the subdomains of each of `hosts`."""
    built = files(__package__).joinpath("clicks.min.js").read_text(encoding="utf-8")
    sites = sorted(set(hosts), key=lambda host: (-len(host), host))
    return built.partition("\n")[2].replace("SITES", json.dumps(sites, separators=(",", ":")))


class Tracker:
    """The script of a collector that takes the events of `hosts`."""

    def __init__(self, hosts: Iterable[str]) -> None:
        self._script = tracker_script(hosts).encode()
        self._gzipped = gzip.compress(self._script, mtime=0)
        self._version = f'"{xxh3_64_hexdigest(self._script)}"'

    async def serve(self, request: Request) -> Response:
        headers = {
            "Cache-Control": CACHING,
            "ETag": f"W/{self._version}",
            "Vary": "Accept-Encoding",
            "Access-Control-Allow-Origin": "*",
            "Cross-Origin-Resource-Policy": "cross-origin",
            "X-Content-Type-Options": "nosniff",
        }
        if self._version in request.headers.get("If-None-Match", ""):
            return Response(status_code=304, headers=headers)
        body = self._script
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            body, headers["Content-Encoding"] = self._gzipped, "gzip"
        return Response(body, headers=headers, media_type="text/javascript")
