-- The fate of each row of `incoming`, given the rows of `stored` that share a key with one.
-- The first received wins, but a reject never blocks an event.
CREATE OR REPLACE TEMP TABLE judged AS
SELECT position, key, import_id, time, received_at, reason, coalesce(reason, channel, 'unknown') AS subset, CASE
    WHEN removed NOTNULL THEN removed
    WHEN row_number() OVER (PARTITION BY key ORDER BY removed NOTNULL, reason NOTNULL, received_at, position) > 1
      OR key IN (SELECT key FROM stored WHERE is_event AND NOT is_spare)
      OR (reason NOTNULL AND key IN (SELECT key FROM stored WHERE NOT is_spare))
        THEN 'duplicate'
    WHEN reason ISNULL THEN 'events' ELSE 'rejects' END AS fate
FROM incoming
