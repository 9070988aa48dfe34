-- Articles without their text. Imported values override tracked ones, and the URL's section comes last.
-- An article that only a few visits vouch for is not reportable.
SELECT
    COALESCE(i.site, t.site) AS site,
    COALESCE(i.article_id, t.article_id) AS article_id,
    COALESCE(i.url, t.url) AS url,
    COALESCE(i.page, t.page) AS page,
    COALESCE(i.title, t.title) AS title,
    COALESCE(i.category, t.category, t.section) AS category,
    COALESCE(i.author, t.author) AS author,
    COALESCE(i.published_at, t.published_at) AS published_at,
    COALESCE(i.access, t.access) AS access,
    i.article_id IS NOT NULL AS imported,
    COALESCE(t.visits, 0) AS visits,
    (i.article_id IS NOT NULL OR t.visits >= 5) AS reportable,
    (COALESCE(i.category, t.category) IS NULL AND t.section IS NOT NULL) AS category_from_url
FROM imported_articles AS i
FULL JOIN tracked_articles AS t ON t.site = i.site AND t.article_id = i.article_id
WHERE i.same_as IS NULL
