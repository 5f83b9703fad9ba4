"""What a column's cells leave open. Each module asks about one kind of value, and rewrites the cells."""
