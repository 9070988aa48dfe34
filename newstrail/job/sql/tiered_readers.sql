-- Each reader's tier at the period's start and end, and their score: frequency × √volume ÷ (1 + recency).
WITH habits AS ({habits}),
timed AS (
    SELECT
        *,
        days_read >> {shift} AS read_before,
        days_since_last(days_read)::INTEGER AS silence,
        days_since_last(read_before)::INTEGER AS silence_before
    FROM habits
)
SELECT
    reader_id, first_day, days_read, days, visits, page_views, conversions,
    {as_of} - silence AS last_visit_day,
    tier_now(first_day, days_read, silence) AS loyalty,
    {loyalty_before} AS loyalty_before,
    round(days_among(days_read, 0, {history_days}) * sqrt(volume) / (1 + silence), 4) AS loyalty_score
FROM timed
