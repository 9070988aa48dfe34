-- The most read of each level, with the next steps that enough people evidently took.
WITH leading_names AS (
    FROM journeys JOIN nameable_groups USING (level, name)
    QUALIFY row_number() OVER (PARTITION BY level ORDER BY page_views DESC, name) <= {most}
),
taken AS (
    SELECT DISTINCT a.level, a.name, b.name AS next_name, b.title AS next_title, visit_number, {evidence}
    FROM sampled_views AS v
    JOIN (FROM article_groups SEMI JOIN leading_names USING (level, name)) AS a ON a.article = v.article
    JOIN article_groups AS b ON b.article = v.next_article AND b.level = a.level
),
common AS (SELECT level, name, next_name, next_title FROM taken GROUP BY ALL HAVING {enough_people}),
onward AS (
    SELECT level, name, list({{title: next_title, views: page_views}} ORDER BY page_views DESC, next_name) AS steps
    FROM common JOIN journey_steps USING (level, name, next_name)
    GROUP BY level, name
)
SELECT level, title, page_views AS views, read_on, to_articles, coalesce(steps[:{steps}], []) AS onward
FROM leading_names LEFT JOIN onward USING (level, name)
ORDER BY level, page_views DESC, name
