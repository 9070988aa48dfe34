"""`newstrail stats` and `days`."""

import sys

import click

from newstrail.cli.options import data_option, say, site_option


@click.command()
@click.option("--from", "first", metavar="DAY", required=True, help="Such as 2027-01-31, today or yesterday.")
@click.option("--to", "last", metavar="DAY", required=True, help="The last day, which counts too.")
@click.option(
    "--by", metavar="DIMENSION", multiple=True, help="Such as day, source, device, article or author."
)
@click.option(
    "--metric",
    "metrics",
    metavar="NAME",
    multiple=True,
    help="Such as readers, engaged_seconds or conversions. Without any: visits and page_views.",
)
@click.option("--where", metavar="DIMENSION=VALUE", multiple=True, help="Keep only this; != leaves it out.")
@click.option("--limit", type=click.IntRange(1, 10**9), metavar="N", help="Only the first N rows.")
@data_option
@site_option
def stats(
    first: str,
    last: str,
    by: tuple[str, ...],
    metrics: tuple[str, ...],
    where: tuple[str, ...],
    limit: int | None,
    data: str,
    site: str | None,
) -> None:
    """Print metrics by dimensions as CSV.

    Days are in the site's time zone, and a visit belongs to the day on which it began.
    """
    from newstrail_importers.tables.table_writing import write_delimited
    from newstrail_storage.stats.stats_answer import answer
    from newstrail_storage.stats.stats_question import read_question
    from newstrail_storage.store import open_store

    store = open_store(data)
    question = read_question(store.site(site), first, last, by, metrics, where, limit, store.settings.stats)
    found = answer(store, question)
    write_delimited(sys.stdout.buffer, found.rows.column_names, found.rows.to_batches())
    for note in found.notes:
        say(str(note))


@click.command()
@data_option
@click.option("--rebuild", is_flag=True, help="Build every day again from its events.")
@click.option("--scheduler", metavar="ADDRESS", help="Build on this Dask cluster, such as tcp://HOST:8786.")
def days(data: str, rebuild: bool, scheduler: str | None) -> None:
    """Build the modelled days that are out of date.

    Other commands do this as they go, so it is needed only to do the work ahead of time or elsewhere.
    """
    from newstrail.site_stats import build_days

    click.echo(f"Days built: {build_days(data, rebuild=rebuild, scheduler=scheduler):,}")
