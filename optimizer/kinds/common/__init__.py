"""What the kinds share. Only `sat` loads a solver."""
