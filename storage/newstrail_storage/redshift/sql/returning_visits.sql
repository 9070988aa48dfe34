-- New visits of erased readers, in which no other reader appears, with their day since 1970.
CREATE TEMP TABLE returned AS
SELECT SHA2(visit_id, 256) AS digest,
    DATEDIFF(day, CAST('1970-01-01' AS DATE), MIN(COALESCE("time", received_at))) AS first_day
FROM incoming
WHERE visit_id IS NOT NULL AND {of_erased_reader} AND NOT {of_erased_visit} AND visit_id NOT IN (
    SELECT visit_id FROM incoming WHERE visit_id IS NOT NULL AND reader_id IS NOT NULL AND NOT {of_erased_reader}
    UNION ALL
    SELECT visit_id FROM events
    WHERE visit_id IN (SELECT visit_id FROM incoming WHERE {of_erased_reader})
      AND reader_id IS NOT NULL AND NOT {of_erased_reader} AND {recent}
)
GROUP BY 1
