-- Every article that the readers of the sampled impressions opened in the period.
SELECT reader, {moment} AS moment, article_id
FROM (SELECT {reader} AS reader, time, article_id FROM page_views WHERE article_id IS NOT NULL)
SEMI JOIN (SELECT reader FROM sampled_lists WHERE widget IS NOT NULL) USING (reader)
ORDER BY ALL
