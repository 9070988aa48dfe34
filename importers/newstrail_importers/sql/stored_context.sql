-- Stored events of the visits and readers that this import has too. They need no file to be recognised.
INSERT INTO staged BY NAME
WITH related AS (
    SELECT *, (origin, site, visit_id) IN (
        SELECT (origin, site, visit_id) FROM new_events WHERE visit_id NOTNULL
    ) AS named
    FROM theirs
)
SELECT * EXCLUDE (import_id, identity, named) REPLACE (if(named, visit_id, NULL) AS visit_id),
    -row_number() OVER () AS position, true AS context, false AS robots
FROM related
WHERE named OR (reader_id NOTNULL AND (origin, site, reader_id) IN (
    SELECT (origin, site, reader_id) FROM new_events WHERE visit_id ISNULL AND reader_id NOTNULL
))
