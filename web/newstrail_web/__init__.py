"""Pages for people: the report and the dashboard."""
