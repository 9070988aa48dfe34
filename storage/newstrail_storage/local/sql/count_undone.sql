-- The rows of `records` that only this import brought, by table.
SELECT stored_in, count(*)
FROM records AS own
ANTI JOIN records AS spare
    ON spare.key = own.key AND spare.stored_in = 'spares' AND spare.import_id IS DISTINCT FROM $import_id
WHERE own.import_id = $import_id AND stored_in <> 'spares'
GROUP BY ALL
