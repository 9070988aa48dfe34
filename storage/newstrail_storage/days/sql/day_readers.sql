-- One row for each reader with an id, and day.
SELECT
    v.site, v."day", v.origin, v.reader_id,
    COUNT(*) AS visits,
    CAST(SUM(v.page_views) AS BIGINT) AS page_views,
    CAST(SUM(v.engaged_ms) AS BIGINT) AS engaged_ms,
    CAST(SUM(v.conversions) AS BIGINT) AS conversions
FROM day_visits AS v
WHERE v.left_out IS NULL AND v.reader_id IS NOT NULL
GROUP BY 1, 2, 3, 4
