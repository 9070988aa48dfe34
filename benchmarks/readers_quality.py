"""Loyalty on a real year: each month against a pandas count, and the score against next month's return."""

import tempfile

import pandas as pd
from sklearn.metrics import roc_auc_score

import newstrail
from benchmarks.measure import PUBLIC_DATA, print_table
from newstrail_analytics.readers.readers_summary import LoyaltySummary
from tests.newstrail.job.planted_readers import analyze_readers, assert_counted_alike

EVENTS = PUBLIC_DATA / "readers" / "deskdrop-events.csv.gz"
MONTHS = pd.period_range("2016-03", "2017-02", freq="M")


def rfv(events: pd.DataFrame, month: pd.Period) -> pd.Series:
    """Over 90 days, straight from the file."""
    ago = (month.end_time.normalize() - events["day"]).dt.days
    recent = events.assign(ago=ago, viewed=events["type"] == "pageview")[ago.between(0, 89)].groupby(
        "reader_id"
    )
    return recent["ago"].nunique() * recent["viewed"].sum() ** 0.5 / (1 + recent["ago"].min())


def main() -> None:
    events = pd.read_csv(EVENTS, parse_dates=["time"])
    # A visit belongs to the day on which it began.
    events["day"] = events.groupby("visit_id")["time"].transform("min").dt.tz_localize(None).dt.normalize()
    rows = []
    with tempfile.TemporaryDirectory() as data:
        newstrail.import_events(EVENTS, data=data, site="deskdrop.example")
        days = events["day"].dt.date.groupby(events["reader_id"]).agg(set)
        for month in MONTHS:
            results = analyze_readers(str(month), data)
            table, loyalty = results.table("reader_periods"), results.summary("loyalty", LoyaltySummary)
            try:
                assert_counted_alike(loyalty, table, days, month)
                alike = "yes"
            except AssertionError:
                alike = "NO"
            came = table["reader_id"].isin(events["reader_id"][events["day"].dt.to_period("M") == month + 1])
            scores = (table["loyalty_score"], rfv(events, month).reindex(table["reader_id"], fill_value=0))
            areas = [f"{roc_auc_score(came, score):.3f}" if came.any() else "" for score in scores]
            rows.append((month, len(table), alike, *areas))
    print_table(("Month", "Readers", "Equal to the count", "AUC of the score", "AUC of RFV"), rows)


if __name__ == "__main__":
    main()
