-- The first value that a visit's events gave a property, in the whole visit or on each page.
LEFT JOIN (
    SELECT
        e.origin,
        e.visit_id,
        {sent_on} AS sent_on,
        arg_min(nullif(trim(e.properties ->> '$.{name}'), ''), (e.time, e.key)) AS value
    FROM event_properties AS e
    WHERE nullif(trim(e.properties ->> '$.{name}'), '') NOTNULL
    GROUP BY 1, 2, 3
) AS own_{name}
    ON own_{name}.origin = t.origin AND own_{name}.visit_id = t.visit_id AND own_{name}.sent_on = {viewed}
