-- The site's own clock. Converting minutes is far cheaper than converting events.
SELECT
    c.site,
    c.utc_minute,
    CAST(c.local_minute AS DATE) AS "day",
    CAST(EXTRACT(hour FROM c.local_minute) AS INTEGER) AS "hour"
FROM (
    SELECT m.site, m.utc_minute, CONVERT_TIMEZONE('UTC', COALESCE(s.time_zone, 'UTC'), m.utc_minute) AS local_minute
    FROM (SELECT DISTINCT e.site, DATE_TRUNC('minute', e."time") AS utc_minute FROM block_events AS e) AS m
    LEFT JOIN sites AS s ON s.site = m.site
) AS c
