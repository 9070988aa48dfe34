"""`newstrail import articles`."""

from collections.abc import Sequence

import click

from newstrail.cli.import_options import (
    print_counts,
    print_json,
    print_understanding,
    settings_with,
    source_options,
)
from newstrail.cli.options import dry_run_option, say


@click.command()
@click.argument("sources", nargs=-1, required=True)
@source_options
@dry_run_option
@click.option("--all", "from_start", is_flag=True, help="Read a database or feed from its start again.")
def articles(
    sources: Sequence[str],
    data: str,
    site: str | None,
    columns: dict[str, str],
    as_json: bool,
    from_start: bool,
    dry_run: bool,
    **times: str | None,
) -> None:
    """Import articles. A corrected one replaces the old.

    A source is a CSV, JSON or Parquet file, an export of WordPress, Ghost or Arc XP, saved HTML pages or
    a folder of them, mongodb://HOST/DATABASE.COLLECTION, or the address of a WordPress site or of a feed.
    """
    from newstrail_importers.articles import import_articles

    settings = settings_with(**times)
    done = import_articles(
        sources,
        data=data,
        site=site,
        settings=settings,
        columns=columns,
        from_start=from_start,
        dry_run=dry_run,
        progress=say,
    )
    for host, names in done.id_parameters.items():
        say(
            f"The articles of {host} are named by the parameter {' or '.join(names)}: add it to the site's "
            "`article_id_parameters` in the settings, so that events find them."
        )
    if as_json:
        print_json(done)
        return
    print_understanding(done.understood, dry_run=dry_run)
    stored = {"added": done.added, "replaced": done.replaced, "unchanged": done.unchanged}
    print_counts({"read": done.read} if dry_run else stored, skipped=done.skipped)
    if done.teasers:
        say(f"{done.teasers:,} are only a paywall's teaser, and have `teaser` set.")
    if dry_run:
        say("This was a dry run: nothing was stored.")
