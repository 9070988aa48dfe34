"""The collector on Elastic Beanstalk: `python -m newstrail_collector.beanstalk HOST PORT`."""

import hmac
import logging
import os
import sys
from collections.abc import Sequence
from functools import partial
from typing import cast

import boto3
from msgspec.structs import replace
from starlette.responses import PlainTextResponse
from starlette.types import Receive, Scope, Send

from newstrail_collector.collector_app import CollectorApp, create_app
from newstrail_collector.intake import Intake
from newstrail_collector.kinesis import KinesisStream
from newstrail_collector.server import run_workers
from newstrail_core.deployment import GEO_DATABASE, ORIGIN_HEADER
from newstrail_core.settings import Settings, load_settings


class OnlyThroughCloudFront:
    """Whoever reached the load balancer directly could forge CloudFront's address and location headers."""

    def __init__(self, app: CollectorApp, secret: str) -> None:
        self._app = app
        self._header, self._secret = ORIGIN_HEADER.encode(), secret.encode()

    def intake_for(self, headers: Sequence[tuple[bytes, bytes]]) -> Intake | None:
        """None without the secret, so that the post is refused like any other request."""
        return self._app.intake_for(headers) if self._has_secret(headers) else None

    def _has_secret(self, headers: Sequence[tuple[bytes, bytes]]) -> bool:
        return hmac.compare_digest(dict(headers).get(self._header, b""), self._secret)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        guarded = scope["type"] == "http" and scope["path"] != "/health"
        if guarded and not self._has_secret(scope["headers"]):
            await PlainTextResponse("Use the address in the script tag.\n", 403)(scope, receive, send)
        else:
            await self._app(scope, receive, send)


def make_app(settings: Settings, origin_secret: str | None) -> CollectorApp:
    collector = replace(settings.collector, geo_database=settings.collector.geo_database and GEO_DATABASE)
    if origin_secret:
        collector = replace(collector, cdn_hops=1, geo_headers="cloudfront")
    stream = KinesisStream(os.environ["NEWSTRAIL_STREAM"], os.environ["NEWSTRAIL_TRANSIT_BUCKET"])
    hosts = [site.host for site in settings.sites] or ["localhost"]
    app = create_app(stream, replace(settings, collector=collector), hosts)
    return cast(CollectorApp, OnlyThroughCloudFront(app, origin_secret)) if origin_secret else app


def main(host: str, port: str) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    secret = None
    if arn := os.environ.get("NEWSTRAIL_ORIGIN_SECRET"):
        secret = boto3.client("secretsmanager").get_secret_value(SecretId=arn)["SecretString"]
    run_workers(
        partial(make_app, load_settings(), secret), host=host, port=int(port), workers=os.cpu_count() or 1
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
