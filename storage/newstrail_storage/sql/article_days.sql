-- Content success: an article's page-view rank in its category on a day, from 1 (least read) to 100.
WITH ranked AS (
    SELECT
        d.site, d."day", d.article_id, d.page_views, a.category, a.author, a.published_at,
        DENSE_RANK() OVER (PARTITION BY d.site, d."day", a.category ORDER BY d.page_views) - 1 AS below,
        DENSE_RANK() OVER (PARTITION BY d.site, d."day", a.category ORDER BY d.page_views DESC) - 1 AS above
    FROM (
        SELECT t.site, t.view_day AS "day", p.article_id, CAST(SUM(t.page_views) AS BIGINT) AS page_views
        FROM counted_page_totals AS t
        JOIN page_articles AS p ON p.site = t.site AND p.page = t.page AND p.given_id = t.given_id
        GROUP BY 1, 2, 3
    ) AS d
    JOIN article_facts AS a ON a.site = d.site AND a.article_id = d.article_id
)
SELECT
    r.site, r."day", r.article_id, r.page_views, r.category, r.author, r.published_at,
    r."day" - CAST(CONVERT_TIMEZONE('UTC', COALESCE(s.time_zone, 'UTC'), r.published_at) AS DATE) AS days_old,
    CASE
        WHEN r.above = 0 THEN 100
        ELSE CAST(FLOOR(1.5 + 99 * CAST(r.below AS FLOAT8) / CAST(r.below + r.above AS FLOAT8)) AS INTEGER)
    END AS content_success
FROM ranked AS r
LEFT JOIN sites AS s ON s.site = r.site
