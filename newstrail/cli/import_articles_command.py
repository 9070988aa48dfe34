"""`newstrail import articles`."""

from collections.abc import Sequence

import click

from newstrail.cli.import_options import print_counts, print_json, settings_with, source_options
from newstrail.cli.options import say


@click.command()
@click.argument("sources", nargs=-1, required=True)
@source_options
@click.option("--all", "from_start", is_flag=True, help="Read a database or feed from its start again.")
def articles(
    sources: Sequence[str],
    data: str,
    site: str | None,
    columns: dict[str, str],
    as_json: bool,
    from_start: bool,
    **times: str | None,
) -> None:
    """Import articles. A corrected one replaces the old.

    A source is a CSV, JSON Lines or Parquet file, saved HTML pages or a folder of them,
    mongodb://HOST/DATABASE.COLLECTION, or the address of a WordPress site or of an RSS or Atom feed.
    """
    from newstrail_importers.articles import import_articles

    settings = settings_with(**times)
    done = import_articles(
        sources, data=data, site=site, settings=settings, columns=columns, from_start=from_start, progress=say
    )
    if as_json:
        print_json(done)
        return
    print_counts(
        {"added": done.added, "replaced": done.replaced, "unchanged": done.unchanged}, skipped=done.skipped
    )
    if done.teasers:
        say(f"{done.teasers:,} are only a paywall's teaser, and have `teaser` set.")
