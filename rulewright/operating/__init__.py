"""What an operator sees of a running server: health, metrics, logs, and what needs attention."""
