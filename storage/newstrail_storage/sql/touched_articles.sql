-- The stored articles that an import names by id or by page, each with the rows of its other ids.
WITH named AS (
    SELECT site, coalesce(same_as, article_id) AS article FROM stored SEMI JOIN given USING (site, article_id)
    UNION
    SELECT site, article_id FROM stored SEMI JOIN given USING (site, page)
)
FROM stored AS s
SEMI JOIN named AS n ON n.site = s.site AND n.article = coalesce(s.same_as, s.article_id)
