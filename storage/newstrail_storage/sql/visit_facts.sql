-- One row a visit, dated by its first event. Its lead is the first article that it viewed.
WITH totals AS (
    SELECT
        e.site,
        e.visit_id,
        MAX(e.reader_id) AS reader_id,
        -- The alphabet gives the lowest status, so that a visit which subscribes counts as it arrived.
        MIN(e.reader_status) AS reader_status,
        COUNT(DISTINCT CASE WHEN e."type" = 'pageview' THEN e.resolved_article_id END) AS depth,
        COUNT(CASE WHEN e."type" = 'pageview' THEN 1 END) AS page_views,
        CAST(SUM(e.engaged_ms) AS FLOAT8) * 0.001 AS engaged_seconds,
        COUNT(CASE WHEN e."type" = 'goal' AND LOWER(COALESCE(e.name, '')) NOT LIKE 'paywall%' THEN 1 END) AS conversions,
        COUNT(CASE WHEN e."type" = 'goal' AND LOWER(e.name) LIKE 'paywall%' THEN 1 END) AS paywall_stops
    FROM counted_events AS e
    GROUP BY 1, 2
),
arrivals AS (
    SELECT e.site, e.visit_id, e."time", e.local_minute, e."day", e.origin, e.channel, e.source, e.city, e.country, e.device
    FROM counted_events AS e
    QUALIFY ROW_NUMBER() OVER (PARTITION BY e.site, e.visit_id ORDER BY e."time", e."key") = 1
),
leads AS (
    SELECT e.site, e.visit_id, e."day", e.resolved_article_id AS article_id
    FROM counted_events AS e
    WHERE e."type" = 'pageview' AND e.resolved_article_id IS NOT NULL
    QUALIFY ROW_NUMBER() OVER (PARTITION BY e.site, e.visit_id ORDER BY e."time", e."key") = 1
),
lead_articles AS (
    SELECT
        d.site, d."day", d.article_id, d.content_success, a.category, a.author,
        DATEDIFF(day, CAST(CONVERT_TIMEZONE('UTC', COALESCE(s.time_zone, 'UTC'), a.published_at) AS DATE), d."day") AS age
    FROM article_days AS d
    JOIN article_facts AS a ON a.site = d.site AND a.article_id = d.article_id
    LEFT JOIN sites AS s ON s.site = d.site
)
SELECT
    f.site,
    f.visit_id,
    t.reader_id,
    f."time" AS started_at,
    f."day",
    f.origin,
    f.channel,
    COALESCE(f.source, 'UNK') AS source,
    CAST(EXTRACT(hour FROM f.local_minute) AS INTEGER) AS "hour",
    CASE EXTRACT(dow FROM f."day")
        WHEN 0 THEN 'Sunday' WHEN 1 THEN 'Monday' WHEN 2 THEN 'Tuesday' WHEN 3 THEN 'Wednesday'
        WHEN 4 THEN 'Thursday' WHEN 5 THEN 'Friday' ELSE 'Saturday'
    END AS weekday,
    CAST(CEIL(CAST(EXTRACT(day FROM f."day") AS FLOAT8) / 7.0) AS INTEGER) AS week_of_month,
    CAST(EXTRACT(month FROM f."day") AS INTEGER) AS "month",
    COALESCE(f.city, 'UNK') AS city,
    COALESCE(f.country, 'UNK') AS country,
    COALESCE(f.device, 'UNK') AS device,
    t.depth,
    t.page_views,
    a.content_success,
    CASE WHEN a.age < 0 THEN 0 ELSE a.age END AS posting_duration,
    CAST(24 * a.age AS FLOAT8) AS article_age_hours,
    l.article_id AS lead_article_id,
    COALESCE(a.category, 'UNK') AS lead_category,
    COALESCE(a.author, 'UNK') AS columnist,
    COALESCE(t.reader_status, 'UNK') AS reader_status,
    t.engaged_seconds,
    t.conversions,
    t.paywall_stops
FROM arrivals AS f
JOIN totals AS t ON t.site = f.site AND t.visit_id = f.visit_id
LEFT JOIN leads AS l ON l.site = f.site AND l.visit_id = f.visit_id
LEFT JOIN lead_articles AS a ON a.site = l.site AND a."day" = l."day" AND a.article_id = l.article_id
