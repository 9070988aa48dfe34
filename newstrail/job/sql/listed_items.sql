-- The article that each item of a list means, and every other article of the period.
SELECT item, coalesce(own.article_id, named.article_id, item) AS article_id
FROM (SELECT unnest(articles) AS item FROM sampled_lists UNION SELECT article_id FROM articles)
LEFT JOIN articles AS own ON own.article_id = item
LEFT JOIN article_aliases AS named ON alias = item
ORDER BY 2, 1
