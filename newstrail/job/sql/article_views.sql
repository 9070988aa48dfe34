-- The page views of articles. `next_article` is set where the next page was another article.
SELECT w.*, p.article, nullif(n.article, p.article) AS next_article
FROM counted_page_views AS w
JOIN article_pages AS p USING (page, given_id)
LEFT JOIN article_pages AS n ON n.page = w.next_page AND n.given_id = w.next_given_id AND w.read_on = 1
