"""`newstrail demo`."""

import shlex

import click

from newstrail.cli.options import data_option, say, seed_option


@click.command()
@data_option
@click.option("--months", default=4, type=click.IntRange(1, 12), help="How many months to simulate.")
@click.option("--visits", default=10_000, type=click.IntRange(100, 100_000), help="Visits in a month.")
@seed_option
def demo(data: str, months: int, visits: int, seed: int) -> None:
    """Simulate a news site, analyse it, and write the report."""
    from newstrail.demo.demo_run import run_demo

    click.echo(run_demo(data, months=months, visits_per_month=visits, seed=seed, progress=say))
    say(f"Open that file in a browser, or explore with `newstrail dashboard --data {shlex.quote(data)}`.")
