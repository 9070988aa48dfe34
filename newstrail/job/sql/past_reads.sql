-- Each read of the history by a reader who may have an audience, with what it counts for.
SELECT r.number, c.place, s.weight
FROM past_page_views AS w
JOIN numbered_readers AS r USING (reader_id)
JOIN category_pages AS c USING (page, given_id)
JOIN surge_weights AS s ON s.place = c.place AND s.ago = ({as_of} - w.day)::INTEGER
WHERE w.day > {as_of} - {history_days}
