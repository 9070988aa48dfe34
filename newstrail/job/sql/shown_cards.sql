-- Of each level, the most read scorecards and those with a verdict, if they may be named.
FROM scorecards JOIN nameable_groups USING (level, name)
QUALIFY row_number() OVER (PARTITION BY level ORDER BY page_views DESC, name)
    <= {most} * CASE WHEN supply NOTNULL OR return_verdict NOTNULL THEN 3 ELSE 1 END
ORDER BY level, page_views DESC, name
