"""Anyone else's sheets: `find` locates the tables, `margins` and `roles` plan them, and `build` makes the model."""
