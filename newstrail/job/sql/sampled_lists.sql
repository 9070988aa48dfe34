-- The lists of one reader in so many: each impression of the `scored_widgets`, and, with no widget,
-- the articles that each visit opened, in order.
WITH shown AS (
    SELECT scored.widget, coalesce(variant, '') AS variant, visit_number, time, key,
        from_json(items, '["VARCHAR"]') AS articles
    FROM actions
    JOIN scored_widgets AS scored ON scored.widget = coalesce(actions.widget, '')
    WHERE type = 'impression' AND hash(coalesce(reader_id, visit_id), $seed) % one_in = 0
),
opened AS (
    SELECT visit_number, article_id, min(time) AS time
    FROM page_views
    WHERE article_id IS NOT NULL AND hash(coalesce(reader_id, visit_id), $seed) % $one_in::UBIGINT = 0
    GROUP BY ALL
),
lists AS (
    FROM shown WHERE len(articles) > 0
    UNION ALL
    SELECT NULL, '', visit_number, NULL, 0,
        list_transform(list_sort(list((time, article_id))), lambda read: read[2])
    FROM opened
    GROUP BY visit_number
)
SELECT
    widget, variant, visit_number, coalesce(time, started_at) AS time, key, articles,
    channel, engaged_seconds, {evidence}, segment, {reader} AS reader
FROM lists
JOIN ({visits}) USING (visit_number)
