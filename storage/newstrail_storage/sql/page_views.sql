-- One row a page view, with its visit's day and traits, and the article that it means.
SELECT
    w.site, w.visit_id, w.reader_id, w."time", w.step, w.page, p.article_id,
    w.engaged_ms, w.scroll_depth, w.read_on, w.next_page, w.conversions, w.paywall_stops,
    w.started_at, w."day", w."hour", w.origin, w.channel, w.source, w.campaign, w.city, w.country, w.device,
    w.reader_status, w.visit_number
FROM counted_page_views AS w
LEFT JOIN page_articles AS p ON p.site = w.site AND p.page = w.page AND p.given_id = w.given_id
