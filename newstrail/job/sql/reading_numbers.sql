-- Numbers the categories, and the readers who came on enough days to have an audience.
-- Pages and readers are joined by their hashes, which is quicker.
CREATE TEMP TABLE categories AS
SELECT category, (row_number() OVER (ORDER BY category) - 1)::INTEGER AS place
FROM (SELECT DISTINCT category FROM article_facts WHERE reportable AND category <> '');

CREATE TEMP TABLE category_pages AS
SELECT hash(p.page, given_id) AS page_key, place
FROM page_articles AS p JOIN article_facts USING (article_id) JOIN categories USING (category);

CREATE TEMP TABLE numbered_readers AS
SELECT hash(reader_id) AS reader, (row_number() OVER (ORDER BY reader_id) - 1)::INTEGER AS number
FROM tiered_readers
WHERE loyalty NOTNULL AND days_among(days_read, 0, {history_days}) >= {fewest_days};
