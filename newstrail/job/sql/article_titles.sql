-- What to call each of the articles, and its local day of publication, in the order of their ids.
SELECT coalesce(nullif(title, ''), page, url, article_id), timezone($zone, timezone('UTC', published_at))::DATE
FROM articles
WHERE list_contains($ids::TEXT[], article_id)
ORDER BY list_position($ids::TEXT[], article_id)
