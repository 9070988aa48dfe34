-- Moves the new rows of {incoming} to events and rejects, and leaves them in {firsts}.
-- The first received wins, in whatever order files arrive, but a reject never blocks an event.
CREATE TEMP TABLE {firsts} DISTKEY("key") AS SELECT i.* FROM {incoming} AS i
QUALIFY ROW_NUMBER() OVER (
    PARTITION BY i."key" ORDER BY CASE WHEN i.reason IS NULL THEN 0 ELSE 1 END, i.received_at
) = 1;

-- An event that is about to be displaced may be needed as a spare.
INSERT INTO {incoming} ({event_columns}) SELECT {event_columns} FROM events
WHERE {recent} AND "key" IN (
    SELECT f."key" FROM {firsts} AS f JOIN events ON events."key" = f."key"
    WHERE f.reason IS NULL AND f.received_at < events.received_at AND {recent}
);

DELETE FROM events USING {firsts}
WHERE events."key" = {firsts}."key" AND {recent}
  AND {firsts}.reason IS NULL AND {firsts}.received_at < events.received_at;

DELETE FROM rejects USING {firsts}
WHERE rejects."key" = {firsts}."key" AND {firsts}.received_at < rejects.received_at;

DELETE FROM {firsts} USING events WHERE events."key" = {firsts}."key" AND {recent};

DELETE FROM {firsts} USING rejects WHERE rejects."key" = {firsts}."key" AND {firsts}.reason IS NOT NULL;

INSERT INTO events ({event_columns}) SELECT {event_columns} FROM {firsts} WHERE reason IS NULL;

INSERT INTO rejects ({reject_columns}) SELECT {reject_columns} FROM {firsts} WHERE reason IS NOT NULL;

-- Each import keeps one copy of each of its records: a duplicate is a spare if its import has no other.
INSERT INTO spares ({columns}) SELECT i.* FROM {incoming} AS i
LEFT JOIN (
    SELECT "key", import_id FROM events WHERE {recent}
    UNION ALL SELECT "key", import_id FROM rejects
    UNION ALL SELECT "key", import_id FROM spares
) AS held ON held."key" = i."key" AND COALESCE(held.import_id, '') = COALESCE(i.import_id, '')
WHERE held."key" IS NULL
QUALIFY ROW_NUMBER() OVER (
    PARTITION BY i."key", i.import_id ORDER BY CASE WHEN i.reason IS NULL THEN 0 ELSE 1 END, i.received_at
) = 1
