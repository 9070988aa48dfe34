"""How the segments stage defines, labels and describes segments in the period's database."""
