-- Each import keeps one copy of each of its records: a duplicate is a spare if its import has no other.
UPDATE judged SET fate = 'spares', subset = if(reason ISNULL, 'events', 'rejects')
WHERE position IN (
    SELECT position
    FROM (
        FROM judged
        WHERE fate IN ('events', 'rejects', 'duplicate') AND key IN (SELECT key FROM judged WHERE fate = 'duplicate')
        QUALIFY row_number() OVER (PARTITION BY key, import_id ORDER BY reason NOTNULL, received_at, position) = 1
    ) AS firsts
    ANTI JOIN stored
        ON stored.key = firsts.key
        AND stored.import_id IS NOT DISTINCT FROM firsts.import_id
        AND (stored.is_event OR firsts.reason NOTNULL)
    WHERE fate = 'duplicate'
)
