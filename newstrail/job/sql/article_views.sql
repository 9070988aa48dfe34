-- The page views of articles. `next_article` is set where the next page was another article.
SELECT w.*, p.article, nullif(n.article, p.article) AS next_article
FROM counted_page_views AS w
JOIN article_pages AS p ON p.page_key = hash(w.page, w.given_id)
LEFT JOIN article_pages AS n ON n.page_key = CASE WHEN w.read_on = 1 THEN hash(w.next_page, w.next_given_id) END
