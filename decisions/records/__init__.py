"""Reading records: search, counts and export. Nothing here adds to the cost of a call."""
