-- Each chain's span and size over all periods, and how many of its articles this period has.
WITH members AS (
    SELECT article_id, published_at, story_id, storyline_id, true AS present FROM chain_articles
    UNION ALL
    SELECT article_id, published_at, story_id, storyline_id, false
    FROM chain_history ANTI JOIN chain_articles USING (article_id)
    QUALIFY sequence = max(sequence) OVER (PARTITION BY article_id)
)
SELECT
    id,
    min(published_at) AS first_published,
    max(published_at) AS last_published,
    count(*) AS articles,
    count(*) FILTER (present) AS in_period,
    id IN (SELECT unnest([story_id, storyline_id]) FROM chain_history WHERE other_period) AS continued
FROM (SELECT unnest([story_id, storyline_id]) AS id, published_at, present FROM members)
GROUP BY id
