-- Visits, summed. The city is left out: with the hour and device, it could point at one person.
-- `votes` choose the day's origin: five page views of a visit at most, which is all that most visits have.
SELECT
    v.site, v."day", v.origin, v.left_out, v."hour", v.channel, v.source, v.campaign, v.country, v.device,
    v.reader_status,
    COUNT(*) AS visits,
    CAST(SUM(v.page_views) AS BIGINT) AS page_views,
    CAST(SUM(v.read_on) AS BIGINT) AS read_on,
    CAST(SUM(v.engaged_ms) AS BIGINT) AS engaged_ms,
    CAST(SUM(v.conversions) AS BIGINT) AS conversions,
    CAST(SUM(v.paywall_stops) AS BIGINT) AS paywall_stops,
    CAST(SUM(CASE WHEN v.page_views > 5 THEN 5 ELSE v.page_views END) AS BIGINT) AS votes,
    COUNT(v.reloads) AS stuck_visits,
    CAST(SUM(v.reloads) AS BIGINT) AS reloads
FROM day_visits AS v
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
