-- The article that an event means: the imported one with its id or page, or else the id that it gave.
-- An event that knows only the page, as in a log, takes the id that most visits gave for that page.
WITH claims AS (
    SELECT s.site, s.page, s.given_id, CAST(SUM(s.visits) AS BIGINT) AS visits
    FROM sightings AS s
    GROUP BY 1, 2, 3
),
usual AS (
    SELECT c.site, c.page, c.given_id
    FROM claims AS c
    WHERE c.given_id <> '' AND c.given_id <> c.page
    QUALIFY ROW_NUMBER() OVER (PARTITION BY c.site, c.page ORDER BY c.visits DESC, c.given_id) = 1
)
SELECT
    c.site,
    c.page,
    c.given_id,
    c.visits,
    COALESCE(
        by_id.same_as,
        by_id.article_id,
        by_page.article_id,
        CASE WHEN c.given_id = c.page THEN u.given_id END,
        NULLIF(c.given_id, '')
    ) AS article_id
FROM claims AS c
LEFT JOIN imported_articles AS by_id ON by_id.site = c.site AND by_id.article_id = c.given_id
LEFT JOIN imported_pages AS by_page ON by_page.site = c.site AND by_page.page = c.page
LEFT JOIN usual AS u ON u.site = c.site AND u.page = c.page
