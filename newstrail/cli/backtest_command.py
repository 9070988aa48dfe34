"""`newstrail backtest`."""

from __future__ import annotations

import json
import runpy
from inspect import isabstract, signature
from pathlib import Path
from typing import TYPE_CHECKING

import click

from newstrail.cli.options import InputFile, OutputFile, data_option, say, seed_option, site_option
from newstrail_core.errors import UserError

if TYPE_CHECKING:
    from newstrail_analytics.recommenders.recommender import Recommender


@click.command()
@click.argument("period")
@click.option(
    "--recommender",
    "files",
    type=InputFile,
    multiple=True,
    help="A Python file of yours. Each subclass of newstrail.Recommender in it is tested too.",
)
@click.option("--rerank", metavar="NAME", help="Whose dial to turn.  [default: the best by MRR]")
@click.option("--chart", type=OutputFile, help="Draw hit rate against Fragmentation in this SVG file.")
@click.option(
    "--moments", type=click.IntRange(1), metavar="N", help="Ask about at most N views.  [default: 10,000]"
)
@click.option(
    "--json", "as_json", is_flag=True, help="Print a JSON list, with an object for each recommender."
)
@data_option
@site_option
@seed_option
def backtest(
    period: str,
    files: tuple[Path, ...],
    rerank: str | None,
    chart: Path | None,
    moments: int | None,
    as_json: bool,
    data: str,
    site: str | None,
    seed: int,
) -> None:
    """Try recommenders on past traffic: what each gains, and what it splits.

    PERIOD is like 2027-01, 2027-W01, last-month or last-week.
    """
    from newstrail import site_backtest
    from newstrail_analytics.diversity.terminal_text import in_words
    from newstrail_analytics.recommenders.backtest_text import describe_backtest
    from newstrail_analytics.recommenders.backtesting import MOMENTS

    if chart and chart.suffix.lower() != ".svg":
        raise UserError(f"The chart is drawn as SVG: name it {chart.with_suffix('.svg')}.")
    result = site_backtest.backtest(
        period,
        data,
        site=site,
        recommenders=_load(files),
        rerank=rerank,
        moments=moments or MOMENTS,
        seed=seed,
    )
    click.echo(json.dumps(in_words(result.scores), indent=2) if as_json else describe_backtest(result))
    for note in result.notes:
        say(str(note))
    if chart:
        from newstrail_web.charts.dial_chart import draw_dial

        chart.write_text(draw_dial(result), encoding="utf-8")


def _load(files: tuple[Path, ...]) -> dict[str, Recommender]:
    loaded: dict[str, Recommender] = {}
    for file in files:
        for kind in _recommender_classes(file):
            name = kind.__name__
            if name in loaded:
                raise UserError(f"Two recommenders are called {name}: rename one.")
            try:
                signature(kind).bind()
            except TypeError:
                raise UserError(f"{name} in {file} needs arguments: give each a default.") from None
            loaded[name] = kind()
    return loaded


def _recommender_classes(file: Path) -> list[type[Recommender]]:
    from newstrail_analytics.recommenders.recommender import Recommender

    try:
        defined = runpy.run_path(str(file)) if file.suffix == ".py" else {}
    except (SyntaxError, ImportError) as error:
        raise UserError(f"{file} cannot be loaded ({error}): correct it.") from None
    classes = [each for each in defined.values() if isinstance(each, type) and issubclass(each, Recommender)]
    if own := [each for each in classes if each.__module__ == defined["__name__"] and not isabstract(each)]:
        return own
    raise UserError(
        f"{file} has no recommender: name a .py file with a subclass of newstrail.Recommender that "
        "defines `recommend`."
    )
