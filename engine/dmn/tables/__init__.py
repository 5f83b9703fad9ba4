"""Decision tables: cells become value sets, columns become indexes, and a hit policy picks the result."""
