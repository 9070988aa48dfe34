-- Page views, summed for each page and source.
SELECT
    p.site, p."day", p.origin, p.view_day, p.page, p.given_id, p.channel, p.source,
    COUNT(*) AS page_views,
    CAST(SUM(p.read_on) AS BIGINT) AS read_on,
    CAST(SUM(p.engaged_ms) AS BIGINT) AS engaged_ms,
    CAST(SUM(p.conversions) AS BIGINT) AS conversions,
    CAST(SUM(p.paywall_stops) AS BIGINT) AS paywall_stops
FROM day_page_views AS p
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
