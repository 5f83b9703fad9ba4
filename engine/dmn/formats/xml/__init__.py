"""DMN's own file format."""
