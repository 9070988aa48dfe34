"""Vega-Lite charts, each with its numbers as a table. Users' text enters them only as data."""
