-- The whole site's visits that no person could have made, by the rule that caught them.
SELECT left_out AS reason, sum(visits)::BIGINT AS visits, sum(page_views)::BIGINT AS page_views
FROM day_visit_totals AS t
WHERE left_out IS NOT NULL AND {in_period}
GROUP BY 1
ORDER BY 1
