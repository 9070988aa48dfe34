SELECT key, origin, site, coalesce(event_id, hex_key(key)) AS event_id, type, time, visit_id, reader_id, url,
    reason, detail
FROM staged WHERE reason NOTNULL AND NOT robots AND NOT context
