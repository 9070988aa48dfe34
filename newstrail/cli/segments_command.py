"""`newstrail segments`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from newstrail.cli.options import InputFile, OutputFile, say, seed_option
from newstrail_core.errors import UserError

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd


@click.command()
@click.argument("fit", type=InputFile)
@click.option("--apply", "other", type=InputFile, metavar="OTHER", help="Label these visits, not FIT's.")
@click.option("--out", required=True, type=OutputFile, help="The rows, in order, plus a `segment` column.")
@click.option("--method", default="default", type=click.Choice(["default", "paper"]))
@click.option(
    "--sample",
    type=click.IntRange(1),
    metavar="N",
    help="Fit on at most N visits.  [default: 100,000; 5,000 for the paper's method]",
)
@click.option("--segments", "n_segments", type=int, metavar="N", help="Make at most N segments.")
@click.option("--save", type=OutputFile, help="Save the fit as JSON.")
@click.option("--model", type=InputFile, help="Label FIT with a saved fit, and fit nothing.")
@seed_option
def segments(
    fit: Path,
    other: Path | None,
    out: Path,
    method: str,
    sample: int | None,
    n_segments: int | None,
    save: Path | None,
    model: Path | None,
    seed: int,
) -> None:
    """Segment any table of visits."""
    from newstrail_analytics.segments.model import SAMPLE, SegmentModel, fit_segments
    from newstrail_importers.tables import read_table, write_table

    if method == "paper" and (save or model or n_segments):
        raise UserError("--segments, --save and --model belong to the default method: drop --method paper.")
    visits = read_table(fit)
    if visits.empty:
        raise UserError(f"{fit} has no visits: it needs a row for each visit below its header.")
    if method == "paper":
        write_table(_label_as_the_paper(visits, other, sample, seed), out)
        return
    if model:
        fitted = SegmentModel.from_json(model.read_bytes())
    else:
        fitted = fit_segments(visits, n_segments=n_segments, sample=sample or SAMPLE, seed=seed)
    if other or model:
        visits = read_table(other or fit, required=[column.name for column in fitted.columns])
    for column, reason in fitted.ignored.items():
        say(f"Left out {column}: {reason}.")
    say(fitted.structure.sentence)
    labels = fitted.predict(visits)
    write_table(visits.assign(segment=labels), out)
    if save:
        save.write_bytes(fitted.to_json())
    _print(labels, fitted.names, fitted.reliability)


def _label_as_the_paper(
    visits: pd.DataFrame, other: Path | None, sample: int | None, seed: int
) -> pd.DataFrame:
    from newstrail_analytics.segments.behaviour_columns import choose_columns
    from newstrail_analytics.segments.encoding import Indicators, learn_columns
    from newstrail_analytics.segments.naming import name_segments
    from newstrail_analytics.segments.paper import PaperSegments
    from newstrail_importers.tables import read_table

    # The fit is slow, so a mistake in the other file should show before it.
    chosen = choose_columns(visits)
    labelled = read_table(other, required=chosen.numeric + chosen.categorical) if other else visits
    estimator = PaperSegments(seed=seed, **({"sample": sample} if sample else {})).fit(visits)
    labels = estimator.predict(labelled) if other else estimator.labels_
    _print(labels, name_segments(Indicators.of(visits, learn_columns(visits)[0]), estimator.labels_), None)
    return labelled.assign(segment=labels)


def _print(labels: np.ndarray, names: list[str], reliability: list[float] | None) -> None:
    click.echo("segment     visits  share  reliability  name")
    for label, name in enumerate(names):
        size = int((labels == label).sum())
        trust = f"{reliability[label]:.2f}" if reliability else "-"
        shown = "".join(character if character.isprintable() else " " for character in name)
        click.echo(f"{label:7}  {size:9,}  {size / max(len(labels), 1):5.0%}  {trust:>11}  {shown}")
