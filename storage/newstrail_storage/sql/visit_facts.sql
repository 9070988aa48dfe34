-- The columns of `visits` that need no article.
SELECT
    v.site, v.visit_id, v.reader_id, v.started_at, v."day", v.origin, v.channel, v.source, v."hour",
    CASE EXTRACT(dow FROM v."day")
        WHEN 0 THEN 'Sunday' WHEN 1 THEN 'Monday' WHEN 2 THEN 'Tuesday' WHEN 3 THEN 'Wednesday'
        WHEN 4 THEN 'Thursday' WHEN 5 THEN 'Friday' ELSE 'Saturday'
    END AS weekday,
    CAST(CEIL(CAST(EXTRACT(day FROM v."day") AS FLOAT8) / 7.0) AS INTEGER) AS week_of_month,
    CAST(EXTRACT(month FROM v."day") AS INTEGER) AS "month",
    v.city, v.country, v.device, v.page_views, v.reader_status,
    CAST(v.engaged_ms AS FLOAT8) * 0.001 AS engaged_seconds,
    v.conversions, v.paywall_stops, v.campaign, v.read_on, v.ended_at, v.visit_number,
    v.depth AS given_depth, v.lead_page, v.lead_given_id, v.lead_time, v.lead_day
FROM counted_visits AS v
