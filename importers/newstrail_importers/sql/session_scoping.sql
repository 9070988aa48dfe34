-- A session's id that is a count or a clock reading names a visit only together with its reader.
-- A row without a reader goes with the id's only one. If the id has many, the row's address must decide.
WITH ids AS (
    SELECT site, visit_id, count(DISTINCT reader_id) AS readers, min(reader_id) AS only_reader,
        count(DISTINCT address) AS addresses
    FROM staged
    WHERE origin = 'file' AND visit_id NOTNULL AND ($shared OR regexp_full_match(visit_id, '\d{1,13}'))
    GROUP BY ALL
)
UPDATE staged SET visit_id = CASE
    WHEN reader_id NOTNULL OR readers = 1
        THEN left(staged.visit_id, 47) || '-' || left(md5(coalesce(reader_id, only_reader)), 16)
    WHEN readers = 0 AND addresses <= $most_addresses THEN staged.visit_id END
FROM ids WHERE origin = 'file' AND staged.site = ids.site AND staged.visit_id = ids.visit_id
