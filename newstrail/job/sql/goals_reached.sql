-- The goals that most visits reached, of those that may be named. A visit has each goal once.
SELECT name, count(*) AS visits
FROM actions
WHERE type = 'goal' AND name IS NOT NULL
GROUP BY name
HAVING {enough_people}
ORDER BY visits DESC, name
LIMIT {limit}
