-- The chained articles that new ones may join, each as the latest analysis saw it.
FROM chain_history
WHERE article_id IN (SELECT article_id FROM chain_history WHERE open UNION SELECT article_id FROM articles)
    AND article_id NOT IN (SELECT article_id FROM articles WHERE NOT reportable)
QUALIFY sequence = max(sequence) OVER (PARTITION BY article_id)
