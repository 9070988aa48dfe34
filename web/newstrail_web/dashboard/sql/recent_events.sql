-- A site's latest events. A visit has its reader's id throughout, also before the reader consented.
CREATE TABLE recent AS
SELECT
    e.visit_id,
    coalesce(max(e.reader_id) OVER (PARTITION BY e.visit_id), e.visit_id) AS person,
    e.type,
    p.article_id,
    CASE WHEN e.source = e.site THEN NULL ELSE coalesce(e.source, 'UNK') END AS source,
    greatest(0, date_diff('second', e.time, $now::TIMESTAMP)) AS age
FROM events AS e
LEFT JOIN page_articles AS p ON p.site = e.site AND p.page = e.page AND p.given_id = coalesce(e.article_id, '')
WHERE e.site = $site
