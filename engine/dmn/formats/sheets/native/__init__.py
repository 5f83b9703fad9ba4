"""Our own sheets. What an analyst edits is in sight, and only the rest of the model is carried out of sight."""
