-- The first categories of the visits that read more than one.
WITH visited AS (
    SELECT visit_number, {evidence}, list(name ORDER BY step) FILTER (name NOTNULL) AS names
    FROM sampled_views LEFT JOIN (FROM article_groups WHERE level = 'category') USING (article)
    GROUP BY ALL
)
SELECT
    list_filter(names, lambda name, place: place = 1 OR name <> names[place - 1])[:{length}] AS categories,
    count(*) / (SELECT count(*) FROM visited) AS share
FROM visited
WHERE len(list_distinct(names)) > 1
GROUP BY categories
HAVING {enough_people}
ORDER BY share DESC, categories
LIMIT {most}
