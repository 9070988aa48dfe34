-- The readers who first came in each of some weeks, and how many of them came in each later one.
SELECT date_trunc('week', first_day)::DATE AS monday, count(*) AS readers, [{returned}] AS returned
FROM tiered_readers
WHERE monday IN (SELECT unnest($mondays::DATE[]))
GROUP BY monday
ORDER BY monday
