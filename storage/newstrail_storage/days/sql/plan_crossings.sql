-- DuckDB only. The visits that have events on several local days, with the first and the last of those.
-- Stored visits say when those began whose first events are not being read.
WITH spans AS (
    SELECT origin, visit_id, min(started_at) AS started_at, max(ended_at) AS ended_at
    FROM (
        SELECT origin, visit_id, time AS started_at, time AS ended_at FROM planned
        UNION ALL
        SELECT origin, visit_id, started_at, ended_at FROM ({stored})
        WHERE epoch_ms(started_at) // 900000 <> epoch_ms(ended_at) // 900000
    )
    GROUP BY ALL
)
SELECT origin, visit_id, opening.day, closing.day AS ends
FROM spans
JOIN quarters AS opening ON opening.quarter = epoch_ms(started_at) // 900000
JOIN quarters AS closing ON closing.quarter = epoch_ms(ended_at) // 900000
WHERE opening.day <> closing.day
