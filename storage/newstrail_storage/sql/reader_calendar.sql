-- The period whose rows in `reader_periods` describe each day's readers: one that holds the day, a month
-- before a week, or else the latest before it.
SELECT d.site, d."day", p.period
FROM origin_days AS d
JOIN (SELECT DISTINCT r.site, r.period, r.period_start, r.period_end FROM reader_periods AS r) AS p
    ON p.site = d.site AND p.period_start <= d."day"
WHERE d.counted
QUALIFY ROW_NUMBER() OVER (
    PARTITION BY d.site, d."day"
    ORDER BY CASE WHEN d."day" <= p.period_end THEN d."day" ELSE p.period_end END DESC, LENGTH(p.period)
) = 1
