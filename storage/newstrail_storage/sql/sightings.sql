-- Each description of a page that events ever carried, and how many visits viewed it so.
SELECT
    s.site, s.page, s.given_id, s.section, s.title, s.category, s.author, s.published_at, s.access,
    MIN(s.url) AS url,
    CAST(SUM(s.visits) AS BIGINT) AS visits
FROM day_sightings AS s
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9
