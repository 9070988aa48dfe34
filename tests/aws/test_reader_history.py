"""The stages that look back before their period, against the one-machine path."""

from datetime import date, timedelta

from tests.newstrail.job.planted_readers import analyze_readers, store_with
from tests.storage.records import add, rows, view

SITE = "readers.example"


def test_readers_are_followed_back_as_on_one_machine(aws, store, tmp_path):
    records = [
        view(
            f"{reader}-{day}",
            f"{date(2026, 1, 1) + timedelta(day)}T12:00",
            f"a{day // 30}",
            site=SITE,
            reader_id=f"r{reader}",
        )
        for reader in range(12)
        for day in range(6 * reader, 100 - 5 * reader, reader + 1)
    ]
    records.append(view("won", "2026-03-01T08:00", None, site=SITE, reader_id="r0", type="goal", name="join"))
    import_id, _ = add(store, *records)
    local = store_with(tmp_path, records)
    try:
        found, expected = (analyze_readers("2026-03", data, site=SITE) for data in (aws.data, tmp_path))
        assert found.about.stages == expected.about.stages and {"loyalty", "attribution"} <= set(
            found.about.stages
        )
        for table, columns in (
            ("reader_periods", "reader_id, loyalty, loyalty_before, first_visit_day, days"),
            ("reader_calendar", '"day", period'),
            ("article_credit", "article_id, last_article, first_touch"),
        ):
            query = f"SELECT {columns} FROM {table} WHERE site = '{SITE}' ORDER BY 1"
            assert rows(store, query) == rows(local, query) != []
    finally:
        store.undo_import(import_id)
