-- A day table's rows of each day's counted origin. Days with a second origin are few, so those are joined.
SELECT t.*
FROM {table} AS t
LEFT JOIN (SELECT d.site, d."day", d.origin FROM origin_days AS d WHERE NOT d.counted) AS outvoted
    ON outvoted.site = t.site AND outvoted."day" = t."day" AND outvoted.origin = t.origin
WHERE {made_by_people} AND outvoted.site IS NULL
