"""DuckDB standing in for Redshift. It refuses what Redshift would: other dialects, long text, NUL."""

import gzip
import json
import re
import tempfile
import threading
from datetime import date
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import sqlglot
from sqlglot import exp

from newstrail_storage.duck import CONFIG
from tests.aws.dialect import objections

COPY = re.compile(r"COPY (\S+) FROM 's3://([^/]+)/(.*?)' IAM_ROLE default (.*)")
UNLOAD = re.compile(r"UNLOAD \(('.*')\) TO 's3://([^/]+)/(.*?)' IAM_ROLE default FORMAT AS PARQUET.*", re.S)
JSON_LINES = "FORMAT AS JSON 'auto' GZIP TIMEFORMAT 'epochmillisecs'"
TYPE_NAMES = {
    "BIGINT": "int8",
    "HUGEINT": "int8",
    "INTEGER": "int4",
    "DOUBLE": "float8",
    "DECIMAL": "numeric",
    "BOOLEAN": "bool",
    "DATE": "date",
    "TIMESTAMP": "timestamp",
    "VARCHAR": "varchar",
}


class Refused(Exception):
    pass


class Redshift:
    def __init__(self, s3):
        self._s3 = s3
        self._db = duckdb.connect(config={"threads": 1, **CONFIG})
        self._turn = threading.Lock()
        self.fail_at = None
        """The next statement that holds this text fails."""

    def transaction(self, statements, *, read_only):
        """For each statement: how many rows it affected or gave, and a query's columns and rows."""
        with self._turn, self._db.cursor() as session:
            session.execute(f"SET TimeZone = 'UTC'; BEGIN TRANSACTION {'READ ONLY' if read_only else ''}")
            try:
                results = [self._execute(session, sql) for sql in statements]
            except (duckdb.Error, sqlglot.ParseError, self._s3.exceptions.NoSuchKey) as error:
                raise Refused(str(error)) from error  # closing the session rolls back
            session.execute("COMMIT")
            return results

    def _execute(self, session, sql):
        if self.fail_at and self.fail_at in sql:
            self.fail_at = None
            raise Refused("an injected failure")
        if copy := COPY.fullmatch(sql):
            return self._copy(session, *copy.groups()), None
        if unload := UNLOAD.fullmatch(sql):
            return self._unload(session, *unload.groups()), None
        if sql.startswith("LOCK "):
            session.execute(f"SELECT 1 FROM {sql.removeprefix('LOCK ')} LIMIT 0")
            return -1, None
        if views := re.fullmatch("DROP VIEW IF EXISTS (.*)", sql):
            session.execute(";".join(f"DROP VIEW IF EXISTS {view}" for view in views[1].split(",")))
            return -1, None
        tree = _for_duckdb(sql)
        rows = session.execute(tree.sql("duckdb")).fetchall()
        if not isinstance(tree, exp.Query):
            return rows[0][0] if rows else -1, None
        columns = [
            {"name": name, "typeName": TYPE_NAMES[str(kind).partition("(")[0]]}
            for name, kind, *_ in session.description
        ]
        return len(rows), (columns, [list(map(_field, row)) for row in rows])

    def _copy(self, session, table, bucket, prefix, options):
        schema = session.sql(f"FROM {table} LIMIT 0").to_arrow_table().schema
        if options.endswith(" MANIFEST"):
            urls = [entry["url"] for entry in json.loads(self._read(bucket, prefix))["entries"]]
            files = [self._read(*url.removeprefix("s3://").split("/", 1)) for url in urls]
        else:
            listed = self._s3.list_objects_v2(Bucket=bucket, Prefix=prefix).get("Contents", ())
            files = [self._read(bucket, entry["Key"]) for entry in listed]
        if not files:
            raise Refused("the specified S3 prefix does not exist")
        read = {"FORMAT AS PARQUET": _from_parquet, JSON_LINES: _from_json}[options.removesuffix(" MANIFEST")]
        session.register("copied", pa.concat_tables(read(file, schema) for file in files))
        return session.execute(f"INSERT INTO {table} FROM copied").fetchall()[0][0]

    def _unload(self, session, quoted_query, bucket, prefix):
        query = _for_duckdb(sqlglot.parse_one(quoted_query, "redshift").name).sql("duckdb")
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "0000_part_00.parquet")
            if rows := session.execute(f"COPY ({query}) TO '{file}'").fetchall()[0][0]:
                self._s3.put_object(Bucket=bucket, Key=prefix + file.name, Body=file.read_bytes())
        return rows

    def _read(self, bucket, key):
        return self._s3.get_object(Bucket=bucket, Key=key)["Body"].read()


def _for_duckdb(sql):
    if problems := objections(sql):
        raise Refused("; ".join(problems))
    tree = sqlglot.parse_one(sql, "redshift")
    for layout in list(tree.find_all(exp.DistKeyProperty, exp.SortKeyProperty)):
        layout.pop()
    if isinstance(tree, exp.Create):
        for column in tree.find_all(exp.ColumnDef):
            if column.kind.is_type("varchar"):
                name, width = column.this.sql("duckdb"), column.kind.expressions[0].name
                fits = exp.var(f"strlen({name}) <= {width} AND NOT contains({name}, chr(0))")
                column.append("constraints", exp.ColumnConstraint(kind=exp.CheckColumnConstraint(this=fits)))
    return tree


def _from_parquet(file, schema):
    table = pq.read_table(pa.BufferReader(file))
    if table.schema.types != schema.types:
        raise Refused("the file's columns do not match the table's, in order and type")
    return table.rename_columns(schema.names)


def _from_json(file, schema):
    rows = [json.loads(line) for line in gzip.decompress(file).splitlines()]
    columns = []
    for field in schema:
        kind = pa.timestamp("ms") if pa.types.is_timestamp(field.type) else None
        columns.append(pa.array([row.get(field.name) for row in rows], kind).cast(field.type))
    return pa.table(columns, schema=schema)


def _field(value):
    match value:
        case None:
            return {"isNull": True}
        case bool():
            return {"booleanValue": value}
        case int():
            return {"longValue": value}
        case float():
            return {"doubleValue": value}
        case str() | date() | Decimal():
            return {"stringValue": str(value)}
    raise Refused(f"Redshift has no value like {value!r}")
