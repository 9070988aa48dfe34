-- Each description of a page that events carried, and how many visits viewed it so.
SELECT
    v.site,
    v."day",
    e.page,
    COALESCE(e.article_id, '') AS given_id,
    e.section,
    e.article_title AS title,
    e.article_category AS category,
    e.article_author AS author,
    e.article_published_at AS published_at,
    e.article_access AS access,
    MIN(e.url) AS url,
    COUNT(DISTINCT CASE WHEN e."type" = 'pageview' THEN v.visit_number END) AS visits
FROM block_events AS e
JOIN day_visits AS v ON v.site = e.site AND v.origin = e.origin AND v.visit_id = e.visit_id
WHERE v.left_out IS NULL
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
