"""The query layer: metrics by dimensions, for every page and command that shows a figure."""
