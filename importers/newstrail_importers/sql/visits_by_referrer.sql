-- Without the earlier log, a visit that begins inside the site continues a stored one that had just ended
-- on the page that it came from, on the same kind of device.
WITH ended AS (
    SELECT *, regexp_replace(url, '^https?://(www\.)?|\?.*', '', 'g') AS left_from FROM theirs
    WHERE list_contains($import_ids, import_id) AND reader_id ISNULL AND visit_id NOT IN (SELECT visit_id FROM known)
    QUALIFY row_number() OVER (PARTITION BY visit_id ORDER BY time DESC, key) = 1
), begun AS (
    SELECT *, regexp_replace(referrer, '^https?://(www\.)?', '') AS left_from FROM new_events
    WHERE channel = 'internal' AND coalesce(visit_id, reader_id) ISNULL
        AND position NOT IN (SELECT member FROM entries)
), seam AS (
    SELECT (SELECT max(time) FROM ended) AS moment
), pairs AS (
    SELECT position, e.*
    FROM (
        SELECT *, row_number() OVER (PARTITION BY origin, site, device, left_from ORDER BY time, key) AS turn
        FROM begun, seam WHERE time >= moment - to_minutes($idle_minutes)
    ) AS b
    JOIN (
        SELECT *, row_number() OVER (PARTITION BY origin, site, device, left_from ORDER BY time DESC, key) AS turn
        FROM ended
    ) AS e ON (b.origin, b.site, b.device, b.left_from, b.turn)
        IS NOT DISTINCT FROM (e.origin, e.site, e.device, e.left_from, e.turn)
    WHERE b.time >= e.time AND b.time - e.time < to_minutes($idle_minutes)
)
UPDATE staged SET
    visit_id = pairs.visit_id, referrer = pairs.referrer, channel = pairs.channel, source = pairs.source,
    campaign_source = pairs.campaign_source, campaign_medium = pairs.campaign_medium,
    campaign_name = pairs.campaign_name, click_id = pairs.click_id
FROM pairs WHERE staged.position = pairs.position
