-- Goals count as measured once any visit has one. Rounding hides the order in which threads summed.
SELECT
    label,
    round(avg(depth), 6) AS depth,
    round(avg((page_views <= 1)::INT), 6) AS bounce_rate,
    if(count(engaged_seconds) >= {fewest}, round(avg(engaged_seconds), 3), NULL) AS engaged_seconds,
    if(max(sum(conversions)) OVER () > 0, sum(conversions), NULL) AS conversions,
    if(max(sum(conversions)) OVER () > 0, round(avg((conversions > 0)::INT), 6), NULL) AS conversion_rate,
    if(max(sum(paywall_stops)) OVER () > 0, sum(paywall_stops), NULL) AS paywall_stops
FROM segmented_visits
GROUP BY ROLLUP (label)
HAVING count(*) >= {fewest}
