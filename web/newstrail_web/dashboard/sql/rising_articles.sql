-- Articles that one source sent far more visits to in the last third of the half hour than in the rest.
-- At a steady rate a third of them fall there. The score is the binomial z of the excess.
WITH arrivals AS (
    SELECT article_id, source, max(age) AS age
    FROM recent
    WHERE type = 'pageview' AND source NOTNULL
    GROUP BY article_id, source, visit_id
),
counts AS (
    SELECT article_id, source, count(*) FILTER (age < $seconds) AS lately, count(*) AS visits
    FROM arrivals
    GROUP BY ALL
)
SELECT c.article_id, coalesce(a.title, a.page, a.article_id), c.source, c.lately, c.visits - c.lately
FROM counts AS c
JOIN article_facts AS a ON a.site = $site AND a.article_id = c.article_id
WHERE c.lately >= 1.5 * (c.visits - c.lately) AND (c.lately - c.visits / 3) / sqrt(c.visits * 2 / 9) >= $score
ORDER BY c.lately - c.visits / 3 DESC, 1, 3
LIMIT $rows
