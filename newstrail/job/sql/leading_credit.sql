-- One goal's credit, or all goals', for the leading articles or categories. A last row holds all the others.
WITH credit AS (
    SELECT article_id, last_article, first_touch, equal_shares, stops_converted
    FROM article_credit
    WHERE article_id NOTNULL AND coalesce(goal = $goal, true)
    UNION ALL BY NAME
    SELECT article_id, paywall_stops FROM article_paywalls
),
members AS (FROM article_groups WHERE level = $level),
summed AS (
    SELECT name, coalesce(sum(COLUMNS(credit.* EXCLUDE article_id)), 0)
    FROM credit LEFT JOIN members USING (article_id)
    GROUP BY name
),
widely_earned AS (
    SELECT name
    FROM (
        SELECT DISTINCT name, visit_number, {evidence}
        FROM period_conversions JOIN conversion_touches USING (conversion) JOIN members USING (article)
        WHERE from_last = 1 AND coalesce(goal = $goal, true)
    )
    GROUP BY name
    HAVING {enough_people}
),
leaders AS (
    SELECT name, title
    FROM summed JOIN (FROM nameable_groups WHERE level = $level) USING (name)
    ORDER BY greatest(last_article, first_touch, equal_shares) DESC, paywall_stops DESC, name
    LIMIT {most}
)
SELECT
    min(l.title) AS title,
    sum(s.last_article)::DOUBLE AS last_article,
    sum(s.first_touch)::DOUBLE AS first_touch,
    round(fsum(s.equal_shares), 6) AS equal_shares,
    sum(s.paywall_stops)::BIGINT AS paywall_stops,
    sum(s.stops_converted)::BIGINT AS stops_converted,
    coalesce(l.name IN (FROM widely_earned), false) AS by_many
FROM summed AS s LEFT JOIN leaders AS l ON l.name = s.name
GROUP BY l.name
ORDER BY l.name IS NULL, 2 DESC, 4 DESC, 5 DESC, l.name
