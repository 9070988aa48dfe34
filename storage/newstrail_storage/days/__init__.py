"""Modelled days: visits, page views and totals, derived from events and stored by the day of the visit."""
