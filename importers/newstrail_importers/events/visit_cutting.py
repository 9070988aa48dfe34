"""Groups admitted events into visits, and repeats each visit's first referrer on all its events."""

import secrets
from collections.abc import Iterator

import pyarrow as pa
from duckdb import DuckDBPyConnection

from newstrail_importers.events.arrays import column, with_columns
from newstrail_importers.events.column_admission import CAMPAIGN

IDLE_MINUTES = 30
BATCH_ROWS = 1 << 17
PROXY_AGENTS = 5
"""An address with this many different browsers behind it is shared."""
PROXY_SHARE = 0.9
PROXY_VIEWS = 20
"""Fewer views show nothing."""

_ENTRY = ("referrer", *CAMPAIGN, "channel", "source")
_ALWAYS = ("site", "url", "type", "event_id", "visit_id", "reader_id", *_ENTRY)
_WORKING = ("position", "address", "file", "agent", "robots")
_ADMITTED = "FROM staged WHERE reason ISNULL AND NOT robots AND position NOT IN (FROM crawls)"


class Visits:
    """Holds the events of one origin in a database that may spill to disk.

    Addresses get there only as hashes under a secret that is made here and never written down.
    """

    def __init__(self, db: DuckDBPyConnection) -> None:
        self._db = db
        self._secret = secrets.token_hex(12)
        self._rows = 0
        self._columns = {"key", "time", "reason", "detail", *_ALWAYS, *_WORKING}
        texts = ", ".join(f"{name} VARCHAR" for name in ("reason", "detail", *_ALWAYS))
        working = "position BIGINT, file BIGINT, address UBIGINT, agent UBIGINT, robots BOOL"
        db.execute(f"CREATE TABLE staged ({working}, key BIGINT, time TIMESTAMP_MS, {texts})")

    def add(self, records: pa.Table, raw: pa.Table) -> None:
        batch = with_columns(
            records,
            position=pa.arange(self._rows, self._rows + len(raw)),
            file=raw["file"],
            address=column(raw, "ip").dictionary_encode(),  # DuckDB then hashes each value once
            agent=column(raw, "user_agent").dictionary_encode(),
            robots=column(raw, "robots", pa.bool_()).fill_null(False),
        )
        self._rows += len(raw)
        rows = self._db.from_arrow(batch)
        for name, kind in zip(rows.columns, rows.types, strict=True):
            if name not in self._columns:
                self._db.execute(f'ALTER TABLE staged ADD COLUMN "{name}" {kind}')
                self._columns.add(name)
        hashes = f"md5_number_lower('{self._secret}' || address) AS address, hash(agent) AS agent"
        rows.query("batch", f"INSERT INTO staged BY NAME SELECT * REPLACE ({hashes}) FROM batch")

    def behind_proxy(self) -> bool:
        """Whether nearly all views that rest on their address come from shared ones, or from just one."""
        views, shared, addresses, most_agents = self._db.execute(f"""
            SELECT sum(views), sum(if(agents >= {PROXY_AGENTS}, views, 0)), count(*), max(agents)
            FROM (
                SELECT count(*) AS views, count(DISTINCT agent) AS agents FROM staged
                WHERE reason ISNULL AND NOT robots AND address NOTNULL
                    AND coalesce(visit_id, reader_id) ISNULL
                GROUP BY address
            )
        """).fetchall()[0]
        if not addresses or views < PROXY_VIEWS:
            return False
        return shared >= PROXY_SHARE * views or (addresses == 1 and most_agents > 1)

    def records(self, *, behind_proxy: bool) -> Iterator[pa.Table]:
        """The rejects, and then the events in order of time, which lets the store write a day once."""
        self._number_look_alikes()
        self._find_crawlers(behind_proxy=behind_proxy)
        self._find_entries(behind_proxy=behind_proxy)
        event_id = "coalesce({0}.event_id, printf('%016x', {0}.key))".format
        rejects = f"""
            SELECT key, site, {event_id("s")} AS event_id, type, time, visit_id, reader_id, url,
                coalesce(reason, 'bot') AS reason, if(reason ISNULL, 'asked for robots.txt', detail) AS detail
            FROM staged AS s WHERE NOT robots AND (reason NOTNULL OR position IN (FROM crawls))
        """
        inherited = ", ".join(f"if(member ISNULL, s.{name}, e.{name}) AS {name}" for name in _ENTRY)
        events = f"""
            SELECT s.* EXCLUDE ({", ".join(_WORKING)}, reason, detail) REPLACE (
                {event_id("s")} AS event_id, {inherited},
                coalesce(s.visit_id, {event_id("e")}, {event_id("s")}) AS visit_id
            )
            FROM ({_ADMITTED}) AS s
            LEFT JOIN (FROM entries JOIN staged ON position = entry) AS e ON member = s.position
            ORDER BY s.time
        """
        for query in (rejects, events):
            yield from map(pa.table, self._db.sql(query).to_arrow_reader(BATCH_ROWS))

    def _number_look_alikes(self) -> None:
        """Rows that differ only in their address are different events; rows that do not are duplicates.

        Where nothing says whose a row is, each repeat within one file is an event of its own.
        """
        self._db.execute("""
            WITH alike AS (
                SELECT position, key, CASE
                    WHEN address NOTNULL OR coalesce(visit_id, reader_id) NOTNULL THEN address
                    ELSE row_number() OVER (PARTITION BY key, file ORDER BY position) END AS whose
                FROM staged
                WHERE key IN (SELECT key FROM staged WHERE event_id ISNULL GROUP BY key HAVING count(*) > 1)
            ), numbered AS (
                SELECT position, dense_rank() OVER (PARTITION BY key ORDER BY first_seen) - 1 AS ordinal
                FROM (SELECT *, min(position) OVER (PARTITION BY key, whose) AS first_seen FROM alike)
            )
            UPDATE staged SET key = xor(key, ordinal)
            FROM numbered WHERE staged.position = numbered.position AND ordinal > 0
        """)

    def _find_crawlers(self, *, behind_proxy: bool) -> None:
        """No browser asks for robots.txt. Browsers do poll feeds, so those prove nothing."""
        self._db.execute(f"""
            CREATE TABLE crawls AS
            SELECT position AS crawled FROM staged
            SEMI JOIN (FROM staged WHERE robots AND NOT {behind_proxy}) AS asking
                ON staged.address = asking.address AND staged.agent = asking.agent
                AND staged.time::DATE = asking.time::DATE
            WHERE reason ISNULL
        """)

    def _find_entries(self, *, behind_proxy: bool) -> None:
        """Pairs each later event of a visit with its first.

        Behind a proxy one browser's name covers many readers, so each arrival from outside starts a visit.
        """
        self._db.execute(f"""
            CREATE TABLE entries AS
            WITH owned AS (
                SELECT position, time, key, visit_id NOTNULL AS named, channel = 'internal' AS inside,
                    type <> 'pageview' AS follows, coalesce(visit_id, reader_id) ISNULL AS guessed,
                    CASE WHEN NOT guessed THEN hash(site, named, coalesce(visit_id, reader_id))
                         WHEN address NOTNULL THEN hash(site, address, agent) ELSE hash(key) END AS owner
                {_ADMITTED}
            ), marked AS (
                SELECT *, coalesce(
                    (time - lag(time) OVER turn >= INTERVAL {IDLE_MINUTES} MINUTE AND NOT named)
                    OR ({behind_proxy} AND guessed AND NOT inside AND NOT follows)
                    OR lag(time) OVER turn ISNULL, false) AS starts,
                    row_number() OVER turn AS step
                FROM owned WINDOW turn AS (PARTITION BY owner ORDER BY time, follows, inside, key, position)
            )
            SELECT position AS member, last_value(CASE WHEN starts THEN position END IGNORE NULLS)
                OVER (PARTITION BY owner ORDER BY step) AS entry
            FROM marked QUALIFY entry <> member
        """)
