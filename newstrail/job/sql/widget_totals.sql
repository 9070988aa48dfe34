-- How often each variant of each widget was shown and clicked.
SELECT
    coalesce(widget, '') AS widget,
    coalesce(variant, '') AS variant,
    count(*) FILTER (type = 'impression') AS impressions,
    count(*) FILTER (type = 'click') AS clicks
FROM actions
WHERE type IN ('impression', 'click')
GROUP BY ALL
