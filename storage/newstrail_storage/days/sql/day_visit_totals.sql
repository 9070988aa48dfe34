-- Visits, summed. The city is left out: with the hour and device, it could point at one person.
SELECT
    v.site, v."day", v.origin, v.left_out, v."hour", v.channel, v.source, v.campaign, v.country, v.device,
    v.reader_status,
    COUNT(*) AS visits,
    CAST(SUM(v.page_views) AS BIGINT) AS page_views,
    CAST(SUM(v.read_on) AS BIGINT) AS read_on,
    CAST(SUM(v.engaged_ms) AS BIGINT) AS engaged_ms,
    CAST(SUM(v.conversions) AS BIGINT) AS conversions,
    CAST(SUM(v.paywall_stops) AS BIGINT) AS paywall_stops
FROM day_visits AS v
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
