-- The new events, each with its visit's id and with how the visit began.
CREATE VIEW finished AS
SELECT s.* EXCLUDE (position, file, address, agent, robots, context, reason, detail) REPLACE (
    coalesce(s.event_id, hex_key(s.key)) AS event_id,
    coalesce(s.visit_id, e.visit_id, name_of_visit(e.event_id, e.key), name_of_visit(s.event_id, s.key)) AS visit_id,
    if(member ISNULL, s.referrer, e.referrer) AS referrer,
    if(member ISNULL, s.campaign_source, e.campaign_source) AS campaign_source,
    if(member ISNULL, s.campaign_medium, e.campaign_medium) AS campaign_medium,
    if(member ISNULL, s.campaign_name, e.campaign_name) AS campaign_name,
    if(member ISNULL, s.click_id, e.click_id) AS click_id,
    if(member ISNULL, s.channel, e.channel) AS channel,
    if(member ISNULL, s.source, e.source) AS source
)
FROM new_events AS s
LEFT JOIN (FROM entries JOIN staged ON position = entry) AS e ON member = s.position
