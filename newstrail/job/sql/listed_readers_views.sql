-- Every article that the readers of the sampled impressions opened in the period.
WITH readers AS (
    SELECT DISTINCT reader, coalesce('r' || reader_id, 'v' || visit_id) AS who
    FROM sampled_lists
    WHERE widget IS NOT NULL
)
SELECT reader, {moment} AS moment, article_id
FROM page_views
JOIN readers ON who = coalesce('r' || reader_id, 'v' || visit_id)
WHERE article_id IS NOT NULL
ORDER BY ALL
