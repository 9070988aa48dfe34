"""Totals of days whose events have expired. They cannot be rebuilt, so they are stored like results."""

from collections.abc import Collection, Sequence
from datetime import date, timedelta
from pathlib import Path

from duckdb import DuckDBPyConnection

from newstrail_core.sql_files import sql_file
from newstrail_storage.days.day_tables import TOTALS_TABLES
from newstrail_storage.duck import literal, read_files, write_parquet


def define_kept_days(db: DuckDBPyConnection, files: Sequence[Path], expired: Collection[date]) -> None:
    """`kept_rows`, and in `kept_days` the days that they stand for: those next to an expired UTC day."""
    if not files:
        db.execute("CREATE TABLE kept_days (site VARCHAR, day DATE)")
        return
    near = {day + timedelta(shift) for day in expired for shift in (-1, 0, 1)}
    db.execute(
        sql_file(__package__, "kept_days").format(
            files=read_files(files, "union_by_name = true, filename = true"),
            days=", ".join(map(literal, sorted(near))),
        )
    )


def with_kept_rows(db: DuckDBPyConnection, table: str, built: str) -> str:
    """A totals table's `built` rows, with kept ones in their place where events have expired."""
    columns = ", ".join(f'"{column}"' for column in db.sql(built).columns)
    kept = f"FROM kept_rows SEMI JOIN kept_days USING (site, day, filename) WHERE day_table = '{table}'"
    rest = f"FROM ({built}) ANTI JOIN kept_days USING (site, day)"
    return f"SELECT {columns} FROM ({rest} UNION ALL BY NAME {kept})"


def write_expiring_totals(db: DuckDBPyConnection, before: date, file: Path) -> bool:
    """Whether any day is about to lose events to an expiry of earlier UTC days, and so was written."""
    expiring = f"""
        SELECT DISTINCT site, day FROM day_visit_totals LEFT JOIN sites USING (site)
        ANTI JOIN kept_days USING (site, day)
        WHERE day <= convert_timezone('UTC', coalesce(time_zone, 'UTC'), {literal(before)}::TIMESTAMP)::DATE
    """
    rows = " UNION ALL BY NAME ".join(
        f"SELECT {literal(table)} AS day_table, * FROM {table} SEMI JOIN ({expiring}) USING (site, day)"
        for table in TOTALS_TABLES
    )
    return write_parquet(db, rows, file) > 0
