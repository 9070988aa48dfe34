-- The earlier imports with visits that the new events show to be one, and those visits' share of the new.
WITH bridged AS (
    SELECT list(DISTINCT import_id) AS import_ids FROM known
    WHERE reader_id NOTNULL AND entry IN (
        SELECT coalesce(entry, position) FROM new_events LEFT JOIN entries ON member = position
        WHERE position NOT IN (SELECT position FROM known)
    )
    GROUP BY entry HAVING count(DISTINCT visit_id) > 1
)
SELECT list_distinct(flatten(list(import_ids))),
    count(*) / (SELECT count(DISTINCT coalesce(entry, position)) FROM new_events LEFT JOIN entries ON member = position)
FROM bridged
