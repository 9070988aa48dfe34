-- For the new views and for one earlier import's: how many have the other side's shortly before and after
-- them, in how many minutes, and how many have one on either side.
WITH sides AS (
    SELECT origin, site, time, true AS is_new FROM ours
    UNION ALL SELECT origin, site, time, false FROM theirs WHERE import_id = $import_id AND reader_id ISNULL
), gaps AS (
    SELECT is_new, time,
        time - if(is_new, max(time) FILTER (NOT is_new) OVER past, max(time) FILTER (is_new) OVER past) AS since,
        if(is_new, min(time) FILTER (NOT is_new) OVER future, min(time) FILTER (is_new) OVER future) - time AS until
    FROM sides
    WINDOW past AS (PARTITION BY origin, site ORDER BY time, is_new ROWS UNBOUNDED PRECEDING),
        future AS (PARTITION BY origin, site ORDER BY time DESC, is_new DESC ROWS UNBOUNDED PRECEDING)
), judged AS (
    SELECT *, coalesce(since < to_minutes($idle_minutes), false) AS follows,
        coalesce(until < to_minutes($idle_minutes), false) AS precedes
    FROM gaps
)
SELECT avg((follows AND precedes)::INT),
    count(DISTINCT date_trunc('minute', time)) FILTER (follows AND precedes),
    min(time) FILTER (follows OR precedes), max(time) FILTER (follows OR precedes)
FROM judged GROUP BY is_new ORDER BY is_new
