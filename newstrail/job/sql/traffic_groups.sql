-- For each of the columns, the largest groups of visits that may be named, all in one pass.
SELECT
    {column_name} AS breakdown,
    coalesce({columns}, 'UNK') AS name,
    {sums},
    histogram(day::DATE) AS days,
    histogram(panel) AS panels
FROM (SELECT *, (1000 * engaged_seconds)::BIGINT AS engaged_ms, {panel} AS panel FROM visits)
GROUP BY GROUPING SETS ({columns})
HAVING {may_name}
QUALIFY row_number() OVER (PARTITION BY breakdown ORDER BY count(*) DESC, name) <= {limit}
ORDER BY count(*) DESC, name
