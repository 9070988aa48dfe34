-- The rows of `scorecard_shares` that are for a shown card, and rest on enough readers.
WITH cells AS (
    SELECT level, name, reader_id, loyalty, audience
    FROM sampled_views
    JOIN (FROM article_groups SEMI JOIN shown_cards USING (level, name)) USING (article)
    JOIN reader_periods USING (reader_id)
),
enough AS (
    SELECT level, name, dimension, readers
    FROM cells UNPIVOT (readers FOR dimension IN (loyalty, audience))
    GROUP BY ALL
    HAVING count(DISTINCT reader_id) >= {fewest}
)
SELECT level, name, dimension, readers, reading_share
FROM scorecard_shares SEMI JOIN enough USING (level, name, dimension, readers)
ORDER BY ALL
