-- What all of a visit's events add up to. Its number is the same in every build, and quicker to join than its id.
SELECT
    e.site,
    e.origin,
    e.visit_id,
    MIN(e."key") AS visit_number,
    MIN(e."time") AS started_at,
    MAX(e."time") AS ended_at,
    MAX(e.reader_id) AS reader_id,
    -- The alphabet gives the lowest status, so that a visit which subscribes counts as it arrived.
    MIN(e.reader_status) AS reader_status,
    CAST(SUM(e.engaged_ms) AS BIGINT) AS engaged_ms
FROM block_events AS e
GROUP BY 1, 2, 3
