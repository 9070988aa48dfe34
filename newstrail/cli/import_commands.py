"""`newstrail import`: events and articles, and taking an import back."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import click

from newstrail.cli.import_articles_command import articles
from newstrail.cli.import_options import listed, print_counts, print_json, settings_with, source_options
from newstrail.cli.options import data_option, dry_run_option, say


@click.group("import", commands=[articles])
def import_() -> None:
    """Bring in events and articles from elsewhere."""


@import_.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@source_options
def events(
    files: Sequence[Path],
    data: str,
    site: str | None,
    columns: dict[str, str],
    as_json: bool,
    **times: str | None,
) -> None:
    """Import logs, tables or exports of events.

    Reads Apache, nginx, CloudFront and Cloudflare logs; CSV, JSON Lines and Parquet; and the exports of
    Snowplow and GA4. Files may be compressed, and a folder stands for its files. Name all logs of a period
    at once, so that visits continue from one file to the next. Importing twice changes nothing.
    """
    from newstrail_importers.events import import_events

    done = import_events(
        files, data=data, site=site, settings=settings_with(**times), columns=columns, progress=say
    )
    for note in done.notes:
        say(note)
    if as_json:
        print_json(done)
        return
    ledger = done.ledger
    counts = {"read": ledger.accepted + sum(done.skipped.values()), "stored": ledger.stored}
    rest = {
        "pending": ledger.pending,
        "duplicate": ledger.duplicate,
        "erased": ledger.erased,
        "expired": ledger.expired,
    }
    counts |= {name: count for name, count in rest.items() if count}
    print_counts(counts, rejected=dict(sorted(ledger.rejected.items())), skipped=done.skipped)
    say(
        f"`newstrail import undo {done.import_id}` takes this back." if done.import_id else "Nothing was new."
    )


@import_.command("list")
@data_option
def list_(data: str) -> None:
    """List the imports of events, oldest first."""
    from newstrail_storage.store import open_store

    for entry in open_store(data).catalog().imports:
        moment = datetime.fromtimestamp(entry.imported_at / 1000, UTC)
        click.echo(f"{entry.id}  {moment:%Y-%m-%d %H:%M} UTC  {listed(entry.files, 3)}")


@import_.command()
@click.argument("import_id", metavar="ID")
@data_option
@dry_run_option
def undo(import_id: str, data: str, dry_run: bool) -> None:
    """Remove the events and rejects that one import added."""
    from newstrail_storage.store import open_store

    click.echo(open_store(data).undo_import(import_id, dry_run).describe(dry_run))
    if not dry_run:
        say("Run `newstrail analyze` again for the periods that they were in.")
