"""`newstrail stories`, `evaluate-stories` and `models`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from newstrail.cli.options import InputFile, OutputFile, json_option, say, seed_option
from newstrail_analytics.stories.setups import LINKAGES, SETUPS
from newstrail_core.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

    from newstrail_analytics.stories.stories_summary import Level

ARTICLE_COLUMNS = ("article_id", "title", "text")

Method = click.Choice(["default", *SETUPS], case_sensitive=False)
level_option = click.option(
    "--level",
    default="story",
    type=click.Choice(["story", "storyline"], case_sensitive=False),
    help="One event and its follow-ups, or a months-long topic.",
)
language_option = click.option("--language", metavar="CODE", help="Such as en or tr.  [default: guessed]")
word_vectors_option = click.option(
    "--word-vectors", metavar="SOURCE", help="For the glove setups: a file of vectors, or a spaCy model."
)


@click.command()
@click.argument("articles", type=InputFile)
@click.option("--out", required=True, type=OutputFile, help="Gets article_id and story_id.")
@level_option
@click.option("--chains", type=OutputFile, help="Gets each chain's title, span and key terms.")
@language_option
@click.option("--method", default="default", type=Method, help="The default, or a setup of the thesis.")
@click.option("--threshold", type=click.FloatRange(0, min_open=True), help="For a setup of the thesis.")
@click.option("--linkage", type=click.Choice(LINKAGES, case_sensitive=False), help="For the ahc setups.")
@click.option("--min-samples", type=click.IntRange(1), help="For the dbscan setups.")
@word_vectors_option
@seed_option
def stories(
    articles: Path,
    out: Path,
    level: Level,
    chains: Path | None,
    language: str | None,
    method: str,
    word_vectors: str | None,
    seed: int,
    **tuning: Any,
) -> None:
    """Group articles into story chains.

    ARTICLES has article_id, title and/or text, and optionally published_at.
    """
    from newstrail_importers.tables import read_table, write_table

    tuning = {name: value for name, value in tuning.items() if value is not None}
    if method == "default" and tuning:
        raise UserError("The default method needs no tuning: drop that option, or choose a --method for it.")
    if method != "default" and chains:
        raise UserError("Only the default method describes its chains: drop --chains or --method.")
    table = read_table(
        articles, required=["article_id"], text=ARTICLE_COLUMNS, times=["published_at"], others="skip"
    )
    options = _model_options(language, word_vectors)
    if method == "default":
        from newstrail_analytics.stories.chains import find_stories

        found = find_stories(table, **options)
        for note in found.notes:
            say(str(note))
        labels = found.articles[f"{level}_id"].to_numpy()
        if chains:
            write_table(found.chains[found.chains["level"] == level].drop(columns="level"), chains)
    else:
        from newstrail_analytics.stories.thesis import Thesis

        labels = Thesis(table, seed=seed, **options).labels(replace(SETUPS[method], **tuning))
    write_table(table[["article_id"]].assign(story_id=labels), out)
    say(f"Wrote {len(table):,} articles in {len(set(labels)):,} chains to {out}")


@click.command("evaluate-stories")
@click.argument("articles", type=InputFile)
@click.option("--method", "methods", multiple=True, type=Method, help="Run and score it; repeats.")
@click.option("--column", "columns", multiple=True, metavar="NAME", help="Score a column of chains; repeats.")
@click.option("--search", type=InputFile, metavar="FILE", help="Tune the thesis's setups on this file first.")
@click.option("--errors", is_flag=True, help="Also list merged and split chains, and shared errors.")
@level_option
@language_option
@word_vectors_option
@seed_option
@json_option
def evaluate_stories(
    articles: Path,
    methods: tuple[str, ...],
    columns: tuple[str, ...],
    search: Path | None,
    errors: bool,
    level: Level,
    language: str | None,
    word_vectors: str | None,
    seed: int,
    as_json: bool,
) -> None:
    """Score story chains against the `gold` column of ARTICLES.

    Runs the default method unless told otherwise. In a file without titles or texts, every other column
    is taken for chains to score.
    """
    from newstrail_analytics.stories.chain_comparison import compare_chains

    table = _read_labelled(articles, columns)
    if not methods and not columns and not {"title", "text"} & set(table):
        columns = tuple(table.columns.difference(["article_id", "gold", "published_at"], sort=False))
    comparison = compare_chains(
        table,
        methods=methods or (() if columns else ("default",)),
        columns=columns,
        development=_read_labelled(search, ()) if search else None,
        level=level,
        seed=seed,
        **_model_options(language, word_vectors),
    )
    tables = {"scores": comparison.scores}
    if errors:
        tables |= {"errors": comparison.errors, "shared_errors": comparison.shared_errors}
    _print_tables(tables, as_json)


@click.command()
@click.option(
    "--language", "languages", multiple=True, metavar="CODE", help="Repeats.  [default: the sites']"
)
def models(languages: tuple[str, ...]) -> None:
    """Download and convert the language models ahead of time.

    Fails if a model named in the settings cannot be had. Analyses go on without a default one.
    """
    from newstrail_analytics.content.model_files import ModelUnavailable
    from newstrail_analytics.content.names import NameModel
    from newstrail_analytics.content.sentences import SentenceModel
    from newstrail_core.settings import load_settings
    from newstrail_core.settings.model_settings import is_default

    settings = load_settings()
    wanted = {
        name: kind
        for language in languages or [site.language for site in settings.sites] or ["en"]
        for name, kind in (
            (settings.models.sentence_model(language), SentenceModel),
            (settings.models.entity_model(language), NameModel),
        )
        if name
    }
    for name, kind in wanted.items():
        try:
            kind(name, progress=say)
            click.echo(f"Ready: {name}")
        except ModelUnavailable as missing:
            if not is_default(name):
                raise
            click.echo(f"Missing: {missing}")


def _model_options(language: str | None, word_vectors: str | None) -> dict[str, Any]:
    from msgspec import structs

    from newstrail_core.settings import load_settings

    chosen = load_settings().models
    chosen = structs.replace(chosen, word_vectors=word_vectors or chosen.word_vectors)
    return {"language": language, "models": chosen, "progress": say}


def _read_labelled(path: Path, columns: tuple[str, ...]) -> pd.DataFrame:
    from newstrail_importers.tables import read_table

    required = ["gold", *columns]
    return read_table(
        path, required=required, text=[*ARTICLE_COLUMNS, *required], times=["published_at"], others="text"
    )


def _print_tables(tables: dict[str, pd.DataFrame], as_json: bool) -> None:
    if as_json:
        members = (f'"{name}": {table.to_json(orient="records")}' for name, table in tables.items())
        click.echo("{" + ", ".join(members) + "}")
    else:
        shown = (table.to_string(index=False, float_format="%.3f", na_rep="") for table in tables.values())
        click.echo("\n\n".join(shown))
