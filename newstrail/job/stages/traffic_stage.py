"""The traffic stage: visits, engagement and conversions, by where they came from."""

from duckdb import DuckDBPyConnection

from newstrail.job.analysis_run import Run
from newstrail.job.breakdowns import MEASURES, break_down, daily_visits, read_groups
from newstrail.job.stage import Stage
from newstrail_analytics.traffic.traffic_summary import MOST_GROUPS, Goal, Traffic
from newstrail_core.disclosure import ENOUGH_PEOPLE, EVIDENCE, FEWEST_PEOPLE

COLUMNS = ("channel", "source", "reader_status", "lead_category", "device", "country")


def analyze(run: Run) -> Traffic:
    db = run.db
    [total] = read_groups(db, f"SELECT 'all' AS name, {MEASURES} FROM visits")
    [(readers, identified)] = db.sql(
        "SELECT count(DISTINCT reader_id), count(reader_id) FROM visits"
    ).fetchall()
    hours = dict(db.sql("SELECT hour, count(*) FROM visits GROUP BY ALL").fetchall())
    return Traffic(
        total=total,
        readers=readers,
        identified_visits=identified,
        daily_visits=daily_visits(db, "visits", run.period),
        hourly_visits=[hours.get(hour, 0) for hour in range(24)]
        if total.visits >= 24 * FEWEST_PEOPLE
        else [],
        breakdowns={column: break_down(db, "visits", column, MOST_GROUPS) for column in COLUMNS},
        goals=_goals(db),
    )


def _goals(db: DuckDBPyConnection) -> list[Goal]:
    rows = db.sql(
        f"""SELECT name, count(*) AS visits
            FROM (SELECT DISTINCT name, visit_id FROM actions WHERE type = 'goal' AND name NOT NULL)
            JOIN (SELECT visit_id, {EVIDENCE} FROM visits) USING (visit_id)
            GROUP BY name HAVING {ENOUGH_PEOPLE} ORDER BY visits DESC, name LIMIT {MOST_GROUPS}"""
    )
    return [Goal(*row) for row in rows.fetchall()]


STAGE = Stage("traffic", analyze, needs=("visits", "actions"))
