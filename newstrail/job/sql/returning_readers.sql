WITH sampled AS (
    SELECT reader_id FROM followed_readers GROUP BY 1 HAVING min(period) < max(period)
    ORDER BY hash(reader_id, {seed}), reader_id LIMIT {most}
)
SELECT dense_rank() OVER (ORDER BY reader_id) AS reader, * EXCLUDE reader_id
FROM followed_readers JOIN sampled USING (reader_id)
ORDER BY ALL
