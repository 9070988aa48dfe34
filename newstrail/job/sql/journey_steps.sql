-- For each article, story and category: those of its own level that were most often opened next.
SELECT a.level, a.name, b.name AS next_name, sum(s.views)::BIGINT AS page_views
FROM article_steps AS s
JOIN (FROM article_groups WHERE level = '{level}') AS a ON a.article = s.article
JOIN (FROM article_groups WHERE level = '{level}') AS b ON b.article = s.next_article
GROUP BY a.level, a.name, b.name
QUALIFY row_number() OVER (PARTITION BY a.name ORDER BY sum(s.views) DESC, b.name) <= {most}
