-- Every view of an article in time order, with the article as an enum, which pandas holds as small numbers.
SELECT epoch_ms(time) AS time, {reader} AS reader, visit_number AS visit, article_id::viewed_article AS article_id
FROM page_views
WHERE article_id IS NOT NULL
ORDER BY page_views.time, visit_number, step
