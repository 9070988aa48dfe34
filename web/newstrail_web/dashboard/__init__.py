"""The live dashboard: a small web app on loopback."""
