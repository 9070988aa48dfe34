-- A visit that has a stored event goes on under that event's visit id, and begins as it did.
CREATE TABLE known AS
    SELECT position, coalesce(entry, position) AS entry, kept.*
    FROM admitted JOIN kept ON identity = identity_of(admitted.origin, admitted.event_id, admitted.key)
    LEFT JOIN entries ON member = position;
UPDATE staged SET
    key = known.key, time = known.time, referrer = known.referrer, channel = known.channel, source = known.source,
    campaign_source = known.campaign_source, campaign_medium = known.campaign_medium,
    campaign_name = known.campaign_name, click_id = known.click_id
FROM known WHERE staged.position = known.position;
UPDATE staged SET visit_id = first.visit_id
FROM (SELECT entry, arg_min(visit_id, (time, key)) AS visit_id FROM known GROUP BY entry) AS first
WHERE position = entry AND staged.visit_id ISNULL;
