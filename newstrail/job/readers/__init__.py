"""What the stages about readers share."""
