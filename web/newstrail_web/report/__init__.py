"""The report: pure functions from the stages' summaries to one HTML file."""
