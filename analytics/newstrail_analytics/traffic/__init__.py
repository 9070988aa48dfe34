"""Traffic, readership and data quality: what they report, and which days have data."""
