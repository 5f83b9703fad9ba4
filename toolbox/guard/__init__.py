"""The guard: from what a model emitted to allowed, denied or held. Nothing here writes."""
