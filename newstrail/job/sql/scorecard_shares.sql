-- Each category's, author's and story's share of the reading of each tier and each audience.
WITH cells AS (
    SELECT article, loyalty, audience, count(*) AS views
    FROM article_views JOIN reader_periods ON reader = hash(reader_id)
    GROUP BY ALL
),
reading AS (
    SELECT article, dimension, readers, sum(views) AS views, sum(sum(views)) OVER (PARTITION BY dimension, readers) AS whole
    FROM cells UNPIVOT (readers FOR dimension IN (loyalty, audience))
    GROUP BY article, dimension, readers
)
SELECT level, name, dimension, readers, sum(views)::BIGINT AS page_views, page_views / any_value(whole) AS reading_share
FROM reading JOIN article_groups USING (article)
WHERE level <> 'article'
GROUP BY level, name, dimension, readers
