-- Whether a table numbers its sessions for each reader: most readers then share an id with others.
WITH pairs AS (
    SELECT site, visit_id, reader_id FROM staged
    WHERE origin = 'file' AND visit_id NOTNULL AND reader_id NOTNULL
    UNION SELECT site, visit_id, reader_id FROM stored_sessions
), ids AS (
    SELECT count(*) AS readers FROM pairs GROUP BY site, visit_id
)
SELECT coalesce(sum(readers) FILTER (readers > 1) > greatest(2, sum(readers) / 2), false) FROM ids
