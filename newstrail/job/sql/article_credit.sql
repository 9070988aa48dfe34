-- Each goal's conversions, shared out among articles in three ways. Those that followed no article stand under
-- a null one, so that each way adds up.
SELECT
    article_id,
    goal,
    count(*) FILTER (coalesce(from_last, 1) = 1) AS last_article,
    count(*) FILTER (coalesce(is_first, true)) AS first_touch,
    round(fsum(coalesce(equal_share, 1)), 9) AS equal_shares,
    count(*) FILTER (from_last = 1 AND stopped) AS stops_converted
FROM period_conversions
LEFT JOIN conversion_touches USING (conversion)
LEFT JOIN (FROM article_groups WHERE level = 'article') USING (article)
GROUP BY article_id, goal
