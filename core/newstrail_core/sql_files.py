"""Reads the `.sql` files that packages keep in their `sql` folder."""

from functools import cache
from importlib.resources import files


@cache
def sql_file(package: str, name: str) -> str:
    """The text of `sql/<name>.sql` in the package."""
    return (files(package) / "sql" / f"{name}.sql").read_text(encoding="utf-8")
