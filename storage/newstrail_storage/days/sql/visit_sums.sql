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
    CAST(SUM(CASE WHEN e.page = p.page AND e."time" > p.first_view THEN NULL ELSE e.engaged_ms END) AS BIGINT)
        AS engaged_ms,
    MAX(p.page) AS stuck_page,
    MAX(p.first_view) AS stuck_since,
    MAX(p.reloads) AS reloads
FROM block_events AS e
LEFT JOIN stuck_pages AS p ON p.site = e.site AND p.origin = e.origin AND p.visit_id = e.visit_id
GROUP BY 1, 2, 3
