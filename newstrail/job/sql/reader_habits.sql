-- A row for each recent reader. Bit n of `days_read` says whether they came n days before `as_of`, so that
-- one pass over their days answers every question about when they came.
WITH dated AS (
    SELECT *, greatest({as_of} - day, 0)::INTEGER AS ago, day >= {period_start} AS in_period
    FROM past_reader_days
)
SELECT
    reader_id,
    min(day) AS first_day,
    bit_or(CASE WHEN ago < {kept_days} THEN 1::HUGEINT << ago END) AS days_read,
    sum(CASE WHEN ago < {history_days} THEN page_views ELSE 0 END)::BIGINT AS volume,
    count(CASE WHEN in_period THEN 1 END) AS days,
    sum(CASE WHEN in_period THEN visits ELSE 0 END)::BIGINT AS visits,
    sum(CASE WHEN in_period THEN page_views ELSE 0 END)::BIGINT AS page_views,
    sum(CASE WHEN in_period THEN conversions ELSE 0 END)::BIGINT AS conversions
FROM dated
GROUP BY reader_id
HAVING min(ago) < {kept_days}
