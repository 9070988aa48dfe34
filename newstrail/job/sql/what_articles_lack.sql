-- How many of the articles that were read lack each field. A URL's section is a guess, not a category.
SELECT
    count(*) AS articles,
    count(*) FILTER (category_from_url) AS url_categories,
    count(*) - count(title) AS title,
    count(*) - count(text) AS text,
    count(*) FILTER (category IS NULL OR category_from_url) AS category,
    count(*) - count(author) AS author,
    count(*) - count(published_at) AS published_at
FROM articles
WHERE was_read
