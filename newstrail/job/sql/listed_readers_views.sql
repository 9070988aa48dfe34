-- Every article that the readers of the sampled impressions opened in the period.
WITH readers AS (SELECT DISTINCT reader, reader_id, visit_id FROM sampled_lists WHERE widget IS NOT NULL),
their_visits AS (
    SELECT reader, visit_id FROM readers WHERE reader_id IS NULL
    UNION ALL
    SELECT reader, visit_id FROM visits JOIN (SELECT DISTINCT reader, reader_id FROM readers) USING (reader_id)
)
SELECT reader, {moment} AS moment, article_id
FROM page_views
JOIN their_visits USING (visit_id)
WHERE article_id IS NOT NULL
ORDER BY ALL
