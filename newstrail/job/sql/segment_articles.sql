WITH nameable AS (
    SELECT label, lead_article_id FROM segmented_sample GROUP BY ALL HAVING {enough_people}
),
begun AS (
    SELECT label, lead_article_id, count(*) AS visits FROM segmented_visits GROUP BY ALL
)
SELECT b.label, coalesce(a.title, a.url, a.article_id), a.url, b.visits
FROM begun AS b
JOIN nameable USING (label, lead_article_id)
JOIN articles AS a ON a.article_id = b.lead_article_id
WHERE a.reportable
QUALIFY row_number() OVER (PARTITION BY b.label ORDER BY b.visits DESC, a.article_id) <= {most}
ORDER BY b.label, b.visits DESC, a.article_id
