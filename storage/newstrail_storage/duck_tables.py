"""Defines the tables that queries see in a DuckDB connection."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from duckdb import DuckDBPyConnection

from newstrail_storage.catalog import Catalog, StoredFile, intact
from newstrail_storage.duck import literal, read_files, select_files
from newstrail_storage.objects import ObjectStore
from newstrail_storage.schemas import ARTICLE_SCHEMA, EVENT_SCHEMA, REJECT_SCHEMA
from newstrail_storage.views import RESULT_COLUMNS, VIEWS, duckdb_sql, names_behind, result_table_name
from newstrail_storage.warehouse import Extract

LARGE_VIEWS = {"articles", "counted_events", "visit_facts", "visits", "visit_segments"}
"""These stay views. The others are small and read often, so they are computed once."""


def define_stored(
    db: DuckDBPyConnection, extract: Extract, events: str = "true", rejects: str = "true"
) -> None:
    """`events` and `rejects`, each limited by a condition."""
    for table, files, schema, condition in (
        ("events", extract.events, EVENT_SCHEMA, events),
        ("rejects", extract.rejects, REJECT_SCHEMA, rejects),
    ):
        rows = select_files(files, schema)
        if table in extract.pending:
            db.register(f"pending_{table}", extract.pending[table])
            rows += f" UNION ALL FROM pending_{table}"
        db.execute(f"CREATE VIEW {table} AS FROM ({rows}) WHERE {condition}")


def define_views_for(
    db: DuckDBPyConnection, query: str, objects: ObjectStore, catalog: Catalog, time_zones: Mapping[str, str]
) -> None:
    """Defines only what the query mentions, so that one on `events` starts at once."""
    words = set(re.findall(r"\w+", query.lower()))
    if words & {"show", "information_schema", "duckdb_tables", "duckdb_views", "duckdb_columns"}:
        define(db, [*VIEWS, *_result_files(catalog)], objects, catalog, time_zones, lazy=True)
    else:
        # `visits` and `minutes` also make good column names.
        aliases = re.findall(r"\bas\s+(\w+)", query.lower())
        sources = re.findall(r"\b(?:from|join|describe|summarize|pivot)\W+(?:\w+\.)*(\w+)", query.lower())
        define(db, words - (set(aliases) - set(sources)), objects, catalog, time_zones)


def define(
    db: DuckDBPyConnection,
    names: Iterable[str],
    objects: ObjectStore,
    catalog: Catalog,
    time_zones: Mapping[str, str],
    *,
    lazy: bool = False,
    of_site: str = "true",
) -> None:
    """Adds the named tables and those behind them. Other names are ignored."""
    needed = names_behind(names)
    if "sites" in needed:
        db.execute("CREATE TABLE sites (site VARCHAR, time_zone VARCHAR)")
        for site, time_zone in time_zones.items():
            db.execute(f"INSERT INTO sites VALUES ({literal(site)}, {literal(time_zone)})")
    if "imported_articles" in needed:
        files = [objects.path(stored.name) for stored in intact(objects, catalog.articles)]
        rows = select_files(files, ARTICLE_SCHEMA)
        db.execute(f"CREATE VIEW imported_articles AS FROM ({rows}) WHERE {of_site}")
    for saved, stored_files in _result_files(catalog).items():
        if (name := result_table_name(saved)) in needed:
            rows = _select_results(objects, saved, stored_files)
            db.execute(f"CREATE VIEW {name} AS FROM ({rows}) WHERE {of_site}")
    for name in VIEWS:
        if name in needed:
            db.execute(
                f"CREATE {'VIEW' if lazy or name in LARGE_VIEWS else 'TABLE'} {name} AS {duckdb_sql(name)}"
            )


def _result_files(catalog: Catalog) -> dict[str, list[StoredFile]]:
    files: defaultdict[str, list[StoredFile]] = defaultdict(list, {saved: [] for saved in RESULT_COLUMNS})
    for run in catalog.runs:
        for saved, stored in run.tables.items():
            files[saved].append(stored)
    return files


def _select_results(objects: ObjectStore, saved: str, stored_files: list[StoredFile]) -> str:
    if files := [objects.path(stored.name) for stored in intact(objects, stored_files)]:
        return f"FROM {read_files(files, 'union_by_name = true')}"
    columns = RESULT_COLUMNS.get(saved, {"site": "VARCHAR"})
    return f"SELECT {', '.join(f'NULL::{kind} AS {name}' for name, kind in columns.items())} WHERE false"
