"""Anyone else's sheets: `find` locates the tables, `headers` and `roles` plan them, and `build` makes the model."""
