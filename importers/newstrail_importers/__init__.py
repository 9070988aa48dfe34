"""Brings a publisher's events and articles into a store, from wherever they are now."""
