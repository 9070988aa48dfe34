from datetime import date, timedelta

import duckdb
import pandas as pd
import pytest

from newstrail_core.disclosure import ENOUGH_PEOPLE, may_name


def visits(count, *, days=1, readers=0, towns=1, devices=1):
    rows = [
        {
            "reader_id": f"r{n % readers}" if readers else None,
            "day": date(2026, 3, 1) + timedelta(n % days),
            "device": ("mobile", "desktop", "tablet")[n // towns % devices],
            "country": "DE",
            "city": f"town {n % towns}",
        }
        for n in range(count)
    ]
    return pd.DataFrame(rows).astype({"reader_id": "str"})


def holds(condition, rows):
    return duckdb.from_df(rows).aggregate(condition).fetchall()[0][0]


@pytest.mark.parametrize(
    ("rows", "enough"),
    [
        pytest.param(visits(70, readers=1), False, id="one reader, 70 visits"),
        pytest.param(visits(900, readers=9, towns=50), False, id="nine travelling readers"),
        pytest.param(visits(10, readers=10), True, id="ten readers"),
        pytest.param(visits(12), False, id="twelve visits with no id"),
        pytest.param(visits(12, towns=12), False, id="a phone whose address wanders"),
        pytest.param(visits(70, days=7, devices=2, towns=3), False, id="a heavy week with no id"),
        pytest.param(visits(210, days=30, devices=3, towns=3), False, id="a heavy month with no id"),
        pytest.param(visits(28), True, id="a crowd on one day"),
        pytest.param(visits(240, days=30), True, id="a steady stream"),
        pytest.param(visits(25, days=25, towns=25), True, id="visitors from all over"),
        pytest.param(pd.concat([visits(7, readers=7), visits(9)]), True, id="readers and strangers"),
    ],
)
def test_people_are_counted_by_what_tells_them_apart(rows, enough):
    assert holds(ENOUGH_PEOPLE, rows) is enough


def test_only_newstrails_own_words_are_shown_on_weaker_evidence():
    assert holds(may_name("'google'"), visits(12))
    assert not holds(may_name("'wiki.family.example'"), visits(12))
    assert not holds(may_name("'google'"), visits(9))
    assert not holds(may_name("'google'"), visits(70, readers=1))
