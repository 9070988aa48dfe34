"""`newstrail analyze`."""

from typing import Literal

import click

from newstrail.cli.options import data_option, say, seed_option, site_option


@click.command()
@click.argument("period")
@data_option
@site_option
@click.option("--channel", help="Only visits from this channel, such as social, search or nonsocial.")
@click.option("--source", help="Only visits from this source, such as twitter.")
@click.option(
    "--method",
    type=click.Choice(["default", "paper"]),
    default="default",
    help="How segments are found: the stable default, or the paper's UMAP ensemble.",
)
@click.option("--refit", is_flag=True, help="Draw new segments and audiences, and keep those from now on.")
@seed_option
@click.option("--remote", is_flag=True, help="Run on AWS Batch, and print a link to the report.")
def analyze(
    period: str,
    data: str,
    site: str | None,
    channel: str | None,
    source: str | None,
    method: Literal["default", "paper"],
    refit: bool,
    seed: int,
    remote: bool,
) -> None:
    """Analyse a month or week, and refresh the report.

    PERIOD is like 2027-01, 2027-W01, last-month or last-week.
    """
    if remote:
        from newstrail.remote import analyze_remote

        click.echo(analyze_remote(period, data, site, channel, source, method, seed, say, refit))
        return
    from newstrail import job

    job.analyze(
        period,
        data,
        site=site,
        channel=channel,
        source=source,
        method=method,
        seed=seed,
        refit=refit,
        progress=say,
    )
    click.echo(f"{data.rstrip('/')}/report.html")
