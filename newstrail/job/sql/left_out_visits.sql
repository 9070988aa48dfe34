-- The whole site's page views that no person could have made, and their visits, by the rule that caught them.
WITH totals AS (FROM day_visit_totals AS t WHERE {in_period})
SELECT left_out AS reason, sum(visits)::BIGINT AS visits, sum(page_views)::BIGINT AS page_views
FROM totals WHERE left_out IS NOT NULL GROUP BY 1
UNION ALL
SELECT 'reloading', sum(stuck_visits)::BIGINT, sum(reloads)::BIGINT FROM totals HAVING sum(reloads) > 0
