"""`newstrail report` and `newstrail dashboard`."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from newstrail.cli.options import OutputFile, data_option, say, site_option
from newstrail_core.errors import UserError
from newstrail_core.progress import Progress


@click.command()
@data_option
@site_option
@click.option("--period", metavar="PERIOD", help="The period to open on.  [default: the last analysed]")
@click.option("--out", type=OutputFile, help="The file to write.  [default: report.html in the data folder]")
def report(data: str, site: str | None, period: str | None, out: Path | None) -> None:
    """Write the analysed periods as one self-contained HTML file."""
    from newstrail_storage.store import open_store
    from newstrail_web.report.reporting import REPORT, write_report

    store = open_store(data)
    write_report(store, out, site, period)
    click.echo(out or f"{store.objects.location}/{REPORT}")


@click.command()
@data_option
@site_option
@click.option("--port", default=8090, type=click.IntRange(0, 65535), metavar="N", help="On 127.0.0.1.")
def dashboard(data: str, site: str | None, port: int) -> None:
    """Explore traffic, articles and readers in a browser."""
    import socket

    import uvicorn

    from newstrail_importers.tables.table_writing import write_delimited
    from newstrail_storage.store import open_store
    from newstrail_web.dashboard.dashboard_app import create_app

    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise UserError(
            f"Port {port} cannot be used ({os.strerror(error.errno or 0)}): set another --port."
        ) from None
    app = create_app(open_store(data, create=True), partial(_analyze, data=data), write_delimited, site)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    say(f"The dashboard is at http://127.0.0.1:{listener.getsockname()[1]}/")
    with listener, suppress(KeyboardInterrupt):
        server.run([listener])


def _analyze(period: str, data: str, site: str, progress: Callable[[Progress], None]) -> None:
    """For the dashboard's button. On AWS, the work is done on Batch."""
    if data.startswith("s3://"):
        from newstrail.remote import analyze_remote

        analyze_remote(period, data, site, progress=lambda message: progress(Progress(message)))
    else:
        from newstrail.job import analyze

        analyze(period, data, site=site, progress=progress)
