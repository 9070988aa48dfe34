"""`newstrail import`: events and articles, and taking an import back."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from newstrail.cli.options import data_option, dry_run_option, json_option, say

if TYPE_CHECKING:
    from newstrail_core.settings import Settings


def _mapping(context: click.Context, option: click.Parameter, pairs: Sequence[str]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it as url=page_address.")
    return dict(pair.split("=", 1) for pair in pairs)


def _source_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        json_option,
        click.option("--date-order", type=click.Choice(["day-first", "month-first"]), help="For 01/02/2024."),
        click.option("--time-zone", metavar="ZONE", help="Of times that name none, such as Europe/Istanbul."),
        click.option(
            "--column",
            "columns",
            multiple=True,
            callback=_mapping,
            metavar="OURS=YOURS",
            help="Your name for a column. Repeats.",
        ),
        click.option("--site", metavar="HOST", help="The site that they belong to."),
        data_option,
    ):
        command = option(command)
    return command


def _settings(**given: Any) -> "Settings":
    from msgspec.structs import replace

    from newstrail_core.errors import UserError
    from newstrail_core.settings import load_settings

    settings = load_settings()
    try:
        imports = replace(settings.imports, **{name: value for name, value in given.items() if value})
    except ValueError as error:
        raise UserError(f"{error}: correct --time-zone.") from None
    return replace(settings, imports=imports)


def _print_counts(counts: Mapping[str, int], **groups: Mapping[str, int]) -> None:
    rows = list(counts.items())
    for name, parts in groups.items():
        rows += [(name, sum(parts.values())), *((f"  {part}", count) for part, count in parts.items())]
    for name, count in rows:
        click.echo(f"{name:<28}{count:>12,}")


def _print_json(result: object) -> None:
    import msgspec

    click.echo(msgspec.json.encode(result))


@click.group("import")
def import_() -> None:
    """Bring in events and articles from elsewhere."""


@import_.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@_source_options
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
        files, data=data, site=site, settings=_settings(**times), columns=columns, progress=say
    )
    for note in done.notes:
        say(note)
    if as_json:
        _print_json(done)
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
    _print_counts(counts, rejected=dict(sorted(ledger.rejected.items())), skipped=done.skipped)
    say(
        f"`newstrail import undo {done.import_id}` takes this back." if done.import_id else "Nothing was new."
    )


@import_.command()
@click.argument("sources", nargs=-1, required=True)
@_source_options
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

    settings = _settings(**times)
    done = import_articles(
        sources, data=data, site=site, settings=settings, columns=columns, from_start=from_start, progress=say
    )
    if as_json:
        _print_json(done)
        return
    _print_counts(
        {"added": done.added, "replaced": done.replaced, "unchanged": done.unchanged}, skipped=done.skipped
    )
    if done.teasers:
        say(f"{done.teasers:,} are only a paywall's teaser, and have `teaser` set.")


@import_.command("list")
@data_option
def list_(data: str) -> None:
    """List the imports of events, oldest first."""
    from newstrail_storage.store import open_store

    for entry in open_store(data).catalog().imports:
        more = f" and {len(entry.files) - 3:,} more" if len(entry.files) > 3 else ""
        moment = datetime.fromtimestamp(entry.imported_at / 1000, UTC)
        click.echo(f"{entry.id}  {moment:%Y-%m-%d %H:%M} UTC  {', '.join(entry.files[:3])}{more}")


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
