"""Files that expand far beyond real data are refused before they cost time or memory."""

import gzip
import json
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from newstrail_core.errors import UserError
from newstrail_importers.tables import read_table
from tests.importers.newsroom import HOME, log_line

STARTS = {
    "log": f"{log_line()}\n",
    "csv": f"time,url\n2024-03-15,{HOME}/\n",
    "jsonl": json.dumps({"time": "2024-03-15", "url": HOME}) + "\n",
    "nothing": "",
}


@pytest.mark.parametrize("start", STARTS.values(), ids=STARTS)
def test_compressed_blank_lines(newsroom, start):
    file = newsroom.folder / "input.gz"
    file.write_bytes(gzip.compress(start.encode()) + gzip.compress(b"\n" * 10_000_000) * 10)
    with pytest.raises(UserError, match="expands to over 300 times"):
        newsroom.events(file, site="news.example")
    with pytest.raises(UserError):
        read_table(file)


@pytest.mark.parametrize("kind", ["log", "csv", "jsonl"])
def test_millions_of_blank_lines(newsroom, kind):
    file = newsroom.file([STARTS[kind] + " \n" * 5_000_000])
    with pytest.raises(UserError, match="empty lines"):
        newsroom.events(file, site="news.example")


def repeated(value, rows):
    return pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int32()), rows), [value])


@pytest.mark.parametrize(
    ("urls", "options"),
    [
        (repeated("x" * 1_000_000, 5000), {}),
        (repeated("x" * 1_000_000, 5000), {"store_schema": False}),
        (pa.ListArray.from_arrays([0, 5000], repeated("x" * 1_000_000, 5000)), {"store_schema": False}),
        (pa.StructArray.from_arrays([repeated("x" * 1_000_000, 5000)], ["a"]), {}),
    ],
    ids=["categories", "text", "list", "object"],
)
def test_parquet_with_one_long_repeated_value(newsroom, urls, options):
    file = newsroom.folder / "events.parquet"
    table = pa.table({"time": pa.repeat(datetime(2024, 3, 15), len(urls)), "url": urls})
    pq.write_table(table, file, compression="zstd", **options)
    assert file.stat().st_size < 10_000
    for read in (read_table, newsroom.events):
        with pytest.raises(UserError, match="expands to over 1,000 times"):
            read(file)


def test_parquet_that_is_merely_repetitive(tmp_path):
    pq.write_table(pa.table({"url": repeated(HOME, 200_000), "n": range(200_000)}), tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet")["n"].sum() == sum(range(200_000))


def test_objects_without_common_keys(newsroom):
    with pytest.raises(UserError, match="keys in common"):
        read_table(newsroom.file([{f"k{row % 4000}": 1} for row in range(20_000)]))
