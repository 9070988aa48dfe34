-- The whole site's views of each category, on each day of the history.
SELECT ({as_of} - day)::INTEGER AS ago, place, sum(page_views)::BIGINT AS views
FROM past_page_totals JOIN category_pages ON page_key = hash(page, given_id)
WHERE day > {as_of} - {history_days}
GROUP BY ALL
