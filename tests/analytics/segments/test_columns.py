import numpy as np
import pandas as pd
import pytest

from newstrail_analytics.segments.behaviour_columns import choose_columns
from newstrail_analytics.segments.column_names import weekend_positions

ROWS = np.arange(200)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("Reader ID", ROWS % 5, "an id"),
        ("line", ROWS + 1, "an id"),
        ("token", [f"t{row}" for row in ROWS], "an id or free text"),
        ("comment", [f"{row % 4} " + "word " * 30 for row in ROWS], "an id or free text"),
        ("seen", pd.to_datetime(ROWS % 3, unit="D"), "a timestamp"),
        ("seen", [f"0{row % 3 + 1}/02/2026" for row in ROWS], "a timestamp"),
        ("seen", [f"{row % 3 + 1} Mar 2026 10:00" for row in ROWS], "a timestamp"),
        ("seen", [f"March {row % 3 + 1}, 2026" for row in ROWS], "a timestamp"),
        ("site", "news.example", "the same in every row"),
        ("Month", ROWS % 2 + 1, "it restates the period"),
        ("weekOfMonth", ROWS % 4, "it restates the period"),
        ("day", ROWS % 31, "it restates the period"),
        ("segment", ROWS % 3, "an earlier segmentation"),
    ],
)
def test_columns_that_describe_no_habit_are_ignored(name, values, reason):
    assert choose_columns(pd.DataFrame({name: values}, index=ROWS)).ignored == {name: reason}


def test_codes_and_flags_are_categories_and_measurements_are_numbers():
    visits = pd.DataFrame(
        {
            "seconds": np.sqrt(ROWS),
            "category_id": ROWS % 30,
            "region": ROWS % 9,
            "paid": ROWS % 2 == 0,
            "week_name": np.where(ROWS % 2, "Monday", "Sunday"),
            "campaign": np.where(ROWS % 2, "spring", None),
        }
    )
    columns = choose_columns(visits)
    assert (columns.numeric, columns.categorical) == (["seconds"], list(visits)[1:])


def test_the_weekend_is_found_only_among_days():
    assert weekend_positions(["Fri", "Saturday", "sun"]) == [1, 2]
    assert weekend_positions(["Mirror", "Sun"]) == []
