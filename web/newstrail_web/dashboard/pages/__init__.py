"""Each page is a function from a `Desk` to the blocks that it shows."""
