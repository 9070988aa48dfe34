-- Each article's paywall stops, and the conversions that had it as their last article after a stop there.
WITH stops AS (
    SELECT article_id, sum(paywall_stops)::BIGINT AS paywall_stops
    FROM counted_page_views JOIN page_articles USING (page, given_id)
    WHERE paywall_stops > 0 AND article_id NOTNULL
    GROUP BY article_id
),
converted AS (SELECT article_id, sum(stops_converted)::BIGINT AS won FROM article_credit GROUP BY article_id)
SELECT article_id, paywall_stops, coalesce(won, 0) AS conversions, conversions / paywall_stops AS conversions_per_stop
FROM stops LEFT JOIN converted USING (article_id)
