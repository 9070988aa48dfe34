-- What only the imports that stay have, and what only this one has.
CREATE VIEW kept AS FROM stored WHERE import_id NOT IN (FROM covered);
CREATE TABLE theirs AS
    FROM kept WHERE identity NOT IN (SELECT identity_of(origin, event_id, key) FROM staged);
CREATE TABLE ours AS
    SELECT origin, site, time FROM new_events
    WHERE address NOTNULL AND coalesce(visit_id, reader_id) ISNULL
        AND identity_of(origin, event_id, key) NOT IN (SELECT identity FROM kept);
