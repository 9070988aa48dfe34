-- One row a page view, with its visit's day and traits. Engagement goes to the view whose id it names, or
-- without ids to the visit's first view of its page.
WITH engagement AS (
    SELECT
        v.visit_number,
        COALESCE(e.view_id, e.page) AS view_name,
        CAST(SUM(e.engaged_ms) AS BIGINT) AS engaged_ms,
        MAX(e.scroll_depth) AS scroll_depth
    FROM block_events AS e
    JOIN visit_sums AS v ON v.site = e.site AND v.origin = e.origin AND v.visit_id = e.visit_id
    WHERE (e.engaged_ms IS NOT NULL OR e.scroll_depth IS NOT NULL)
        AND (v.stuck_since IS NULL OR e.page <> v.stuck_page OR e."time" <= v.stuck_since)
    GROUP BY 1, 2
),
engaged AS (
    SELECT n.visit_number, n.view_name, n.engaged_ms, n.scroll_depth, MIN(s.step) AS step
    FROM engagement AS n
    JOIN view_steps AS s ON s.visit_number = n.visit_number AND s.view_name = n.view_name
    GROUP BY 1, 2, 3, 4
),
earned AS (
    SELECT g.visit_number, g.step, SUM(g.conversions) AS conversions, SUM(g.paywall_stops) AS paywall_stops
    FROM counted_goals AS g
    GROUP BY 1, 2
)
SELECT
    v.site, v."day", v.origin, v.visit_id, v.visit_number, v.reader_id, v.started_at, v."hour",
    v.channel, v.source, v.campaign, v.city, v.country, v.device, v.reader_status,
    s.step, s."time", m."day" AS view_day, s.page, s.given_id, s.next_page, s.next_given_id,
    CASE WHEN s.next_page <> s.page THEN 1 ELSE 0 END AS read_on,
    n.engaged_ms,
    n.scroll_depth,
    CAST(COALESCE(g.conversions, 0) AS BIGINT) AS conversions,
    CAST(COALESCE(g.paywall_stops, 0) AS BIGINT) AS paywall_stops
FROM view_steps AS s
JOIN day_visits AS v ON v.visit_number = s.visit_number
JOIN local_minutes AS m ON m.site = v.site AND m.utc_minute = DATE_TRUNC('minute', s."time")
LEFT JOIN engaged AS n ON n.visit_number = s.visit_number AND n.step = s.step
LEFT JOIN earned AS g ON g.visit_number = s.visit_number AND g.step = s.step
WHERE v.left_out IS NULL
