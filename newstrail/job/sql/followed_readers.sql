-- The readers whom every period follows. Results of format 1 follow all, and have no such column.
WITH periods AS ({periods})
SELECT period, reader_id, device, city, category, visits
FROM periods
WHERE {draw} <= (SELECT min(followed) FROM periods)
