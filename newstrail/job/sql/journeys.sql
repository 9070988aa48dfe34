-- For each article, story and category: its views, and how many of them went on.
SELECT
    level,
    name,
    sum(views)::BIGINT AS page_views,
    sum(read_on)::BIGINT AS read_on,
    coalesce(sum(views) FILTER (next_article NOTNULL), 0)::BIGINT AS to_articles
FROM article_steps JOIN article_groups USING (article)
WHERE level <> 'author'
GROUP BY level, name
