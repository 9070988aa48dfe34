"""Groups admitted events into visits, and repeats each visit's first referrer on all its events."""

import secrets
from collections.abc import Callable, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from newstrail_core.sql_files import sql_file
from newstrail_importers.events.arrays import column, with_columns

IDLE_MINUTES = 30
BATCH_ROWS = 1 << 17
PROXY_AGENTS = 5
"""An address with this many different browsers behind it is shared."""
PROXY_SHARE = 0.9
PROXY_VIEWS = 20
"""Fewer views show nothing."""
CROWD_VIEWS = 50
"""Few people see so many pages without a pause, and fewer still arrive in several ways meanwhile."""
CROWD_SOURCES = 3
MOST_VIEWS_A_DAY = 500
"""A page a minute for a whole working day."""
SESSION_ADDRESSES = 5
"""A phone changes its address a few times in a visit. A session with more is several people's."""
COUNTER_LENGTH = 12
"""A longer session id is no count like `session-3`, and is not looked for in the store."""
COUNTERS_LOOKED_UP = 50


def run_sql(db: DuckDBPyConnection, name: str, **parameters: object) -> DuckDBPyConnection:
    """Runs one of the importers' `.sql` files."""
    return db.execute(sql_file("newstrail_importers", name), parameters or None)


class Visits:
    """Holds the events of one import in a database that may spill to disk.

    Addresses get there only as hashes under a secret that is made here and never written down.
    """

    def __init__(self, db: DuckDBPyConnection) -> None:
        self.db = db
        self.rows = 0
        self._secret = secrets.token_hex(12)
        run_sql(db, "staged_table")
        self._columns = set(db.table("staged").columns)

    def add(self, records: pa.Table, raw: pa.Table, *, context: bool = False) -> None:
        """`raw` is what the records were admitted from, with each row's `file`."""
        # Admission drops a reader's id that is an address.
        addresses = pc.coalesce(column(raw, "ip"), column(raw, "reader_id"))
        batch = with_columns(
            records,
            position=pa.arange(self.rows, self.rows + len(raw)),
            file=raw["file"],
            address=addresses.dictionary_encode(),  # DuckDB then hashes each value once
            agent=pc.coalesce(column(raw, "browser"), column(raw, "user_agent")).dictionary_encode(),
            robots=column(raw, "robots", pa.bool_()).fill_null(False),
            context=pa.repeat(context, len(raw)),
        )
        self.rows += len(raw)
        self.db.register("batch", batch)
        for name, kind, *_ in self.db.execute("DESCRIBE batch").fetchall():
            if name not in self._columns:
                self.db.execute(f'ALTER TABLE staged ADD COLUMN "{name}" {kind}')
                self._columns.add(name)
        hashes = f"md5_number_lower('{self._secret}' || address) AS address, hash(agent) AS agent"
        self.db.execute(f"INSERT INTO staged BY NAME SELECT * REPLACE ({hashes}) FROM batch")
        self.db.unregister("batch")

    def number_look_alikes(self, *, context: bool = False) -> None:
        """Gives different keys to the events that only their addresses tell apart."""
        run_sql(self.db, "look_alikes", context=context)

    def scope_sessions(self, stored_readers: Callable[[Sequence[str]], pa.Table]) -> None:
        """Makes ids that count each reader's sessions unique. `stored_readers` says who has such ids."""
        short = self.db.execute(
            "SELECT visit_id FROM staged WHERE origin = 'file' AND length(visit_id) <= ? "
            "AND reader_id NOTNULL GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ?",
            [COUNTER_LENGTH, COUNTERS_LOOKED_UP],
        ).fetchall()
        self.db.register("stored_sessions", stored_readers([visit_id for (visit_id,) in short]))
        [(shared,)] = run_sql(self.db, "shared_sessions").fetchall()
        run_sql(self.db, "session_scoping", shared=shared, most_addresses=SESSION_ADDRESSES)

    def cut(self) -> bool:
        """Finds the crawlers and the visits. Returns whether the addresses were a proxy's."""
        behind_proxy = self._behind_proxy()
        if not behind_proxy:
            run_sql(self.db, "crawlers")
            run_sql(self.db, "scrapers", views=MOST_VIEWS_A_DAY, agents=PROXY_AGENTS, sources=CROWD_SOURCES)
        self.db.execute("CREATE TABLE crowded (position BIGINT)")
        run_sql(self.db, "visit_entries", behind_proxy=behind_proxy, idle_minutes=IDLE_MINUTES)
        if run_sql(self.db, "crowded_visits", views=CROWD_VIEWS, sources=CROWD_SOURCES).fetchall()[0][0]:
            run_sql(self.db, "visit_entries", behind_proxy=behind_proxy, idle_minutes=IDLE_MINUTES)
        run_sql(self.db, "visit_events")
        return behind_proxy

    def _behind_proxy(self) -> bool:
        """Whether nearly all views that rest on their address come from shared ones, or from just one."""
        [(views, shared, addresses, agents)] = run_sql(self.db, "proxy_signs", agents=PROXY_AGENTS).fetchall()
        if not addresses or views < PROXY_VIEWS:
            return False
        return shared >= PROXY_SHARE * views or (addresses == 1 and agents > 1)

    def records(self) -> Iterator[pa.Table]:
        """The rejects, and then the events in order of time, which lets the store write a day once."""
        for query in (sql_file("newstrail_importers", "staged_rejects"), "FROM finished ORDER BY time"):
            yield from map(pa.table, self.db.sql(query).to_arrow_reader(BATCH_ROWS))
