-- The articles, stories and storylines with the most page views, a row for each of their articles.
-- Only these are followed to their visits, which costs far more than counting views.
WITH views AS (
    SELECT article_id, count(*) AS views
    FROM page_views
    SEMI JOIN (FROM articles WHERE reportable) USING (article_id)
    GROUP BY article_id
),
members AS (
    SELECT 'article' AS level, article_id AS name, article_id, views FROM views
    UNION ALL
    SELECT 'story', story_id, article_id, views FROM views JOIN {chains} USING (article_id)
    UNION ALL
    SELECT 'storyline', storyline_id, article_id, views FROM views JOIN {chains} USING (article_id)
),
leaders AS (
    SELECT level, name
    FROM members
    GROUP BY level, name
    QUALIFY row_number() OVER (PARTITION BY level ORDER BY sum(views) DESC, name)
        <= CASE level WHEN 'article' THEN {articles} WHEN 'story' THEN {stories} ELSE {storylines} END
),
led AS (FROM members JOIN leaders USING (level, name)),
of_stories AS (
    SELECT article_id
    FROM led
    WHERE level = 'story'
    QUALIFY row_number() OVER (PARTITION BY name ORDER BY views DESC, article_id) <= {per_story}
)
SELECT level, name, article_id FROM led
UNION
SELECT 'article', article_id, article_id FROM of_stories
