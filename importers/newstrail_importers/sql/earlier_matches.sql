-- For each earlier import: its events near this one, those that are here too, and those that are here or
-- differ from a new one at most by a time zone, which is a whole number of quarters of an hour.
WITH seen AS (
    SELECT page, type, epoch_ms(time) AS ms, identity_of(origin, event_id, key) AS identity
    FROM staged WHERE NOT robots AND site NOTNULL
), earlier AS (
    SELECT import_id, page, type, epoch_ms(time) AS ms, identity IN (SELECT identity FROM seen) AS matched
    FROM stored
), alike AS (
    SELECT import_id, count(*) AS resembling
    FROM (FROM earlier WHERE NOT matched AND list_contains($doubtful, import_id)) AS e
    SEMI JOIN seen AS s ON s.page = e.page AND s.type = e.type AND s.ms % 900000 = e.ms % 900000
        AND abs(s.ms - e.ms) <= $shift_hours * 3600000
    GROUP BY import_id
)
SELECT import_id, count(*), count(*) FILTER (matched), count(*) FILTER (matched) + coalesce(min(resembling), 0)
FROM earlier LEFT JOIN alike USING (import_id) GROUP BY import_id
