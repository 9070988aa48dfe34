"""`newstrail serve`."""

import logging
from pathlib import Path

import click

from newstrail.cli.options import data_option, say
from newstrail_core.errors import UserError


@click.command()
@data_option
@click.option(
    "--site",
    "sites",
    multiple=True,
    metavar="HOST",
    help="A site whose pages count; repeat it for more.  [default: the settings' sites, or else localhost]",
)
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="The address to listen on.")
@click.option("--port", default=8000, type=click.IntRange(0, 65535), metavar="N", help="0 takes a free one.")
@click.option(
    "--workers", default=1, type=click.IntRange(1, 256), metavar="N", help="At most one for each core."
)
@click.option(
    "--metrics-port",
    type=click.IntRange(1, 65535),
    metavar="N",
    help="Serve Prometheus metrics on this loopback port.",
)
def serve(
    data: str, sites: tuple[str, ...], host: str, port: int, workers: int, metrics_port: int | None
) -> None:
    """Collect events from clicks.js into a data folder."""
    from newstrail import serve as pipeline
    from newstrail_core.settings import load_settings, site_name

    if data.startswith("s3://"):
        raise UserError("serve writes to a folder, since the AWS stacks run their own collector: set --data.")
    settings = load_settings()
    hosts = [*map(site_name, sites)] or [site.host for site in settings.sites] or ["localhost"]

    def announce(url: str) -> None:
        say(f"Collecting {', '.join(hosts)} into {data} at {url}")
        say(f'Add to each page: <script defer src="{url}/clicks.js"></script>')

    logging.basicConfig(format="%(asctime)s %(message)s")
    pipeline.serve(
        Path(data),
        hosts,
        settings,
        host=host,
        port=port,
        workers=workers,
        metrics_port=metrics_port,
        on_listening=announce,
    )
