-- The widgets (with no variant) and the variants that enough people saw. A name that is empty needs less.
SELECT widget, variant
FROM (SELECT DISTINCT widget, variant, visit_number, {evidence} FROM sampled_lists WHERE widget IS NOT NULL)
GROUP BY GROUPING SETS ((widget), (widget, variant))
HAVING {enough_people} OR {enough_visitors} AND coalesce(variant, widget) = ''
