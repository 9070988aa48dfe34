SELECT r.article_id, any_value(coalesce(a.title, a.page, a.article_id)), count(DISTINCT r.visit_id) AS visits
FROM recent AS r
JOIN article_facts AS a ON a.site = $site AND a.article_id = r.article_id
GROUP BY 1
ORDER BY 3 DESC, 2, 1
LIMIT $rows
