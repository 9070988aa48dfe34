"""The explorer: a small web app on loopback, on the query layer."""
