-- The articles that can have named entities: those with words or with the publisher's tags.
SELECT article_id, title, left(text, {characters}) AS text, persons, organizations, locations
FROM articles
WHERE reportable AND coalesce(title, text, persons, organizations, locations) IS NOT NULL
ORDER BY article_id
