-- Rows that differ only in their address are different events; rows that do not are duplicates.
-- Where nothing says whose a row is, each repeat within one file is an event of its own.
WITH unnamed AS (
    FROM staged WHERE event_id ISNULL AND context = $context
), alike AS (
    SELECT position, key, CASE
        WHEN address NOTNULL OR coalesce(visit_id, reader_id) NOTNULL THEN address
        ELSE row_number() OVER (PARTITION BY key, file ORDER BY position) END AS whose
    FROM unnamed
    WHERE key IN (SELECT key FROM unnamed GROUP BY key HAVING count(*) > 1)
), numbered AS (
    SELECT position, dense_rank() OVER (PARTITION BY key ORDER BY first_seen) - 1 AS ordinal
    FROM (SELECT *, min(position) OVER (PARTITION BY key, whose) AS first_seen FROM alike)
)
UPDATE staged SET key = xor(key, ordinal)
FROM numbered WHERE staged.position = numbered.position AND ordinal > 0
