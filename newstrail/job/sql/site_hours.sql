-- The whole site's page views, whatever the scope, by hours since the period began.
SELECT date_diff('minute', {start}::TIMESTAMP, time) // 60 AS hour, count(*) AS page_views
FROM day_page_views AS w
ANTI JOIN (FROM origin_days AS d WHERE NOT counted) USING (day, origin)
WHERE time < {end}::TIMESTAMP
GROUP BY 1
