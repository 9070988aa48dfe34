-- Each article as each earlier analysis saw it. The first branch gives the columns where there is none.
CREATE OR REPLACE VIEW chain_history AS
SELECT
    '' AS article_id, '' AS title, '' AS text, NULL::TIMESTAMP AS published_at,
    '' AS story_id, '' AS storyline_id, 0 AS sequence, false AS open, false AS other_period
WHERE false
{analyses}
