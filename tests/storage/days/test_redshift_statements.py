"""The statements that build days in Redshift, on its stand-in."""

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newstrail_core.records import EVENT_COLUMNS
from newstrail_storage.redshift.data_api import literal
from newstrail_storage.redshift.day_statements import refresh_statements
from newstrail_storage.redshift.schema import column_list, create_schema, set_time_zones
from tests.aws.redshift import Redshift
from tests.aws.stand_ins import MAX_STATEMENTS
from tests.storage.days.random_traffic import ZONES, events, plain_visits
from tests.storage.records import SITE, records_table, view


class Writer:
    def __init__(self):
        self.redshift = Redshift(s3=None)
        create_schema(self, {SITE: "UTC"})

    def run(self, *statements):
        assert len(statements) <= MAX_STATEMENTS
        return self.redshift.transaction(statements, read_only=False)

    def rows(self, *statements):
        _, (_, found) = self.run(*statements)[-1]
        return [
            tuple(None if "isNull" in field else next(iter(field.values())) for field in row) for row in found
        ]

    def columns(self, table):
        [(_, (columns, _))] = self.run(f"SELECT * FROM {table} LIMIT 0")
        return [column["name"] for column in columns]

    def add(self, records):
        for row in records_table(records).to_pylist():
            given = {name: row[name] for name in EVENT_COLUMNS if row[name] is not None}
            values = ", ".join(map(literal, given.values()))
            self.run(f"INSERT INTO events ({column_list(given)}) VALUES ({values})")


@pytest.fixture(scope="module")
def writer():
    return Writer()


@settings(max_examples=6)
@given(events(15), events(), st.sampled_from(ZONES))
def test_days_follow_late_events_removals_and_the_zone(writer, first, late, zone):
    writer.run("DELETE FROM events", *set_time_zones({SITE: "UTC"}))
    writer.add(first)
    writer.run(*refresh_statements())
    writer.add(late)
    writer.run(f"DELETE FROM events WHERE event_id = '{first[0].event_id}'", *set_time_zones({SITE: zone}))
    writer.run(*refresh_statements())
    expected = plain_visits(records_table([*first[1:], *late]).to_pylist(), zone)
    found = writer.rows(f"SELECT {column_list(expected[0])} FROM visits ORDER BY visit_id")
    assert found == [tuple(visit.values()) for visit in msgspec.to_builtins(expected)]
    assert writer.rows(*refresh_statements()) == [(0,)]


def test_a_deployment_adds_new_columns_and_keeps_the_days():
    writer = Writer()
    writer.add([view()])
    writer.run(*refresh_statements())
    writer.run("ALTER TABLE events DROP COLUMN campaign_medium")
    create_schema(writer, {})
    assert writer.rows("SELECT campaign_medium FROM events") == [(None,)]
    assert writer.rows("SELECT COUNT(*) FROM visits") == [(1,)]
