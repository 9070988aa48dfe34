-- The visits of some days that opened each leader: in all, and for a story also by each of its breakdowns.
-- The sums are those of the leader's own page views, as `newstrail stats` gives them.
WITH readers AS MATERIALIZED (
    SELECT
        level, name, visit_number, {evidence}, channel, source, reader_status,
        count(*) AS page_views, sum(engaged_ms) AS engaged_ms, sum(read_on) AS read_on,
        sum(conversions) AS conversions, sum(paywall_stops) AS paywall_stops
    FROM page_views
    JOIN leaders USING (article_id)
    WHERE day BETWEEN $first_day AND $last_day
    GROUP BY ALL
),
story_readers AS (
    SELECT
        *,
        unnest(['day', 'source', 'reader_status', 'label']) AS breakdown,
        unnest([day::DATE::TEXT, source, reader_status, label::TEXT]) AS value
    FROM readers
    JOIN (
        SELECT visit_number, {label} AS label FROM {visits} WHERE day BETWEEN $first_day AND $last_day
    ) USING (visit_number)
    WHERE level = 'story'
)
SELECT level, name, 'all' AS breakdown, '' AS value, {may_name_page} AS may_name, {sums}
FROM readers
GROUP BY level, name
UNION ALL
SELECT level, name, breakdown, value, {may_name}, {sums}
FROM story_readers
WHERE value IS NOT NULL
GROUP BY level, name, breakdown, value
