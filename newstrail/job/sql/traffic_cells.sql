-- The sums over all visits, in cells small enough to add up by day, by hour or by panel of readers.
SELECT day::DATE AS day, hour, panel, count(reader_id) AS identified_visits, {sums}
FROM (SELECT *, (1000 * engaged_seconds)::BIGINT AS engaged_ms, {panel} AS panel FROM visits)
GROUP BY ALL
ORDER BY ALL
