-- The period's readers, and those recent or lapsing ones who did not come in it.
SELECT
    reader_id, days, visits, page_views, conversions, loyalty, loyalty_score, audience,
    loyalty_before, first_day AS first_visit_day, last_visit_day,
    {period_start} AS period_start, {period_end} AS period_end
FROM {readers}
WHERE loyalty IS NOT NULL
