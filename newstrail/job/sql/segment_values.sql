-- A sample can only count too few people, so it is safe to judge disclosure on.
WITH sampled AS (
    SELECT label, {evidence}, unnest([{values}], recursive := true) FROM segmented_sample
),
nameable AS (
    SELECT feature, value, label, true AS nameable FROM sampled GROUP BY feature, value, label HAVING {nameable}
)
SELECT feature, value, label, visits, coalesce(nameable, false) AS nameable
FROM ({counts}) LEFT JOIN nameable USING (feature, value, label)
