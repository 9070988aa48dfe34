-- The goals that most visits reached, of those that may be named.
SELECT name, count(*) AS visits
FROM (SELECT DISTINCT name, visit_id FROM actions WHERE type = 'goal' AND name IS NOT NULL)
JOIN (SELECT visit_id, {evidence} FROM visits) USING (visit_id)
GROUP BY name
HAVING {enough_people}
ORDER BY visits DESC, name
LIMIT {limit}
