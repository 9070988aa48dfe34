"""Answers a question from a store's modelled days."""

from dataclasses import dataclass
from datetime import timedelta

import pyarrow as pa

from newstrail_core.errors import UserError
from newstrail_core.notes import Note
from newstrail_core.periods import day_bounds
from newstrail_storage.days.day_store import Reach
from newstrail_storage.duck import count
from newstrail_storage.duck_tables import DuckTables, open_tables
from newstrail_storage.stats.stats_question import Question
from newstrail_storage.stats.stats_sql import Table, choose_table, question_sql
from newstrail_storage.store import Store
from newstrail_storage.views import tables_read


@dataclass(frozen=True)
class Answer:
    rows: pa.Table
    """A column for each dimension, and then for each metric."""
    notes: list[Note]


def answer(store: Store, question: Question) -> Answer:
    """Exact, and up to date with every event that has arrived."""
    table = choose_table(question)
    sql = question_sql(question, table)
    names = [*tables_read(sql), "day_visit_totals"]
    with open_tables(store, names, Reach(question.site, question.first, question.last)) as tables:
        tables.define(names)
        if not count(tables.db, "day_visit_totals") and question.site not in (sites := store.sites()):
            raise UserError(
                f"There is no data of {question.site}: choose {' or '.join(sites) or 'another --data'}."
            )
        _refuse_if_expired(store, question, table, tables)
        return Answer(tables.db.sql(sql).to_arrow_table(), _notes(question, tables))


def _refuse_if_expired(store: Store, question: Question, table: Table, tables: DuckTables) -> None:
    """Only days that have visits count, so that a range may begin before the data does."""
    if not table.has_ids or not (expired := store.expired_days()):
        return
    zone = store.time_zones().get(question.site, "UTC")
    days = tables.db.sql("SELECT DISTINCT day FROM day_visit_totals").fetchall()
    windows = {day: day_bounds(day, day, zone) for (day,) in days}
    lacking = [
        day
        for day, (start, end) in windows.items()
        if {start.date(), (end - timedelta(seconds=1)).date()} & expired
    ]
    if lacking:
        raise UserError(
            f"The events up to {max(lacking)} have expired, and their totals cannot answer this: begin on "
            f"{max(lacking) + timedelta(1)}, or leave out readers, city, segment and the visits of pages."
        )


def _notes(question: Question, tables: DuckTables) -> list[Note]:
    db = tables.db
    if not count(db, "day_visit_totals"):
        return [Note("no_visits_in_range", {"site": question.site})]
    views = "sum(coalesce(reloads, 0) + if(left_out NOTNULL, page_views, 0))"
    [(left_out,)] = db.sql(f"SELECT {views} FROM day_visit_totals").fetchall()
    return [Note("views_left_out", {"views": left_out})] if left_out else []
