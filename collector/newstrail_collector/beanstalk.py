"""The collector on Elastic Beanstalk: `python -m newstrail_collector.beanstalk HOST PORT`."""

import logging
import os
import sys
from functools import partial

import boto3
from msgspec.structs import replace

from newstrail_collector.collector_app import CollectorApp, create_app
from newstrail_collector.kinesis import KinesisStream
from newstrail_collector.server import run_workers
from newstrail_core.deployment import GEO_DATABASE
from newstrail_core.settings import Settings, load_settings


def make_app(settings: Settings, origin_secret: str | None) -> CollectorApp:
    collector = replace(settings.collector, geo_database=settings.collector.geo_database and GEO_DATABASE)
    if origin_secret:
        collector = replace(collector, cdn_hops=1, geo_headers="cloudfront")
    stream = KinesisStream(os.environ["NEWSTRAIL_STREAM"], os.environ["NEWSTRAIL_TRANSIT_BUCKET"])
    hosts = [site.host for site in settings.sites] or ["localhost"]
    app = create_app(stream, replace(settings, collector=collector), hosts)
    app.origin_secret = origin_secret.encode() if origin_secret else None
    return app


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
