-- New readers by their first source. Those that too few came from, and the smallest, are taken together.
WITH sources AS (
    SELECT source, count(*) AS readers, count(*) FILTER (returned) AS returned FROM newcomers GROUP BY source
),
named AS (
    SELECT
        CASE
            WHEN readers >= {fewest} AND row_number() OVER (ORDER BY readers DESC, source) <= {most} THEN source
        END AS name,
        readers,
        returned
    FROM sources
)
SELECT name, sum(readers)::BIGINT, sum(returned)::BIGINT FROM named GROUP BY name ORDER BY name IS NULL, 2 DESC, 1
