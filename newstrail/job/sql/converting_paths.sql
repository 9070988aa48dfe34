-- The last category that was read before a conversion, and the last other one before that.
WITH touched AS (
    SELECT conversion, name, min(from_last) AS from_last
    FROM conversion_touches JOIN (FROM article_groups WHERE level = 'category') USING (article)
    GROUP BY conversion, name
),
paths AS (SELECT conversion, list_reverse(arg_min(name, from_last, 2)) AS categories FROM touched GROUP BY conversion)
SELECT categories, goal, count(*) / (SELECT count(*) FROM period_conversions) AS share
FROM paths JOIN period_conversions USING (conversion)
GROUP BY categories, goal
HAVING {enough_people}
ORDER BY share DESC, goal, categories
LIMIT {most}
