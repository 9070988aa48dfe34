-- The same visits for the same seed. The cheap filter keeps the sort small.
SELECT
    visit_id, reader_id, day, hour, weekday, week_of_month, device, channel, source, country, city,
    reader_status, depth, lead_article_id, lead_category, article_age_hours, posting_duration, content_success,
    columnist, person, organization, location
FROM visits
WHERE hash(visit_id, {seed}) / 2.0 ** 64 <= {share}
ORDER BY hash(visit_id, {seed}), visit_id
LIMIT {most}
