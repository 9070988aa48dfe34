-- DuckDB only. The local day of each quarter of an hour, counted from 1970, on the UTC days that have events.
CREATE OR REPLACE TABLE quarters AS
SELECT epoch_ms(moment) // 900000 AS quarter, timezone({zone}, timezone('UTC', moment))::DATE AS day
FROM (
    SELECT utc_day + INTERVAL 15 MINUTE * step AS moment
    FROM unnest([{days}]::DATE[]) AS days (utc_day), range(96) AS steps (step)
)
