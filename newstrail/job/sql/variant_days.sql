-- How many lists each of the `shown_variants` had on each day.
SELECT named.widget, named.variant, day, count(*) AS lists
FROM actions AS a
JOIN shown_variants AS named ON named.widget = coalesce(a.widget, '') AND named.variant = a.variant
WHERE type = 'impression'
GROUP BY ALL
