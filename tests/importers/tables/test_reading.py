import gzip
from datetime import datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from newstrail_core.errors import UserError
from newstrail_importers.tables import read_table

NAMED = {"required": ["article_id"], "text": ["article_id", "title"], "times": ["at"], "numbers": ["score"]}
EXPECTED = {
    "article_id": ["007", "8"],
    "title": ['Café, "one";\ntwo', "NA"],
    "at": [datetime(2024, 3, 1, 10), datetime(2024, 3, 15)],
    "score": [1234.5, -3],
}
TITLE = '"Café, ""one"";\ntwo"'
CLEAN = f"article_id,title,at,score\n007,{TITLE},2024-03-01T10:00:00Z,1234.5\n8,NA,2024-03-15,-3\n"
JSON_ROWS = (
    '{"article": {"id": "007"}, "title": "Café, \\"one\\";\\ntwo", "at": 1709287200000, "score": 1234.5}',
    '{"Score": "-3", "articleId": 8, "title": "NA", "at": "2024-03-15"}',
)
AS_SAVED = {
    "clean": CLEAN,
    "byte-order mark": f"\ufeff{CLEAN}",
    "no last line end": CLEAN.rstrip(),
    "title above": f"Articles, March\n\nExported:,today\n{CLEAN}",
    "separator line": f"sep=,\n{CLEAN}",
    "empty rows": CLEAN.replace("\n8", "\n\n   \n,,,\n8") + ",,,\n\n",
    "decomposed accent": CLEAN.replace("é", "e\u0301"),
    "other names": CLEAN.replace("article_id,title,at,score", "Article ID ,TITLE,At,Score"),
    "german": f"article_id;title;at;score;\r\n007;{TITLE};01.03.2024 10:00;1.234,5;\r\n"
    "8;NA;15.03.2024;−3;\r\n",
    "american": f'article_id\ttitle\tat\tscore\n007\t{TITLE}\t3/1/24 5:00 AM EST\t"1,234.5"\n'
    "8\tNA\t3/15/24\t(3)\n",
    "spaced": f"article_id, title, at, score\n007, {TITLE}, 1 March 2024 10:00, 1 234.5\n"
    "8, NA, 20240315, -3\n",
    "json lines": "\n".join(JSON_ROWS),
    "json array": f"[{','.join(JSON_ROWS)}]",
}


@pytest.fixture
def read(tmp_path):
    def from_text(content, **options):
        (tmp_path / "table").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / "table", **options)

    return from_text


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, form):
    assert read(AS_SAVED[form], **NAMED).to_dict("list") == EXPECTED


def test_compressed_files_and_parquet(tmp_path):
    (tmp_path / "a.CSV.GZ").write_bytes(gzip.compress(CLEAN.encode()))
    zoned = pa.array(EXPECTED["at"], pa.timestamp("ms", "Europe/Istanbul"))
    pq.write_table(pa.table(EXPECTED | {"at": zoned}), tmp_path / "a.parquet")
    for name in ("a.CSV.GZ", "a.parquet"):
        assert read_table(tmp_path / name, **NAMED).to_dict("list") == EXPECTED


def test_the_header_is_found_without_named_columns(read):
    frame = read("Visits;;\n;;\nGroup;;\nhour;seconds;city\n1;0,5;Köln, Altstadt\n2;12,25;Bonn\n")
    assert frame.to_dict("list") == {
        "hour": [1, 2],
        "seconds": [0.5, 12.25],
        "city": ["Köln, Altstadt", "Bonn"],
    }


def test_only_quantities_are_inferred_to_be_numbers(read):
    content = "zip,long,count,country,mixed\n01234,1234567890123456789,n/a,NA,1\n20000,2,1.50,TR,x\n"
    frame = read(content)
    assert frame.iloc[0][["zip", "long", "country", "mixed"]].tolist() == [
        "01234",
        "1234567890123456789",
        "NA",
        "1",
    ]
    assert frame["count"].fillna(-1).tolist() == [-1, 1.5]
    assert read(content, others="text")["count"].tolist() == ["n/a", "1.50"]
    assert list(read(content, text=["zip", "absent"], others="skip")) == ["zip"]


