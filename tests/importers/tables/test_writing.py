import csv
import io
from datetime import datetime

import duckdb
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newstrail_importers.tables import read_table, write_table
from newstrail_importers.tables.table_writing import write_delimited

FRAME = pd.DataFrame(
    {
        "id": ["007", "-abc", "=1+1", "'=x", "-5"],
        "count": [-1, 0, 2, 3, 4],
        "share": [0.1, None, -2.5e-9, 1.234, 3.0],
        "at": pd.to_datetime([datetime(2024, 1, 1, 0, 0, 0, 250_000)] * 5).as_unit("us"),
    }
)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.csv.gz", "a.jsonl", "a.parquet"])
def test_values_survive(tmp_path, name):
    write_table(FRAME, tmp_path / name)
    pd.testing.assert_frame_equal(read_table(tmp_path / name, times=["at"]), FRAME)
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_a_spreadsheet_sees_text_and_plain_numbers(tmp_path):
    write_table(FRAME[["id", "count"]].rename(columns={"count": "@count"}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "id,'@count\n007,-1\n'-abc,0\n'=1+1,2\n''=x,3\n-5,4\n"
    assert list(read_table(tmp_path / "a.csv")) == ["id", "@count"]


@given(
    st.lists(st.text("ab1 ,;\"'=+-@|\t\r\nü", min_size=1).map(lambda text: text.strip() or "x"), min_size=1)
)
def test_any_text_survives_and_is_no_formula(tmp_path_factory, texts):
    file = tmp_path_factory.mktemp("written") / "a.csv"
    write_table(pd.DataFrame({"id": texts, "row": range(len(texts))}), file)
    assert read_table(file, text=["id", "row"])["id"].tolist() == texts
    with file.open(newline="") as stream:
        assert not any(row[0].startswith(("=", "@", "+a", "-a")) for row in csv.reader(stream))


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_text("old")
    monkeypatch.setattr("newstrail_importers.tables.table_writing._cells", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        write_table(FRAME, tmp_path / "a.csv")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_query_results_of_any_type():
    query = "SELECT -1::HUGEINT a, -1.50 b, true c, DATE '2020-01-02' d, [1, 2] e, {'k': '='} f, NULL g"
    answer, stream = duckdb.sql(query).to_arrow_reader(), io.BytesIO()
    write_delimited(stream, answer.schema.names, answer)
    assert stream.getvalue() == b'a,b,c,d,e,f,g\n-1,-1.50,true,2020-01-02,"[1,2]","{""k"":""=""}",\n'
