-- Each article as itself, and under its story, its category and each of its authors.
-- `article` stands for its id, which is slower to join.
WITH grouped AS (
    SELECT article_id, 'article' AS level, article_id AS name, coalesce(nullif(title, ''), page, url, article_id) AS title
    FROM article_facts
    UNION ALL
    SELECT article_id, 'category', category, category FROM article_facts
    UNION ALL
    SELECT article_id, 'author', one, one FROM article_facts, unnest(list_distinct(split(author, '; '))) AS authors (one)
    UNION ALL
    SELECT article_id, 'story', story_id, title FROM ({stories})
)
SELECT hash(article_id) AS article, * FROM grouped WHERE name <> ''
