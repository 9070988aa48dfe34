"""`newstrail study`"""

from pathlib import Path

import click

from newstrail.cli.options import InputFile, data_option, say, seed_option, site_option
from newstrail_core.errors import UserError

_TABLE4_SHOWN = ["embedding", "month", "share", "size_rank", "recurrences", "recurring_months", "clusters"]


@click.command()
@click.argument("visits", type=InputFile, required=False)
@data_option
@site_option
@click.option("--channel", metavar="NAME", help="Only this channel's stored visits.")
@click.option("--source", metavar="NAME", help="Only this source's stored visits, such as twitter.")
@click.option(
    "--out",
    default="study",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for tables and figures. Run again with the same one to resume.",
)
@click.option("--sample", default=5000, metavar="N", help="Visits in a sample.")
@click.option("--samples", default=4, type=click.IntRange(1, 100), help="Samples of each kind, a month.")
@click.option(
    "--sizes", default=6, type=click.IntRange(0, 100), help="Sample sizes to search; the paper tried 26."
)
@click.option(
    "--embedding",
    "embeddings",
    multiple=True,
    type=click.Choice(["UMAP", "N2D-2d", "N2D-10d"], case_sensitive=False),
    help="Repeats.  [default: all]",
)
@click.option("--stratify-by", metavar="COLUMN", help="[default: lead_category or category]")
@click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Local processes.  [default: one a core]"
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, not on local cores.")
@seed_option
def study(
    visits: Path | None,
    data: str,
    site: str | None,
    channel: str | None,
    source: str | None,
    out: Path,
    sample: int,
    samples: int,
    sizes: int,
    embeddings: tuple[str, ...],
    stratify_by: str | None,
    workers: int | None,
    scheduler: str | None,
    seed: int,
) -> None:
    """Compare the paper's embeddings and approaches, month by month.

    VISITS is a table with a `month` column. Without it, the study reads the visits in --data.
    """
    from newstrail.study import Design, run_study, stored_visits
    from newstrail_importers.tables import read_table

    design = Design(sample, samples, sizes, embeddings or Design.embeddings, stratify_by, seed)
    if visits is None:
        rows = stored_visits(data, site=site, channel=channel, source=source, seed=seed)
    elif site or channel or source:
        raise UserError("--site, --channel and --source choose among stored visits: drop them, or the file.")
    else:
        rows = read_table(visits, required=["month"], text=["month"])
    result = run_study(rows, out, design, workers=workers, scheduler=scheduler, progress=say)
    click.echo(result.tables["ranking"].to_string(index=False, float_format="{:.2f}".format))
    for month, size in result.sufficient_sizes().items():
        click.echo(f"{month}: a sample of {size:,} agrees with the other sizes about as well as any.")
    if "table4" in result.tables:
        click.echo("Each month's cluster that recurs most often in other months:")
        click.echo(
            result.tables["table4"][_TABLE4_SHOWN].to_string(index=False, float_format="{:.2f}".format)
        )
    say(f"Tables and figures are in {out}.")
