"""Keeping toolsets: editing, importing, and changes that need a second publisher."""
