-- The first visit of each recent new reader who has had the time to return, and whether they did.
SELECT
    r.reader_id,
    days_among(r.days_read, ({as_of} - r.first_day)::INTEGER - {return_days}, {return_days}) > 0 AS returned,
    CASE WHEN v.source = 'UNK' THEN v.channel ELSE v.source END AS source,
    p.article_id
FROM past_visits AS v
JOIN (FROM tiered_readers WHERE first_day IN (SELECT unnest($days::DATE[]))) AS r
    ON r.reader_id = v.reader_id AND r.first_day = v.day
LEFT JOIN page_articles AS p ON p.page = v.lead_page AND p.given_id = v.lead_given_id
QUALIFY row_number() OVER (PARTITION BY r.reader_id ORDER BY v.started_at, v.visit_id) = 1
