-- Each read of the history by a reader who may have an audience, with what it counts for.
SELECT r.number, c.place, s.weight
FROM past_page_views AS w
JOIN numbered_readers AS r ON r.reader = hash(w.reader_id)
JOIN category_pages AS c ON c.page_key = hash(w.page, w.given_id)
JOIN surge_weights AS s ON s.place = c.place AND s.ago = ({as_of} - w.day)::INTEGER
WHERE w.day > {as_of} - {history_days}
