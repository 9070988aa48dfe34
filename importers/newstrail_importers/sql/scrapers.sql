-- More views in a day than a person sees, from an address that shows no sign of being shared: few browsers,
-- and few ways in from outside. The only address of a log is a proxy's, whatever it does.
WITH guessed AS (
    SELECT *, time::DATE AS day FROM new_events
    WHERE address NOTNULL AND coalesce(visit_id, reader_id) ISNULL AND type = 'pageview' AND device NOTNULL
), busy AS (
    SELECT address, agent, day FROM guessed GROUP BY ALL HAVING count(*) > $views
), scraping AS (
    SELECT address, busy.agent, day FROM busy JOIN guessed USING (address, day)
    WHERE (SELECT min(address) < max(address) FROM staged)
    GROUP BY ALL
    HAVING count(DISTINCT guessed.agent) < $agents
        AND count(DISTINCT (channel, source)) FILTER (guessed.agent = busy.agent AND channel <> 'internal') < $sources
)
UPDATE staged SET reason = 'bot', detail = 'more views in a day than a person sees'
FROM scraping
WHERE reason ISNULL AND NOT robots AND NOT context AND coalesce(visit_id, reader_id) ISNULL
    AND staged.address = scraping.address AND staged.agent = scraping.agent AND staged.time::DATE = day
