"""The one reader and writer of users' tables: CSV, TSV, JSON Lines and Parquet."""

from newstrail_importers.tables.table_reading import read_batches, read_table
from newstrail_importers.tables.table_writing import write_table

__all__ = ["read_batches", "read_table", "write_table"]
