-- Of the views that rest on their address: how many come from addresses with many browsers.
SELECT sum(views), sum(if(agents >= $agents, views, 0)), count(*), max(agents)
FROM (
    SELECT count(*) AS views, count(DISTINCT agent) AS agents FROM new_events
    WHERE address NOTNULL AND coalesce(visit_id, reader_id) ISNULL
    GROUP BY address
)
