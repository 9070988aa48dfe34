"""Imports events from access logs, tables, and the exports of other analytics products."""

from newstrail_importers.events.event_import import EventImport, import_events

__all__ = ["EventImport", "import_events"]
