-- The articles, stories, categories and authors that enough people evidently read.
SELECT level, name, min(title) AS title
FROM (SELECT DISTINCT level, name, title, visit_number, {evidence} FROM sampled_views JOIN article_groups USING (article))
GROUP BY level, name
HAVING {enough_people}
