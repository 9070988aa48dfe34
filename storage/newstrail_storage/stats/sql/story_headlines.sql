-- Each story goes by the headline of its most read article.
SELECT s.story_id, arg_max(coalesce(a.title, a.page, a.article_id), (a.visits, a.article_id))
FROM article_stories AS s
JOIN article_facts AS a ON a.article_id = s.article_id
WHERE s.story_id IN (SELECT unnest($ids::TEXT[]))
GROUP BY 1
