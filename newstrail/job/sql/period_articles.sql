-- The articles that were published, read or recommended in the period.
WITH read AS (
    SELECT DISTINCT p.article_id
    FROM (SELECT DISTINCT w.page, w.given_id FROM counted_page_views AS w) JOIN page_articles AS p USING (page, given_id)
),
recommended AS (
    SELECT DISTINCT unnest(from_json(items, '["VARCHAR"]')) AS alias
    FROM counted_actions AS a WHERE type = 'impression'
)
SELECT *, coalesce(article_id IN (FROM read), false) AS was_read
FROM ({articles})
WHERE {published_in_period} OR was_read
    OR article_id IN (SELECT article_id FROM article_aliases AS n JOIN recommended USING (alias))
ORDER BY article_id
