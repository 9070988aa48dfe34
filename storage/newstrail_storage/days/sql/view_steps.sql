-- Each page view in its place within the visit. `given_id` is the article id that the event gave, or ''.
SELECT
    v.visit_number,
    e."time",
    e.page,
    COALESCE(e.article_id, '') AS given_id,
    COALESCE(e.view_id, e.page) AS view_name,
    ROW_NUMBER() OVER (PARTITION BY v.visit_number ORDER BY e."time", e."key") AS step,
    LEAD(e.page) OVER (PARTITION BY v.visit_number ORDER BY e."time", e."key") AS next_page,
    LEAD(COALESCE(e.article_id, '')) OVER (PARTITION BY v.visit_number ORDER BY e."time", e."key") AS next_given_id
FROM block_events AS e
JOIN visit_sums AS v ON v.site = e.site AND v.origin = e.origin AND v.visit_id = e.visit_id
WHERE e."type" = 'pageview' AND (v.stuck_since IS NULL OR e.page <> v.stuck_page OR e."time" <= v.stuck_since)
