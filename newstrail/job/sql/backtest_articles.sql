-- The articles that were read or published in a backtest's days, as they were first described.
-- `articles` will not do for that: it takes what most visits reported, the later ones included.
WITH first_seen AS (
    SELECT
        s.article_id,
        first(s.title ORDER BY s.title IS NULL, s.visits DESC, s.title) AS title,
        first(coalesce(s.category, s.section) ORDER BY s.category IS NULL, s.visits DESC, s.category, s.section)
            AS category,
        min(s.published_at) AS published_at
    FROM (
        SELECT s.*, p.article_id
        FROM day_sightings AS s
        JOIN page_articles AS p USING (site, page, given_id)
        WHERE p.article_id IS NOT NULL
        QUALIFY s.day = min(s.day) OVER (PARTITION BY p.article_id)
    ) AS s
    GROUP BY ALL
)
SELECT
    article_id,
    epoch_ms(coalesce(i.published_at, f.published_at)) AS published,
    i.published_at IS NOT NULL AS imported,
    coalesce(i.category, f.category) AS category,
    coalesce(i.title, f.title) AS title
FROM (FROM imported_articles WHERE same_as IS NULL) AS i
FULL JOIN first_seen AS f USING (article_id)
WHERE article_id IN (SELECT unnest(enum_range(NULL::viewed_article))) OR {published_in_reach}
