-- For each conversion, each article that its reader had opened in the days before it. Of a reader without an
-- id, only the converting visit is known.
WITH viewed AS (
    SELECT c.conversion, w.time, w.step, w.page, w.given_id, w.paywall_stops
    FROM (FROM period_conversions WHERE is_followed) AS c
    JOIN (FROM past_page_views WHERE day >= {first_day}) AS w USING (reader_id)
    WHERE w.time BETWEEN c.time - INTERVAL {days} DAYS AND c.time
    UNION ALL
    SELECT c.conversion, w.time, w.step, w.page, w.given_id, w.paywall_stops
    FROM (FROM period_conversions WHERE NOT is_followed) AS c
    JOIN counted_page_views AS w USING (visit_number)
    WHERE w.time BETWEEN c.time - INTERVAL {days} DAYS AND c.time
),
-- Within a millisecond, the visit's own order decides. No visit that counts has a thousand steps.
placed AS (SELECT *, 1000 * epoch_ms(time) + step AS place FROM viewed),
touched AS (
    SELECT conversion, article, min(place) AS first_place, max(place) AS last_place, max(paywall_stops) > 0 AS stopped
    FROM placed JOIN article_pages ON page_key = hash(page, given_id)
    GROUP BY conversion, article
)
SELECT
    conversion,
    article,
    stopped,
    row_number() OVER (PARTITION BY conversion ORDER BY last_place DESC, article) AS from_last,
    row_number() OVER (PARTITION BY conversion ORDER BY first_place, article) = 1 AS is_first,
    1 / count(*) OVER (PARTITION BY conversion) AS equal_share
FROM touched
