-- A stored visit's depth and lead follow the ids that its events gave. They are worked out again for the few
-- visits that saw a page which only an import calls an article, or an article that goes by several ids.
WITH seen AS (
    SELECT DISTINCT t.site, t.origin, t.page, t.given_id, p.article_id
    FROM counted_page_totals AS t
    JOIN page_articles AS p ON p.site = t.site AND p.page = t.page AND p.given_id = t.given_id
    WHERE p.article_id IS NOT NULL
),
irregular AS (
    SELECT s.site, s.origin, s.page, s.given_id
    FROM seen AS s
    QUALIFY s.given_id = ''
        OR MIN(s.given_id) OVER (PARTITION BY s.site, s.origin, s.article_id)
            <> MAX(s.given_id) OVER (PARTITION BY s.site, s.origin, s.article_id)
        OR MIN(s.article_id) OVER (PARTITION BY s.site, s.origin, s.given_id)
            <> MAX(s.article_id) OVER (PARTITION BY s.site, s.origin, s.given_id)
),
reads AS (
    SELECT w.visit_number, w.step, w."time", w.view_day, p.article_id
    FROM day_page_views AS w
    JOIN page_articles AS p ON p.site = w.site AND p.page = w.page AND p.given_id = w.given_id
    WHERE p.article_id IS NOT NULL AND w.visit_number IN (
        SELECT x.visit_number
        FROM day_page_views AS x
        JOIN irregular AS i ON i.site = x.site AND i.origin = x.origin AND i.page = x.page AND i.given_id = x.given_id
    )
)
SELECT r.visit_number, v.depth, r.article_id, r."time", r.view_day
FROM (SELECT r.visit_number, MIN(r.step) AS step, COUNT(DISTINCT r.article_id) AS depth FROM reads AS r GROUP BY 1) AS v
JOIN reads AS r ON r.visit_number = v.visit_number AND r.step = v.step
