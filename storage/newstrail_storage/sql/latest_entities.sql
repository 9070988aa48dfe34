-- Each article's entities at its latest analysis.
SELECT r.site, r.article_id, r.person, r.organization, r.location
FROM article_entities_by_run AS r
QUALIFY ROW_NUMBER() OVER (PARTITION BY r.site, r.article_id ORDER BY r.analyzed_at DESC) = 1
