-- A log and the tracker see the same readers, so each local day counts one origin: the tracker if it saw
-- at least half as many page views as any other, since blockers hide some, and otherwise the fullest.
-- Only the first few views of each visit vote, so that no one client can swing it.
SELECT
    d.site,
    d."day",
    d.origin,
    d.page_views,
    ROW_NUMBER() OVER (
        PARTITION BY d.site, d."day"
        ORDER BY CASE WHEN d.origin = 'tracker' THEN 2 * d.votes + 0.5 ELSE d.votes END DESC, d.origin
    ) = 1 AS counted
FROM (
    SELECT t.site, t."day", t.origin, CAST(SUM(t.page_views) AS BIGINT) AS page_views, SUM(t.votes) AS votes
    FROM day_visit_totals AS t
    WHERE t.left_out IS NULL
    GROUP BY 1, 2, 3
) AS d
