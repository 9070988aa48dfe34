-- The visits of some days that opened each leader: in all, and for a story also by each of its breakdowns.
-- Page views and engaged time are those of the leader alone.
WITH opened AS (
    SELECT level, name, visit_number, count(*) AS page_views, sum(engaged_ms) / 1000 AS engaged_seconds
    FROM page_views
    JOIN leaders USING (article_id)
    WHERE day BETWEEN $first_day AND $last_day
    GROUP BY ALL
),
readers AS MATERIALIZED (
    SELECT opened.* EXCLUDE visit_number, visitors.* EXCLUDE visit_number
    FROM opened
    JOIN (
        SELECT visit_number, {evidence}, channel, source, reader_status, conversions, paywall_stops,
            {label} AS label
        FROM {visits}
        WHERE day BETWEEN $first_day AND $last_day
    ) AS visitors USING (visit_number)
)
SELECT level, name, 'all' AS breakdown, '' AS value, {may_name_page} AS may_name, {sums}
FROM readers
GROUP BY level, name
UNION ALL
SELECT level, name, breakdown, value, {may_name}, {sums}
FROM (
    SELECT
        *,
        unnest(['day', 'source', 'reader_status', 'label']) AS breakdown,
        unnest([day::DATE::TEXT, source, reader_status, label::TEXT]) AS value
    FROM readers
    WHERE level = 'story'
)
WHERE value IS NOT NULL
GROUP BY level, name, breakdown, value
