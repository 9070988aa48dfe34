-- Pairs each later event of a visit with its first. Where one address and browser stand for many readers,
-- each arrival from outside starts a visit. Where nothing says whose an event is, each view does, and
-- other events follow the latest view of their page.
CREATE OR REPLACE TABLE entries AS
WITH owned AS (
    SELECT position, time, key, visit_id NOTNULL AS named, coalesce(channel = 'internal', false) AS inside,
        type <> 'pageview' AS follows, coalesce(visit_id, reader_id) ISNULL AS guessed,
        guessed AND (address ISNULL OR (NOT inside AND ($behind_proxy OR position IN (FROM crowded)))) AS arrives,
        CASE WHEN NOT guessed THEN hash(origin, site, named, coalesce(visit_id, reader_id))
             WHEN address NOTNULL THEN hash(origin, site, address, agent)
             ELSE hash(origin, site, page, agent, device, country) END AS owner
    FROM admitted
), marked AS (
    SELECT position, owner, row_number() OVER turn AS step,
        step = 1 OR (time - lag(time) OVER turn >= to_minutes($idle_minutes) AND NOT named)
            OR (arrives AND NOT follows AND key <> lag(key) OVER turn) AS starts
    FROM owned WINDOW turn AS (PARTITION BY owner ORDER BY time, follows, inside, key, position)
)
SELECT position AS member,
    last_value(CASE WHEN starts THEN position END IGNORE NULLS) OVER (PARTITION BY owner ORDER BY step) AS entry
FROM marked QUALIFY entry <> member
