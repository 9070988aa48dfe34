"""The stages of an analysis, each with the tables that it needs and produces."""
