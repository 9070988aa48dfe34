-- A gap counts only where both of its periods were analysed and have readers.
WITH present AS (SELECT DISTINCT reader_id, period FROM followed_readers),
sizes AS (SELECT period, count(*) AS readers FROM present GROUP BY 1),
possible AS (
    SELECT later.period - earlier.period AS gap, sum(earlier.readers) AS readers
    FROM sizes AS earlier, sizes AS later
    WHERE gap BETWEEN 1 AND {longest_gap}
    GROUP BY 1
),
seen AS (
    SELECT later.period - earlier.period AS gap, count(*) AS returned
    FROM present AS earlier JOIN present AS later USING (reader_id)
    WHERE earlier.period < later.period
    GROUP BY 1
)
SELECT gap, coalesce(returned, 0) / readers, readers
FROM possible LEFT JOIN seen USING (gap)
WHERE readers >= {fewest}
ORDER BY gap
