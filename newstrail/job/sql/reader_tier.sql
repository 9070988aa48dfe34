-- A reader's tier on one day, from their `days_read` up to it. Null if they were not around.
CREATE OR REPLACE MACRO {macro}(first_day, bits, silence) AS CASE
    WHEN silence IS NULL THEN NULL
    WHEN first_day >= {new_from} THEN 'new'
    WHEN {as_of} - silence < {quiet_from} AND silence < {lost_days}
        AND days_among(bits, silence, {recent_days}) >= {habit_days} THEN 'lapsing'
    WHEN {as_of} - silence < {recent_from} THEN NULL
    WHEN days_among(bits, 0, {recent_days}) >= {loyal_days} THEN 'loyal'
    WHEN days_among(bits, 0, {recent_days}) >= {regular_days} THEN 'regular'
    ELSE 'casual'
END
