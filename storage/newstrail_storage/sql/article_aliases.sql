-- Every id and page by which a recommendation may name an article. Imported names win.
SELECT n.site, n.alias, n.article_id
FROM (
    SELECT i.site, i.article_id AS alias, COALESCE(i.same_as, i.article_id) AS article_id,
        1 AS precedence, 0 AS visits
    FROM imported_articles AS i
    UNION ALL
    SELECT i.site, i.page, i.article_id, 2, 0 FROM imported_pages AS i
    UNION ALL
    SELECT p.site, p.given_id, p.article_id, 3, p.visits FROM page_articles AS p WHERE p.given_id <> ''
    UNION ALL
    SELECT p.site, p.page, p.article_id, 3, p.visits FROM page_articles AS p WHERE p.article_id IS NOT NULL
) AS n
QUALIFY ROW_NUMBER() OVER (PARTITION BY n.site, n.alias ORDER BY n.precedence, n.visits DESC, n.article_id) = 1
