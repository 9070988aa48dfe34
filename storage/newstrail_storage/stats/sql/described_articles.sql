-- What is known of the articles with these ids.
SELECT a.article_id, coalesce(a.title, a.page, a.article_id), a.url, a.category, a.author, a.published_at, s.story_id
FROM article_facts AS a
LEFT JOIN article_stories AS s ON s.article_id = a.article_id
WHERE a.article_id IN (SELECT unnest($ids::TEXT[]))