def test_a_row_is_not_lost_for_being_empty_in_the_wanted_columns(read):
    assert len(read("id,title,note\n1,a,\n,,kept\n,,\n", text=["id", "title"], others="skip")) == 2


def test_quoted_lines_may_cross_blocks(read):
    text = "word, " * 500 + "\n" + '""q"" ' * 500 + "end"
    frame = read("id,text\n" + "".join(f'{row},"{text}"\n' for row in range(1600)))
    assert frame["id"].tolist() == list(range(1600))
    assert set(frame["text"]) == {text.replace('""', '"')}


@pytest.mark.parametrize(
    "written",
    [
        *("2024-03-15 13:30:00+03:00", "2024-03-15T05:30-0500", "2024/3/15 10:30", "15/03/2024 10:30:00"),
        *("Fri, 15 Mar 2024 10:30:00 GMT", "March 15, 2024 10:30 am", "15/Mar/2024:11:30:00 +0100"),
        *("1710498600", "1710498600000000", "1710498600.0", "2024-03-15 10:30:00.000 UTC"),
        "Fri Mar 15 2024 11:30:00 GMT+0100 (Central European Standard Time)",
    ],
)
def test_spellings_of_one_moment(read, written):
    frame = read(f'id,at\n1,"{written}"\n2,\n3,2020-01-01\n', times=["at"])
    assert frame["at"].tolist() == [datetime(2024, 3, 15, 10, 30), pd.NaT, datetime(2020, 1, 1)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("article_id,at\n1,01/02/2024\n", "01/02/2024 in column at may have the day or the month first"),
        ("article_id,at\n1,2024-01-01\n2,March 15\n", "'March 15' in column at, data row 2"),
        ("article_id,at\n1,March 2024\n", "is not a date"),
        ("article_id,at\n1,15 March 2024 10:00 IST\n", "is not a date"),
        ("article_id;score\n1;1.234\n", "decimal mark or a thousands separator"),
        ('article_id,score\n1,"1,234"\n', "decimal mark or a thousands separator"),
        ("article_id,score\n1,about 3\n", "'about 3' in column score"),
        ("article_id,score\n1,2\n3,4,5\n6,7\n", "3 cells where the header has 2"),
        ('article_id,title\n1,"open\n2,b\n3,c\n', "quote"),
        ('article_id,title\n1,a\n2,"open\n3,"c"\n', "row at line 3"),
        ("article_id,score\n1,2\nTotal,2\n", "totals"),
        ("article_id,SCORE,Score \n1,2,3\n", "Two columns"),
        ("id,title\n1,a\n", "no column named article_id"),
        ('{"article_id": 1}\n{"article_id": \n', "line 2"),
        ("article_id,title\n1,Café\n".encode("cp1252"), "UTF-8"),
        ("article_id,title\n1,Café\n".encode("utf-16"), "UTF-8"),
        (b"PK\x03\x04", "save its table as CSV"),
        (b"PAR1 cut short", "damaged"),
        ("\n", "is empty"),
    ],
)
def test_what_is_unclear_or_broken_is_named(read, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content, **NAMED)


def test_a_cut_archive_is_refused(tmp_path):
    content = gzip.compress("".join(f"{row},{row * row + 1}\n" for row in range(99_999)).encode())
    (tmp_path / "a.csv.gz").write_bytes(content[:-100])
    with pytest.raises(UserError, match="cut short"):
        read_table(tmp_path / "a.csv.gz")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("45366", datetime(2024, 3, 15)),
        ("45366.4166666667", datetime(2024, 3, 15, 10)),
        ('"45366,75"', datetime(2024, 3, 15, 18)),
        ("15/Mar/2024:11:00:00.25 +0100", datetime(2024, 3, 15, 10, 0, 0, 250_000)),
    ],
)
def test_serial_dates_and_log_stamps(newsroom, written, expected):
    assert read_table(newsroom.file(["id,time", f"1,{written}"]), times=["time"])["time"][0] == expected
