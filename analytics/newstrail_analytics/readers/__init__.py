"""Readers: their loyalty, their audiences, and what won them."""
