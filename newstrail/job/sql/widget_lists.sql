-- One widget's sampled lists, or with no widget the readers' own, earliest first.
SELECT
    reader, visit_number, variant, channel, segment, engaged_seconds, articles,
    epoch_ms(time) // 60000 AS minute, {moment} AS moment
FROM sampled_lists
WHERE widget IS NOT DISTINCT FROM $widget
ORDER BY time, key, visit_number
