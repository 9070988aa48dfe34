-- The views of an office or a carrier: one long stretch that is entered from outside in several ways.
-- A scraper has one referrer or none, and stays one visit.
INSERT INTO crowded
WITH long AS (
    FROM entries SEMI JOIN (SELECT entry FROM entries GROUP BY entry HAVING count(*) >= $views) USING (entry)
), mixed AS (
    SELECT entry FROM long JOIN staged ON position = member
    WHERE channel <> 'internal' AND type = 'pageview' AND coalesce(visit_id, reader_id) ISNULL
    GROUP BY entry HAVING count(DISTINCT (channel, source)) >= $sources
)
SELECT member FROM long SEMI JOIN mixed USING (entry)
